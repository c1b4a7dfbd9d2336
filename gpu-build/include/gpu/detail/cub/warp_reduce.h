// Reductions across a logical warp. The first lane gets the result.
#pragma once

#include "../hide_macros.inc"

#include "lanes.h"

namespace __GPU_CUB {

template <class T, int Width = detail::default_width, int Architecture = 0>
class WarpReduce {
  using Lanes = detail::Lanes<Width>;

 public:
  struct TempStorage {};

  __GPU_INLINE WarpReduce(TempStorage&) {}

  template <class Operation>
  __GPU_INLINE T Reduce(T input, Operation operation) {
    return Lanes::reduce(input, operation);
  }
  template <class Operation>
  __GPU_INLINE T Reduce(T input, Operation operation, int valid_lanes) {
    return Lanes::reduce_until(detail::smaller<int>(valid_lanes, Lanes::count()), input, operation);
  }
  template <int Items, class Operation>
  __GPU_INLINE T Reduce(const T (&inputs)[Items], Operation operation) {
    return Lanes::reduce(detail::reduce_items(inputs, operation), operation);
  }

#define __GPU_CUB_NAMED_REDUCTION(Name)                                       \
  __GPU_INLINE T Name(T input) { return Reduce(input, ::__GPU_CUB::Name()); } \
  __GPU_INLINE T Name(T input, int valid_lanes) {                             \
    return Reduce(input, ::__GPU_CUB::Name(), valid_lanes);                   \
  }                                                                           \
  template <int Items>                                                        \
  __GPU_INLINE T Name(const T(&inputs)[Items]) {                              \
    return Reduce(inputs, ::__GPU_CUB::Name());                               \
  }
  __GPU_CUB_NAMED_REDUCTION(Sum)
  __GPU_CUB_NAMED_REDUCTION(Min)
  __GPU_CUB_NAMED_REDUCTION(Max)
#undef __GPU_CUB_NAMED_REDUCTION

  // The first lane of each segment gets that segment's result.
  template <class Operation, class Flag>
  __GPU_INLINE T HeadSegmentedReduce(T input, Flag is_head, Operation operation) {
    return reduce_segments(Lanes::ballot(bool(is_head)) >> 1, input, operation);
  }
  template <class Operation, class Flag>
  __GPU_INLINE T TailSegmentedReduce(T input, Flag is_tail, Operation operation) {
    return reduce_segments(Lanes::ballot(bool(is_tail)), input, operation);
  }
  template <class Flag>
  __GPU_INLINE T HeadSegmentedSum(T input, Flag is_head) {
    return HeadSegmentedReduce(input, is_head, ::__GPU_CUB::Sum());
  }
  template <class Flag>
  __GPU_INLINE T TailSegmentedSum(T input, Flag is_tail) {
    return TailSegmentedReduce(input, is_tail, ::__GPU_CUB::Sum());
  }

 private:
  template <class Operation>
  static __GPU_INLINE T reduce_segments(__gpu::u64 tails, T input, Operation& operation) {
    const __gpu::u64 ahead = (tails | 1ull << (Lanes::count() - 1)) >> Lanes::rank();
    const int distance = Lanes::most <= 32 ? __builtin_ctz(ahead) : __builtin_ctzll(ahead);
    return Lanes::reduce_until(Lanes::rank() + distance + 1, input, operation);
  }
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
