#include <gpu/gpu.h>

#include "sizes.h"

enum class Mode { plain, scaled };
struct Options {
  Mode mode;
  char bias;
  double unused;
};
struct Pair {
  int first, second;
};

__constant__ int offset;

/// Reverses one block of values.
__global__ void reverse(int* values, Options options, Pair pair) {
  __shared__ int tile[BLOCK];
  tile[threadIdx.x] = values[threadIdx.x] * (options.mode == Mode::scaled ? FACTOR : 1);
  __syncthreads();
  values[threadIdx.x] = tile[BLOCK - 1 - threadIdx.x] + options.bias + offset + pair.second;
}

__global__ void greet(gpu::span<const int> values, int index) {
  printf("%d %s\n", values[index], "found");
}

template <int Value>
__global__ void fill(int* out) {
  out[threadIdx.x] = __shfl_xor_sync(~0u, Value + int(threadIdx.x), 1);
}

extern "C" __global__ void negate_i32(int* value) { *value = -*value; }
extern "C" __global__ void negate_f32(float* value) { *value = -*value; }

__device__ int add(int x, int y) { return x + y; }
