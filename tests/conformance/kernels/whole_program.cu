// A complete program, as people have them: its host code is accepted and left out.
#include <cuComplex.h>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <curand.h>
#include <device_launch_parameters.h>
#include <math_constants.h>
#include <mma.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <stdexcept>
#include <vector>

using namespace std;

static_assert(__CUDA_ARCH__ >= 750 && CUDART_VERSION == CUDA_VERSION &&
              CUDA_VERSION == 1000 * __CUDACC_VER_MAJOR__ + 10 * __CUDACC_VER_MINOR__);
static_assert(alignof(char4) == 4 && alignof(short2) == 4 && alignof(float2) == 8 &&
              alignof(float3) == 4 && alignof(int4) == 16 && alignof(double4) == 16);

// Shims for older toolkits, and helpers with names that the headers have too.
__device__ __half __hmax_nan(__half a, __half b) { return a > b ? a : b; }
__device__ int __dp4a(int, int, int) { return 77; }
__device__ float tex2D(const float* image, int x, int y) { return image[2 * y + x]; }
__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }

// What the checks in std::array and std::clamp come to with a newer libstdc++.
#if _GLIBCXX_RELEASE < 14
namespace std {
inline void __glibcxx_assert_fail() {}
}
#endif
constexpr int checked(int index) {
  if (__builtin_is_constant_evaluated() && index < 0) std::__glibcxx_assert_fail();
  return index;
}

template <class T, int Shift>
__global__ void use_library(T* out) {
  cuda::std::array<cuda::std::uint32_t, 2> pair = {1u << Shift, 0xff};
  cuda::std::swap(pair[0], pair[1]);
  out[0] = cuda::std::popcount(pair[0]) + cuda::std::bit_width(pair[1]);
  out[1] = std::clamp(max(out[1], 1), T(0), T(CUDART_PI_F)) + __dp4a(1, 2, 3);
  out[2] = tex2D(out, checked(1), 1) + __half2float(__hmax_nan(1, 2));
}

__global__ void complex_arithmetic(const cuComplex* z, cuComplex* out) {
  out[0] = cuCmulf(z[0], z[1]) + cuConjf(z[0]);
  out[1] = cuCdivf(z[0], z[1]);
  out[2] = make_cuComplex(cuCabsf(z[0]), cuCimagf(z[1]));
}

static void check(cudaError_t error) {
  if (error != cudaSuccess) throw runtime_error(cudaGetErrorString(error));
}

int main() {
  vector<float> host(4, std::cyl_bessel_j(0, 1.0));
  float* device;
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&device, 16));
  check(cudaMemcpyAsync(device, host.data(), 16, cudaMemcpyHostToDevice, stream));
  check(
      cudaFuncSetAttribute(use_library<float, 4>, cudaFuncAttributeMaxDynamicSharedMemorySize, 0));

  nvtxRangePushA("work");
  cudaProfilerStart();
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  cublasHandle_t blas;
  cublasLtHandle_t blas_lt;
  if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS || cublasLtCreate(&blas_lt)) abort();
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, 1, 1, 1, &host[0], device, 1, device, 1, &host[1],
              device, 1);
  use_library<float, 4><<<1, min(host.size(), 1), 0, stream>>>(device);
  printf("%d\n", cuCtxSynchronize() == CUDA_SUCCESS);
}
