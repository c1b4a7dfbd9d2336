#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "memory.h"

namespace hunt {
namespace {

constexpr int BLOCKS = 1024, THREADS = 256;
constexpr long long DELAY_CYCLES = 60000;

struct Totals {
  unsigned long long count, worst_bits;
  double size;
};

__device__ size_t first_index() { return blockIdx.x * THREADS + threadIdx.x; }

__global__ void count_differences(const uint8_t* a, const uint8_t* b, size_t bytes, Totals* out) {
  size_t words = (uintptr_t(a) | uintptr_t(b)) % 8 ? 0 : bytes / 8;
  unsigned long long count = 0;
  for (size_t i = first_index(); i < words; i += BLOCKS * THREADS) {
    uint2 x = ((const uint2*)a)[i], y = ((const uint2*)b)[i];
    count += (__popc(__vcmpne4(x.x, y.x)) + __popc(__vcmpne4(x.y, y.y))) / 8;
  }
  for (size_t i = 8 * words + first_index(); i < bytes; i += BLOCKS * THREADS)
    count += a[i] != b[i];
  if (count) atomicAdd(&out->count, count);
}

template <class T>
__global__ void add_sizes(const T* expected, size_t n, Totals* out) {
  double sum = 0;
  for (size_t i = first_index(); i < n; i += BLOCKS * THREADS)
    if (double size = fabs(double(expected[i])); isfinite(size)) sum += size / n;
  atomicAdd(&out->size, sum);
}

template <class T>
__global__ void find_worst(const T* found, const T* expected, size_t n, Totals* out) {
  double worst = 0;
  for (size_t i = first_index(); i < n; i += BLOCKS * THREADS) {
    double x = double(found[i]), y = double(expected[i]);
    if (x == y || (isnan(x) && isnan(y))) continue;
    // The least of a number and NaN is the number.
    worst = fmax(worst, fmin(1e9, fabs(x - y) / (fabs(y) + out->size)));
  }
  // Positive numbers are in the order of their bits.
  atomicMax(&out->worst_bits, (unsigned long long)__double_as_longlong(worst));
}

__global__ void spin() {
  for (long long start = clock64(); clock64() - start < DELAY_CYCLES;) {
  }
}

template <class Launches>
Totals gather(Launches launches) {
  static CUdeviceptr place = 0;
  if (!place) REQUIRE(cuMemAlloc(&place, sizeof(Totals)));
  REQUIRE(cuMemsetD8(place, 0, sizeof(Totals)));
  launches((Totals*)place);
  REQUIRE(CUresult(cudaPeekAtLastError()));
  Totals totals;
  REQUIRE(cuMemcpyDtoH(&totals, place, sizeof totals));
  return totals;
}

template <class T>
double worst_error(CUdeviceptr found, CUdeviceptr expected, size_t bytes) {
  if ((found | expected | bytes) % sizeof(T)) return 1e9;
  Totals totals = gather([&](Totals* out) {
    size_t n = bytes / sizeof(T);
    add_sizes<<<BLOCKS, THREADS>>>((const T*)expected, n, out);
    find_worst<<<BLOCKS, THREADS>>>((const T*)found, (const T*)expected, n, out);
  });
  return __builtin_bit_cast(double, totals.worst_bits);
}

}  // namespace

void require(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  fprintf(stderr, "%s gave %s\n", call, name);
  _Exit(EXIT_FAILURE);
}

Copy::Copy(CUdeviceptr source, size_t bytes) {
  REQUIRE(cuMemAlloc(&address_, bytes));
  REQUIRE(cuMemcpyDtoDAsync(address_, source, bytes, nullptr));
}

Copy::~Copy() { cuMemFree(address_); }

size_t count_differing_bytes(CUdeviceptr found, CUdeviceptr expected, size_t bytes) {
  auto launch = [&](Totals* out) {
    count_differences<<<BLOCKS, THREADS>>>((uint8_t*)found, (uint8_t*)expected, bytes, out);
  };
  return gather(launch).count;
}

Errors worst_errors(CUdeviceptr found, CUdeviceptr expected, size_t bytes) {
  return {worst_error<__half>(found, expected, bytes),
          worst_error<__nv_bfloat16>(found, expected, bytes),
          worst_error<float>(found, expected, bytes), worst_error<double>(found, expected, bytes)};
}

void delay() { spin<<<1, 1>>>(); }

}  // namespace hunt
