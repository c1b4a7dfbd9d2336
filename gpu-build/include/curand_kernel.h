// cuRAND's device API: XORWOW, Philox, MRG32k3a and Sobol's points, with their distributions.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "curand.h"
#include "gpu/detail/random/api.h"

#define CURAND_KERNEL_H_
#define CURAND_2POW32 (0x1p32f)
#define CURAND_2POW32_INV (0x1p-32f)
#define CURAND_2POW32_INV_DOUBLE (0x1p-32)
#define CURAND_2POW53_INV_DOUBLE (0x1p-53)
#define CURAND_2PI (6.2831855f)
#define CURAND_2POW32_INV_2PI (CURAND_2POW32_INV * CURAND_2PI)

__GPU_RANDOM_API(curand)

// The documents do not list these, but tensor libraries call them.
__GPU_FUNCTION uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  return __gpu::random::philox(counter, key);
}
__GPU_FUNCTION float _curand_uniform(unsigned int word) { return __gpu::random::unit_float(word); }
__GPU_FUNCTION float4 _curand_uniform4(uint4 words) { return __gpu::random::unit_floats(words); }
__GPU_FUNCTION double _curand_uniform_double(unsigned int word) {
  return __gpu::random::unit_double(word);
}
__GPU_FUNCTION double _curand_uniform_double_hq(unsigned int low, unsigned int high) {
  return __gpu::random::unit_double(low, high);
}
__GPU_FUNCTION float2 _curand_box_muller(unsigned int first, unsigned int second) {
  return __gpu::random::box_muller(first, second);
}

#include "gpu/detail/restore_macros.inc"
