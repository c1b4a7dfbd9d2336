// Kernels for one of sppark's fields. Each thread takes one element of each operand.
#pragma once

#include <cassert>
#include <cstdint>

template <class F>
__device__ void arithmetic(const F* left, const F* right, F* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const F a = left[i], b = right[i];
  out += 7 * i;
  out[0] = a + b;
  out[1] = a - b;
  out[2] = -a;
  out[3] = a * b;
  out[4] = sqr(a);
  out[5] = a << 3u;
  out[6] = a >> 1u;
}

// In the wide fields, two neighbouring lanes share the work.
template <class F>
__device__ void inverse(const F* in, F* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const F a = in[i];
  out[i] = a.reciprocal();
}

#define FIELD(name, F)                                                               \
  extern "C" __global__ void name##_arithmetic(const uint32_t* a, const uint32_t* b, \
                                               uint32_t* out) {                      \
    arithmetic((const F*)a, (const F*)b, (F*)out);                                   \
  }                                                                                  \
  extern "C" __global__ void name##_inverse(const uint32_t* in, uint32_t* out) {     \
    inverse((const F*)in, (F*)out);                                                  \
  }
