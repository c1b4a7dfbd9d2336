// Kernels whose results tell which variant ran, and how often.
#include <cassert>

__constant__ int scale;

constexpr int mark = NEGATE ? -BLOCK : BLOCK;

__global__ void add_mark(int* sums, const int* base, int* optional) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  sums[i] += base[i] + mark;
  if (optional) optional[i] = 1;
  if (i == 0) printf("ran\n");
}

// Goes out of bounds if it sees what an earlier trial left.
__global__ void append(int* count, int* list) { list[(*count)++] = reinterpret_cast<size_t>(list) % 256; }

__global__ void scaled(int* out) { *out = scale * mark; }

template <int N>
__global__ void report(int* out) {
  *out = N;
}

__global__ void store_int(int* out) { *out = mark; }
__global__ void store_float(float* out) { *out = mark; }

#if BLOCK == 64 && NEGATE
__global__ void only_last(int* out) { *out = mark; }
#endif

__global__ void fails_in_one(int* out) {
  assert(mark != -32);
  *out = mark;
}

struct Indirect {
  int* out;
};

__global__ void through_pointer(Indirect where) { *where.out = mark; }
