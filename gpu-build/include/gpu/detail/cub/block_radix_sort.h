// A stable radix sort of a tile, from the least significant digit up.
//
// Floats are ordered by their bits, so a NaN goes to the end of its sign. But -0 equals +0.
#pragma once

#include "../hide_macros.inc"

#include "block_exchange.h"
#include "block_radix_rank.h"

namespace __GPU_CUB {

template <class Key, int DimX, int Items, class Value = NullType, int RadixBits = 4,
          bool Memoizes = true, BlockScanAlgorithm ScanAlgorithm = BLOCK_SCAN_WARP_SCANS,
          int BankSize = 0, int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockRadixSort {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using Rank = BlockRadixRank<DimX, RadixBits, false, Memoizes, ScanAlgorithm, 0, DimY, DimZ>;
  template <class T>
  using Exchange = BlockExchange<T, DimX, Items, false, DimY, DimZ>;
  template <class Decomposer>
  using IfDecomposer =
      __gpu::enable_if<!__is_convertible(Decomposer, int) && __is_class(Decomposer)>;

 public:
  union TempStorage {
    typename Rank::TempStorage rank;
    typename Exchange<Key>::TempStorage keys;
    typename Exchange<Value>::TempStorage values;
  };

  __GPU_INLINE BlockRadixSort() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockRadixSort(TempStorage& storage) : storage(storage) {}

// Only the bits from `begin` up to `end` count. `...` is the parameters for the keys and values.
#define __GPU_CUB_RADIX_SORTS(Name, is_descending, is_striped, values, ...)                        \
  __GPU_INLINE void Name(__VA_ARGS__, int begin = 0, int end = sizeof(Key) * 8) {                  \
    sort<is_descending, is_striped>(keys, values, detail::NumberCoder<Key>(), begin, end);         \
  }                                                                                                \
  template <class Decomposer, IfDecomposer<Decomposer> = 0>                                        \
  __GPU_INLINE void Name(__VA_ARGS__, Decomposer decomposer, int begin = 0,                        \
                         int end = detail::FieldCoder<Key, Decomposer>::bits) {                    \
    sort<is_descending, is_striped>(keys, values, detail::FieldCoder<Key, Decomposer>{decomposer}, \
                                    begin, end);                                                   \
  }
#define __GPU_CUB_RADIX_SORT(Name, is_descending, is_striped)                          \
  __GPU_CUB_RADIX_SORTS(Name, is_descending, is_striped, no_values, Key(&keys)[Items]) \
  __GPU_CUB_RADIX_SORTS(Name, is_descending, is_striped, values, Key(&keys)[Items],    \
                        Value(&values)[Items])
  __GPU_CUB_RADIX_SORT(Sort, false, false)
  __GPU_CUB_RADIX_SORT(SortDescending, true, false)
  __GPU_CUB_RADIX_SORT(SortBlockedToStriped, false, true)
  __GPU_CUB_RADIX_SORT(SortDescendingBlockedToStriped, true, true)
#undef __GPU_CUB_RADIX_SORT
#undef __GPU_CUB_RADIX_SORTS

 private:
  template <class Coder, bool IsDescending>
  struct Extractor {
    Coder& coder;
    int start;
    unsigned mask;

    __GPU_INLINE unsigned Digit(const typename Coder::Code& code) {
      return coder.digit(code, start, mask) ^ (IsDescending ? mask : 0);
    }
  };

  template <bool IsDescending, bool IsStriped, class Carried, class Coder>
  __GPU_INLINE void sort(Key (&keys)[Items], Carried (&values)[Items], Coder coder, int begin,
                         int end) {
    typename Coder::Code codes[Items];
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) codes[i] = coder.encode(keys[i]);
    // With no bits to sort by, one pass still arranges the keys.
    if (begin >= end) begin = end = 0;
    _Pragma("nounroll") while (true) {
      const unsigned mask = (1u << detail::smaller(RadixBits, end - begin)) - 1;
      int ranks[Items];
      Rank(storage.rank).RankKeys(codes, ranks, Extractor<Coder, IsDescending>{coder, begin, mask});
      begin += RadixBits;
      if (IsStriped && begin >= end) {
        scatter<true>(codes, ranks);
        scatter<true>(values, ranks);
        break;
      }
      scatter<false>(codes, ranks);
      scatter<false>(values, ranks);
      if (begin >= end) break;
      Block::sync();
    }
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) coder.decode(codes[i], keys[i]);
  }

  template <bool IsStriped, class T>
  __GPU_INLINE void scatter(T (&items)[Items], int (&ranks)[Items]) {
    if constexpr (!__is_same(T, NullType)) {
      Block::sync();
      Exchange<T> exchange(reinterpret_cast<typename Exchange<T>::TempStorage&>(storage));
      if constexpr (IsStriped)
        exchange.ScatterToStriped(items, ranks);
      else
        exchange.ScatterToBlocked(items, ranks);
    }
  }

  TempStorage& storage;
  NullType no_values[Items];
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
