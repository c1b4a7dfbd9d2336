// Reductions and scans across a block of any size and shape.
//
// Every thread of the block must make the call, which contains barriers. Values are combined in
// the order of the linear thread index, in the same way on every run.
#pragma once

#include "wave.h"

namespace __gpu {

__GPU_INLINE u32 block_threads() { return block_dim<0>() * block_dim<1>() * block_dim<2>(); }
__GPU_INLINE u32 wave_index() { return linear_thread() / wave_size(); }

// Combines the `total` that the last lane holds in each of the first `waves` waves, at least one.
template <class T, class Operation>
__GPU_INLINE T combine_waves(T total, u32 waves, Operation operation) {
  // Bytes, because a shared variable cannot have a constructor. 1024 threads make 32 waves.
  struct alignas(T) Slot {
    u8 bytes[sizeof(T)];
  };
  __shared__ Slot totals[32];
  if (lane_id() == wave_size() - 1 || linear_thread() == block_threads() - 1)
    totals[wave_index()] = bit_cast<Slot>(total);
  barrier();
  T result = bit_cast<T>(totals[0]);
  for (u32 wave = 1; wave < waves; ++wave) result = operation(result, bit_cast<T>(totals[wave]));
  barrier();
  return result;
}

}  // namespace __gpu

namespace gpu {

/// Gives every thread the combination of all the threads' values.
template <class T, class Operation = plus>
__GPU_INLINE T block_reduce(T value, Operation operation = {}) {
  const __gpu::u32 waves = (__gpu::block_threads() + wave_size() - 1) / wave_size();
  return __gpu::combine_waves(gpu::wave_reduce(value, operation), waves, operation);
}

/// Combines the values of the threads up to and including this one.
template <class T, class Operation = plus>
__GPU_INLINE T block_inclusive_scan(T value, Operation operation = {}) {
  const T in_wave = gpu::wave_inclusive_scan(value, operation);
  const T before = __gpu::combine_waves(in_wave, __gpu::wave_index(), operation);
  return __gpu::wave_index() == 0 ? in_wave : T(operation(before, in_wave));
}

/// Combines `initial` and the values of the threads below this one.
template <class T, class Operation = plus>
__GPU_INLINE T block_exclusive_scan(T value, __gpu::same_as<T> initial = T(),
                                    Operation operation = {}) {
  const __gpu::u64 lanes = __gpu::living_lanes();
  const T in_wave = __gpu::scan_lanes(lanes, value, operation);
  const T lower = __gpu::read_value(lanes, in_wave, __gpu::previous_lane(lanes));
  const T before = __gpu::combine_waves(in_wave, __gpu::wave_index(), operation);
  if (__gpu::wave_index() != 0) initial = operation(initial, before);
  return lane_id() == 0 ? initial : T(operation(initial, lower));
}

}  // namespace gpu
