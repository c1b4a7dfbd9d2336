// Raking: every thread puts a value in shared memory, and each lane of the first warp then works
// through a segment of them by itself. It takes fewer instructions than shuffles in every warp.
#pragma once

#include "../hide_macros.inc"

#include "lanes.h"

namespace __GPU_CUB::detail {

template <class T, int Values>
struct Rake {
  static constexpr int length = ceil_div(Values, warp_threads);
  static constexpr int rakers = ceil_div(Values, length);
  // With an odd pitch, the rakers read from different banks.
  static constexpr int pitch = length > 2 && length % 2 == 0 ? length + 1 : length;

  Slots<T, rakers * pitch> grid;

  __GPU_INLINE T& slot(unsigned value) {
    return grid[pitch == length ? value : value + value / length];
  }
  __GPU_INLINE T& slot(unsigned raker, int i) { return grid[raker * pitch + i]; }

  // Whether a raker's segment has an element `i`, among the first `valid` values.
  static __GPU_INLINE bool has(unsigned raker, int i, int valid = Values) {
    return (rakers - 1) * length + i < valid || int(raker) * length + i < valid;
  }
};

}  // namespace __GPU_CUB::detail

#include "../restore_macros.inc"
