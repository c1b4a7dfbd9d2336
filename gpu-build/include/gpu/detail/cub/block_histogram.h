// Counts a tile's samples, each of which is the number of a bin.
#pragma once

#include "../hide_macros.inc"

#include "base.h"

namespace __GPU_CUB {

// With the first, each counter is updated by one thread, so it may be of any type.
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class T, int DimX, int Items, int Bins,
          BlockHistogramAlgorithm Algorithm = BLOCK_HISTO_SORT, int DimY = 1, int DimZ = 1,
          int Architecture = 0>
class BlockHistogram {
  using Block = detail::Block<DimX, DimY, DimZ>;

 public:
  struct TempStorage {
    detail::select<Algorithm == BLOCK_HISTO_SORT, unsigned[Bins], detail::Empty> counts;
  };

  __GPU_INLINE BlockHistogram() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockHistogram(TempStorage& storage) : storage(storage) {}

  template <class Counter>
  __GPU_INLINE void InitHistogram(Counter* histogram) {
    for (unsigned bin = Block::rank(); bin < Bins; bin += Block::size) histogram[bin] = 0;
  }

  template <class Counter>
  __GPU_INLINE void Histogram(T (&samples)[Items], Counter* histogram) {
    InitHistogram(histogram);
    Block::sync();
    Composite(samples, histogram);
  }

  // Adds to the counts that `histogram` has.
  template <class Counter>
  __GPU_INLINE void Composite(T (&samples)[Items], Counter* histogram) {
    if constexpr (Algorithm == BLOCK_HISTO_ATOMIC) {
      count(samples, histogram);
    } else {
      // Counting the tile apart gives what sorting it would, and sooner.
      InitHistogram(storage.counts);
      Block::sync();
      count(samples, storage.counts);
      Block::sync();
      for (unsigned bin = Block::rank(); bin < Bins; bin += Block::size)
        histogram[bin] += storage.counts[bin];
    }
  }

 private:
  template <class Counter>
  static __GPU_INLINE void count(T (&samples)[Items], Counter* histogram) {
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i)
      __gpu::atomic<__gpu::Atomic::add, __gpu::Scope::device>(histogram + samples[i], Counter(1));
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
