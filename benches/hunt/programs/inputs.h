// Device arrays for a program's launches. A temporary one lasts for its launch.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace hunt {

using bf16 = __nv_bfloat16;

template <class T>
struct Array {
  explicit Array(size_t count) {
    if (cudaMalloc((void**)&data, count * sizeof(T)) == cudaSuccess) return;
    fprintf(stderr, "no memory for %zu elements\n", count);
    exit(EXIT_FAILURE);
  }
  Array(Array&& other) : data(other.data) { other.data = nullptr; }
  ~Array() { cudaFree(data); }
  operator T*() const { return data; }
  T* data;
};

template <class T>
__global__ void draw(T* out, size_t count, double low, double high, uint64_t seed) {
  size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  uint64_t bits = i + (seed << 40);
  for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15;
  if (i < count) out[i] = T(low + (high - low) * (bits >> 11) * 0x1p-53);
}

// From `low` up to but not including `high`.
template <class T = float>
Array<T> uniform(size_t count, double low = -1, double high = 1) {
  static uint64_t seed = 0;
  Array<T> array(count);
  draw<T><<<count / 256 + 1, 256>>>(array.data, count, low, high, ++seed);
  return array;
}

// Quantised blocks of any format. Each pair of bytes is a small half, and so a sensible scale.
inline Array<__half> quantised(size_t bytes) { return uniform<__half>(bytes / 2, -0.05, 0.05); }

inline Array<uint32_t> random_words(size_t count) { return uniform<uint32_t>(count, 0, 0x1p32); }

template <class T = float>
Array<T> zeros(size_t count) {
  Array<T> array(count);
  cudaMemset(array.data, 0, count * sizeof(T));
  return array;
}

template <class T, class Element>
Array<T> tabulated(size_t count, Element element) {
  Array<T> array(count);
  T* values = new T[count];
  for (size_t i = 0; i < count; i++) values[i] = T(element(i));
  cudaMemcpy(array.data, values, count * sizeof(T), cudaMemcpyHostToDevice);
  delete[] values;
  return array;
}

// Each number below `count` once, in a scattered order. `count` is a power of two.
template <class T>
Array<T> shuffled(size_t count) {
  return tabulated<T>(count, [=](size_t i) { return i * 2654435761 % count; });
}

inline Array<size_t> listed(std::initializer_list<size_t> values) {
  return tabulated<size_t>(values.size(), [&](size_t i) { return values.begin()[i]; });
}

inline unsigned blocks_for(size_t threads, unsigned block) { return (threads + block - 1) / block; }

template <class Kernel>
void allow_shared(Kernel* kernel, int bytes) {
  cudaFuncSetAttribute((const void*)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

}  // namespace hunt

using namespace hunt;
