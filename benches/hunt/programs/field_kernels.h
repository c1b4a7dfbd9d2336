// Kernels over sppark's fields. Each thread has its own operands, and the crate's arithmetic is
// nearly all that it runs.
#pragma once

#include "device_only.h"

template <class F>
__device__ void horner(const F* in, F* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  F x = in[2 * i], y = in[2 * i + 1];
#pragma unroll 1
  for (int step = 0; step < 64; step++) x = x * x * y + x - y;
  out[i] = x;
}

template <class F>
__device__ void inverse(const F* in, F* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const F x = in[i];
  out[i] = x.reciprocal();
}

template <class Point>
__device__ void sum_points(const typename Point::affine_t* in, Point* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Point sum = in[8 * i];
#pragma unroll 1
  for (int step = 1; step < 8; step++) sum.add(in[8 * i + step]);
  out[i] = sum;
}

#define KERNEL(name, function, In, Out) \
  __global__ void name(const uint32_t* in, uint32_t* out) { function((const In*)in, (Out*)out); }

// Words of 28 bits keep each number below its modulus.
inline void launch(void (*kernel)(const uint32_t*, uint32_t*), int threads, int words) {
  kernel<<<threads / 128, 128>>>(uniform<uint32_t>(threads * words, 0, 1 << 28),
                                 zeros<uint32_t>(threads * words));
}
