// Logical warps, and the reductions and scans within one.
#pragma once

#include "../hide_macros.inc"

#include "operators.h"

namespace __GPU_CUB::detail {

// Stands for the width of a .hip file's warps on the CPU, which the device decides.
constexpr int run_time_width = 0;

#if defined(__GPU_SOURCE_HIP__) && defined(__GPU_TARGET_CPU__)
constexpr int default_width = run_time_width;
#else
constexpr int default_width = warp_threads;
#endif

template <__gpu::Shuffle Kind, class T>
__GPU_INLINE T shuffle_bytes(__gpu::u64 lanes, T value, unsigned operand, unsigned width) {
  if constexpr (__is_trivially_copyable(T)) {
    return __gpu::shuffle<Kind>(lanes, value, operand, width);
  } else {
    auto& bytes = reinterpret_cast<Uninitialized<T>&>(value);
    bytes = __gpu::shuffle<Kind>(lanes, bytes, operand, width);
    return value;
  }
}

// A warp is divided among logical warps whose width is a power of two. Of any other width it holds
// one, in its first lanes.
template <int Width>
struct Lanes {
  static_assert(Width >= 0 && Width <= (__gpu::is_hip ? 64 : 32),
                "a logical warp cannot have more threads than a warp");
  static constexpr int most = Width == run_time_width ? 64 : Width;

  // A file for AMD may hold kernels for both wave sizes, and launch those that fit.
  static __GPU_INLINE void check_width() {
    if constexpr (Width > warp_threads) {
#ifdef __GPU_TARGET_CPU__
      if (__gpu::wave_size() < Width)
        __gpu::fail(__gpu::Failure::assertion, nullptr, 0, nullptr,
                    "a logical warp has at most as many threads as the device's warps");
#else
      __gpu_unsupported("a logical warp of more than 32 threads");
#endif
    }
  }

  static __GPU_INLINE unsigned count() {
    return Width == run_time_width ? __gpu::warp_size() : Width;
  }
  // The distance from one logical warp to the next.
  static __GPU_INLINE unsigned stride() {
    return is_power_of_two(Width) ? count() : Width > warp_threads ? 64 : warp_threads;
  }
  static __GPU_INLINE unsigned rank() { return __gpu::lane_id() & (stride() - 1); }
  static __GPU_INLINE unsigned first_lane() {
    return __gpu::lane_id() & (__gpu::wave_size() - stride());
  }
  static __GPU_INLINE __gpu::u64 mask() {
    check_width();
    return __gpu::low_lanes(count()) << first_lane();
  }

  static __GPU_INLINE void sync() { __gpu::wave_sync(mask()); }
  // A bit for each rank.
  static __GPU_INLINE __gpu::u64 ballot(bool predicate) {
    return (__gpu::ballot(mask(), predicate) & mask()) >> first_lane();
  }
  template <__gpu::Shuffle Kind, class T>
  static __GPU_INLINE T shuffle(T value, unsigned operand) {
    return detail::shuffle_bytes<Kind>(mask(), value, operand, stride());
  }
  template <class T>
  static __GPU_INLINE T broadcast(T value, unsigned from) {
    return shuffle<__gpu::Shuffle::index>(value, from);
  }
  // The first lane keeps its own value.
  template <class T>
  static __GPU_INLINE T previous(T value) {
    return shuffle<__gpu::Shuffle::up>(value, 1);
  }

  // Each lane combines the values from its own up to the rank `end`, without that one.
  template <class T, class Operation>
  static __GPU_INLINE T reduce_until(int end, T value, Operation& operation) {
    __GPU_UNROLL
    for (int step = 1; step < most; step *= 2) {
      if (step >= count()) break;
      const T higher = shuffle<__gpu::Shuffle::down>(value, step);
      if (int(rank()) + step < end) value = detail::apply(operation, value, higher);
    }
    return value;
  }

  // The first lane gets the result.
  template <class T, class Operation>
  static __GPU_INLINE T reduce(T value, Operation& operation) {
#ifdef __GPU_NATIVE_REDUCE
    constexpr Meaning meaning = meaning_of<Operation, T>;
    constexpr bool is_word = __is_same(T, int) || __is_same(T, unsigned);
    if constexpr (is_word && meaning != Meaning::unknown && Width == 32) {
      using __gpu::Atomic;
      constexpr Atomic instruction = meaning == Meaning::sum   ? Atomic::add
                                     : meaning == Meaning::min ? Atomic::min
                                                               : Atomic::max;
      return __gpu::reduce_lanes<instruction>(mask(), value);
    }
#endif
    // What the last lanes combine with themselves never reaches the first. But a user's operator
    // should not see it.
    if constexpr (is_power_of_two(Width) && meaning_of<Operation, T> != Meaning::unknown &&
                  __is_arithmetic(T)) {
      __GPU_UNROLL
      for (int step = 1; step < most; step *= 2) {
        if (step >= count()) break;
        value = detail::apply(operation, value, shuffle<__gpu::Shuffle::down>(value, step));
      }
      return value;
    } else {
      return reduce_until(count(), value, operation);
    }
  }

  template <class T, class Operation>
  static __GPU_INLINE T inclusive_scan(T value, Operation& operation) {
    __GPU_UNROLL
    for (int step = 1; step < most; step *= 2) {
      if (step >= count()) break;
      const T lower = shuffle<__gpu::Shuffle::up>(value, step);
      if (rank() >= step) value = detail::apply(operation, lower, value);
    }
    return value;
  }

  // The exclusive scan, from the inclusive one. It means nothing in the first lane.
  template <class Operation, class T>
  static __GPU_INLINE T to_exclusive(T inclusive, T own) {
    if constexpr (is_integer_sum<Operation, T>)
      return T(inclusive - own);
    else
      return previous(inclusive);
  }

  // The same, where `inclusive` started from `initial`.
  template <class Operation, class T>
  static __GPU_INLINE T to_exclusive(T inclusive, T own, T initial) {
    const T exclusive = to_exclusive<Operation>(inclusive, own);
    return is_integer_sum<Operation, T> || rank() != 0 ? exclusive : initial;
  }
};

}  // namespace __GPU_CUB::detail

#include "../restore_macros.inc"
