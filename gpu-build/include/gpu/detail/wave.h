// Operations across a wave, at the device's own width.
#pragma once

#include "collective.h"

namespace __gpu {

__GPU_INLINE u64 whole_wave() { return low_lanes(wave_size()); }

// Waits for the lanes that have not returned, and says which they are.
__GPU_INLINE u64 living_lanes() { return ballot(whole_wave(), true); }

// The lanes that name this one, found one bit of the lane number at a time.
__GPU_INLINE u64 senders(u64 lanes, u32 to_lane) {
  u64 candidates = lanes;
#pragma unroll
  for (u32 bit = 1; bit < 64; bit *= 2) {
    if (bit >= wave_size()) break;
    const u64 with_bit = ballot(lanes, to_lane & bit);
    candidates &= lane_id() & bit ? with_bit : ~with_bit;
  }
  return candidates;
}

template <class T, class Operation>
__GPU_INLINE T scan_lanes(u64 lanes, T value, Operation operation) {
  if (lanes == whole_wave()) return scan_segment(whole_wave(), wave_size(), value, operation);
  return scan_scattered(lanes, value, operation);
}

}  // namespace __gpu

namespace gpu {

/// 32 or 64. It is not a constant expression: the CPU's is chosen when the device is opened.
__GPU_INLINE int wave_size() { return __gpu::wave_size(); }

/// The thread's linear index in its block, modulo the wave size.
__GPU_INLINE int lane_id() { return __gpu::lane_id(); }

/// Waits for the wave's lanes that have not returned, and orders their memory accesses.
__GPU_INLINE void wave_barrier() { __gpu::wave_sync(__gpu::whole_wave()); }

/// Fetches `value` from a lane, numbered modulo the wave size. The result is unspecified if that
/// lane does not make the call together with this one.
template <class T>
__GPU_INLINE T bpermute(int from_lane, T value) {
  return __gpu::read_value(__gpu::Converged{}, value, from_lane & (wave_size() - 1));
}

/// Sends `value` to a lane, numbered modulo the wave size, and returns what this lane was sent.
/// Of several senders the highest lane wins. With none, every byte of the result is zero.
template <class T>
__GPU_INLINE T permute(int to_lane, T value) {
  using namespace __gpu;
#ifdef __GPU_NATIVE_WRITE_LANE
  const u32 lane = to_lane & (__gpu::wave_size() - 1);
  return exchange_words(value, [=](u32 word) __GPU_LAMBDA { return write_lane(word, lane); });
#else
  const u64 lanes = ballot(Converged{}, true);
  const u64 from = senders(lanes, to_lane);
  const u32 sender = from ? highest_lane(from) : __gpu::lane_id();
  return exchange_words(value, [=](u32 word) __GPU_LAMBDA {
    const u32 received = read_lane(lanes, word, sender);
    return from ? received : 0;
  });
#endif
}

/// Operations for the reductions and scans. Any associative function of two values will do.
struct plus {
  template <class T>
  __GPU_INLINE T operator()(T a, T b) const {
    return a + b;
  }
};

struct minimum {
  template <class T>
  __GPU_INLINE T operator()(T a, T b) const {
    if constexpr (__is_arithmetic(T))
      return ::min(a, b);
    else
      return b < a || a != a ? b : a;
  }
};

struct maximum {
  template <class T>
  __GPU_INLINE T operator()(T a, T b) const {
    if constexpr (__is_arithmetic(T))
      return ::max(a, b);
    else
      return a < b || a != a ? b : a;
  }
};

// Every lane that has not returned must make these calls. Values are combined in lane order.

/// Gives every lane the combination of all the lanes' values.
template <class T, class Operation = plus>
__GPU_INLINE T wave_reduce(T value, Operation operation = {}) {
  const __gpu::u64 lanes = __gpu::living_lanes();
  if (lanes != __gpu::whole_wave()) return __gpu::reduce_scattered(lanes, value, operation);
  return __gpu::reduce_segment(__gpu::whole_wave(), wave_size(), value, operation);
}

/// Combines the values of the lanes up to and including this one.
template <class T, class Operation = plus>
__GPU_INLINE T wave_inclusive_scan(T value, Operation operation = {}) {
  return __gpu::scan_lanes(__gpu::living_lanes(), value, operation);
}

/// Combines `initial` and the values of the lanes below this one.
template <class T, class Operation = plus>
__GPU_INLINE T wave_exclusive_scan(T value, __gpu::same_as<T> initial = T(),
                                   Operation operation = {}) {
  const __gpu::u64 lanes = __gpu::living_lanes();
  const T lower = __gpu::read_value(lanes, __gpu::scan_lanes(lanes, value, operation),
                                    __gpu::previous_lane(lanes));
  return __gpu::lanes_below(lanes) ? T(operation(initial, lower)) : initial;
}

}  // namespace gpu
