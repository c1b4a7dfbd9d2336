// Uniform draws, from just above 0 to 1.
#pragma once

#include "mrg32k3a.h"
#include "philox.h"
#include "sobol.h"
#include "xorwow.h"

namespace __gpu::random {

// Each is the middle of the integer's share of the range. The products are exact, so it does not
// matter whether they are fused.
__GPU_INLINE float unit_float(u32 word) { return word * 0x1p-32f + 0x1p-33f; }
__GPU_INLINE float unit_float(u64 word) { return unit_float(u32(word >> 32)); }
__GPU_INLINE double unit_double(u64 word) { return (word >> 11) * 0x1p-53 + 0x1p-54; }
__GPU_INLINE double unit_double(u32 low, u32 high) {
  return (low ^ u64(high) << 21) * 0x1p-53 + 0x1p-54;
}
// With one word, cuRAND takes the end of the share.
__GPU_INLINE double unit_double(u32 word) { return word * 0x1p-32 + 0x1p-32; }

__GPU_INLINE float4 unit_floats(uint4 words) {
  return make_float4(unit_float(words.x), unit_float(words.y), unit_float(words.z),
                     unit_float(words.w));
}

template <class State>
__GPU_INLINE double uniform_double(State& state) {
  return unit_double(next(state));
}
__GPU_INLINE double uniform_double(Xorwow& state) {
  const u32 low = next(state);
  return unit_double(low, next(state));
}
__GPU_INLINE double uniform_double(Mrg32k3a& state) {
  return next_residue(state) * 2.3283065498378288e-10;
}

template <class State>
__GPU_INLINE float uniform(State& state) {
  return unit_float(next(state));
}
__GPU_INLINE float uniform(Mrg32k3a& state) { return uniform_double(state); }

__GPU_INLINE float4 uniform4(Philox& state) { return unit_floats(next_four(state)); }

__GPU_INLINE double2 uniform2_double(Philox& state) {
  const uint4 words = next_four(state);
  return make_double2(unit_double(words.x, words.y), unit_double(words.z, words.w));
}

__GPU_INLINE double4 joined(double2 first, double2 second) {
  return make_double4(first.x, first.y, second.x, second.y);
}

__GPU_INLINE double4 uniform4_double(Philox& state) {
  const double2 first = uniform2_double(state);
  return joined(first, uniform2_double(state));
}

}  // namespace __gpu::random
