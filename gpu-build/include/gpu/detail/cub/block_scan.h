// Scans across a block, of one item for each thread or of a run of them.
//
// A `total` combines all the inputs, without the initial value. A `callback` is called by the first
// warp with that total, and what it returns in the first thread is the initial value.
#pragma once

#include "../hide_macros.inc"

#include "scan_algorithms.h"

namespace __GPU_CUB {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class T, int DimX, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int DimY = 1,
          int DimZ = 1, int Architecture = 0>
class BlockScan {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using Initial = detail::Initial<T>;
  using Unseeded = detail::Unseeded;

 public:
  struct TempStorage {
    detail::select<Algorithm == BLOCK_SCAN_WARP_SCANS && Block::size % detail::warp_threads == 0,
                   detail::ScanByWarps<T, Block::size>,
                   detail::ScanByRaking<T, Block::size, Algorithm == BLOCK_SCAN_RAKING_MEMOIZE>>
        algorithm;
  };

  __GPU_INLINE BlockScan() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockScan(TempStorage& storage) : storage(storage) {}

// `Length` declares the template's first parameter, and `...` is the parameters `input` and
// `output`.
#define __GPU_CUB_SCANS(Kind, is_inclusive, sum_seed, Length, ...)                               \
  template <Length>                                                                              \
  __GPU_INLINE void Kind##Sum(__VA_ARGS__) {                                                     \
    scan<is_inclusive>(input, output, Sum(), sum_seed, nullptr);                                 \
  }                                                                                              \
  template <Length>                                                                              \
  __GPU_INLINE void Kind##Sum(__VA_ARGS__, T& total) {                                           \
    scan<is_inclusive>(input, output, Sum(), sum_seed, __builtin_addressof(total));              \
  }                                                                                              \
  template <Length, class Function>                                                              \
  __GPU_INLINE void Kind##Sum(__VA_ARGS__, Function& callback) {                                 \
    scan<is_inclusive>(input, output, Sum(), detail::Callback<Function>{callback}, nullptr);     \
  }                                                                                              \
  template <Length, class Operation>                                                             \
  __GPU_INLINE void Kind##Scan(__VA_ARGS__, Operation operation) {                               \
    scan<is_inclusive>(input, output, operation, Unseeded(), nullptr);                           \
  }                                                                                              \
  template <Length, class Operation>                                                             \
  __GPU_INLINE void Kind##Scan(__VA_ARGS__, Operation operation, T& total) {                     \
    scan<is_inclusive>(input, output, operation, Unseeded(), __builtin_addressof(total));        \
  }                                                                                              \
  template <Length, class Operation, class Function,                                             \
            __gpu::enable_if<!__is_convertible(Operation, T)> = 0>                               \
  __GPU_INLINE void Kind##Scan(__VA_ARGS__, Operation operation, Function& callback) {           \
    scan<is_inclusive>(input, output, operation, detail::Callback<Function>{callback}, nullptr); \
  }                                                                                              \
  template <Length, class Operation>                                                             \
  __GPU_INLINE void Kind##Scan(__VA_ARGS__, T initial, Operation operation) {                    \
    scan<is_inclusive>(input, output, operation, Initial{initial}, nullptr);                     \
  }                                                                                              \
  template <Length, class Operation>                                                             \
  __GPU_INLINE void Kind##Scan(__VA_ARGS__, T initial, Operation operation, T& total) {          \
    scan<is_inclusive>(input, output, operation, Initial{initial}, __builtin_addressof(total));  \
  }
  __GPU_CUB_SCANS(Inclusive, true, Unseeded(), int = 1, T input, T& output)
  __GPU_CUB_SCANS(Exclusive, false, Initial{T{}}, int = 1, T input, T& output)
  __GPU_CUB_SCANS(Inclusive, true, Unseeded(), int Items, const T (&input)[Items],
                  T (&output)[Items])
  __GPU_CUB_SCANS(Exclusive, false, Initial{T{}}, int Items, const T (&input)[Items],
                  T (&output)[Items])
#undef __GPU_CUB_SCANS

 private:
  template <bool IsInclusive, class Operation, class Seed, class Total>
  __GPU_INLINE void scan(T input, T& output, Operation operation, Seed seed, Total total) {
    output =
        storage.algorithm.template scan<IsInclusive>(Block::rank(), input, operation, seed, total);
  }

  // `output` may be `input`.
  template <bool IsInclusive, int Items, class Operation, class Seed, class Total>
  __GPU_INLINE void scan(const T (&input)[Items], T (&output)[Items], Operation operation,
                         Seed seed, Total total) {
    if constexpr (Items == 1) {
      scan<IsInclusive>(input[0], output[0], operation, seed, total);
    } else {
      T running = detail::reduce_items(input, operation);
      scan<false>(running, running, operation, seed, total);
      __GPU_UNROLL
      for (int i = 0; i < Items; ++i) {
        T next = input[i];
        const bool starts = __is_same(Seed, Unseeded) && i == 0 && Block::rank() == 0;
        if (!starts) next = detail::apply(operation, running, next);
        output[i] = IsInclusive ? next : running;
        running = next;
      }
    }
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
