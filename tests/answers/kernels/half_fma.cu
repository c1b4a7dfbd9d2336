// `__hfma` rounds once. On the CPU it is worked out in floats, where a sum can round twice.

#include <cuda_fp16.h>

// Sparse fractions make many sums that lie at or just beside the middle between two halves.
__device__ __half next_half(unsigned& state) {
  state = state * 1664525 + 1013904223;
  return __ushort_as_half(state >> 16 & (state >> 6 | state >> 9 & 0x155 | 0xfc00));
}

// A double's sum is exact wherever that matters. Counts the wrong results, and notes that floats
// alone would give some.
// launch: 16 256 0
// expect: 0 1
__global__ void rounds_as_the_exact_sum_does(int* o) {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x) * 2654435761u;
  for (int trial = 0; trial < 64; ++trial) {
    const __half x = next_half(state), y = next_half(state), z = next_half(state);
    const float a = __half2float(x), b = __half2float(y), c = __half2float(z);
    const __half exact = __double2half(double(a) * b + c);
    const auto differs = [&](__half result) {
      return __hisnan(exact) ? !__hisnan(result) : __half_as_ushort(result) != __half_as_ushort(exact);
    };
    if (differs(__hfma(x, y, z))) atomicAdd(o, 1);
    if (differs(__float2half(fmaf(a, b, c)))) atomicOr(o + 1, 1);
  }
}
