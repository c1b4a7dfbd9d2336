// Finds each key's place in a stable sort of a tile by one digit.
//
// Each thread counts its own keys of each digit. A scan of those counts, by digit and then by
// thread, says where each thread's keys of that digit start.
#pragma once

#include "../hide_macros.inc"

#include "block_scan.h"
#include "radix_keys.h"

namespace __GPU_CUB {

template <int DimX, int RadixBits, bool IsDescending, bool Memoizes = true,
          BlockScanAlgorithm ScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int BankSize = 0, int DimY = 1,
          int DimZ = 1, int Architecture = 0>
class BlockRadixRank {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using Scan = BlockScan<unsigned, DimX, ScanAlgorithm, DimY, DimZ>;
  static constexpr int digits = 1 << RadixBits;
  // A word holds two counts of 16 bits: of a digit of the lower half, and of one of the upper.
  static constexpr int rows = digits / 2;
  // An odd number of words for each thread to scan keeps the threads in different banks.
  static constexpr int segment = rows | 1;

 public:
  static constexpr int BINS_TRACKED_PER_THREAD = detail::ceil_div(digits, Block::size);

  struct TempStorage {
    union {
      unsigned words[segment * Block::size];
      unsigned short counts[segment * Block::size * 2];
    };
    typename Scan::TempStorage scan;
  };

  __GPU_INLINE BlockRadixRank() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockRadixRank(TempStorage& storage) : storage(storage) {}

  template <class Key, int Items, class Extractor>
  __GPU_INLINE void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor) {
    static_assert(Block::size * Items < 1 << 16, "a radix sort's tile has at most 65535 keys");
    const unsigned rank = Block::rank();
    __GPU_UNROLL
    for (int row = 0; row < segment; ++row) storage.words[row * Block::size + rank] = 0;

    unsigned short* counts[Items];
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) {
      counts[i] = count_of(extractor.Digit(keys[i]), rank);
      ranks[i] = *counts[i];
      *counts[i] = ranks[i] + 1;
    }
    Block::sync();
    scan_counts(storage.words + rank * segment);
    Block::sync();
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) ranks[i] += *counts[i];
  }

  // Also gives the rank of the first key of each digit, a run of digits to each thread.
  template <class Key, int Items, class Extractor>
  __GPU_INLINE void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor,
                             int (&digit_starts)[BINS_TRACKED_PER_THREAD]) {
    RankKeys(keys, ranks, extractor);
    __GPU_UNROLL
    for (int i = 0; i < BINS_TRACKED_PER_THREAD; ++i) {
      const unsigned digit = Block::rank() * BINS_TRACKED_PER_THREAD + i;
      if (digit < digits) digit_starts[i] = *count_of(digit, 0);
    }
  }

 private:
  __GPU_INLINE unsigned short* count_of(unsigned digit, unsigned rank) {
    if (IsDescending) digit ^= digits - 1;
    return storage.counts + rank * 2 + (digit % rows * (Block::size * 2) + digit / rows);
  }

  __GPU_INLINE void scan_counts(unsigned* words) {
    unsigned kept[segment], sum = 0;
    __GPU_UNROLL
    for (int i = 0; i < segment; ++i) sum += kept[i] = words[i];
    unsigned before, total;
    Scan(storage.scan).ExclusiveSum(sum, before, total);
    // The upper digits come after all the lower ones.
    before += total << 16;
    __GPU_UNROLL
    for (int i = 0; i < segment; ++i) {
      const unsigned word = Memoizes ? kept[i] : words[i];
      words[i] = before;
      before += word;
    }
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
