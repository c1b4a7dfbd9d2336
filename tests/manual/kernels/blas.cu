#include <gpu/gpu.h>

__global__ void saxpy(float* y, const float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

__global__ void scale(gpu::span<float> y, float a) {
  if (threadIdx.y || threadIdx.z || blockIdx.y || blockIdx.z) return;
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < y.size()) y[i] *= a;
}

__global__ void clamp(gpu::span<float> y, float limit) {
  if (threadIdx.y || threadIdx.z || blockIdx.y || blockIdx.z) return;
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < y.size()) y[i] = min(y[i], limit);
}
