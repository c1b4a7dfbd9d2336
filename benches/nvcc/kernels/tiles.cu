// Tiles that are read 16 bytes at a time, in arrays that promise no alignment.
#include <cuda_bf16.h>
#include <mma.h>

template <class To, class From>
__device__ To& as(From& first) {
  return *reinterpret_cast<To*>(&first);
}

// Turns each 64 x 64 tile of an image upside down.
extern "C" __global__ void byte_tile(char* out, const char* in, int width) {
  __shared__ char tile[64][80];
  int row = threadIdx.x / 4, column = threadIdx.x % 4 * 16;
  int at = (blockIdx.y * 64 + row) * width + blockIdx.x * 64 + column;
  *reinterpret_cast<int4*>(&tile[row][column]) = *reinterpret_cast<const int4*>(&in[at]);
  __syncthreads();
  *reinterpret_cast<int4*>(&out[at]) = *reinterpret_cast<int4*>(&tile[63 - row][column]);
}

// a times the transpose of b. Each of four warps sums 32 x 32 of a 64 x 64 tile.
extern "C" __global__ void wmma_cast_bf16(float* c, const __nv_bfloat16* a, const __nv_bfloat16* b,
                                          int n) {
  using namespace nvcuda::wmma;
  __shared__ __nv_bfloat16 left[64][72], right[64][72];
  int top = threadIdx.x / 64 * 32, first = threadIdx.x / 32 % 2 * 32;
  a += blockIdx.y * 64 * n, b += blockIdx.x * 64 * n;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0.0f);
  for (int step = 0; step < n; step += 64) {
    for (int i = threadIdx.x; i < 512; i += 128) {
      int row = i / 8, k = i % 8 * 8, at = row * n + step + k;
      *reinterpret_cast<uint4*>(&left[row][k]) = *reinterpret_cast<const uint4*>(&a[at]);
      *reinterpret_cast<uint4*>(&right[row][k]) = *reinterpret_cast<const uint4*>(&b[at]);
    }
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      fragment<matrix_a, 16, 16, 16, __nv_bfloat16, row_major> x[2];
      fragment<matrix_b, 16, 16, 16, __nv_bfloat16, col_major> y[2];
      for (int i = 0; i < 2; i++) {
        load_matrix_sync(x[i], &left[top + 16 * i][k], 72);
        load_matrix_sync(y[i], &right[first + 16 * i][k], 72);
      }
      for (int i = 0; i < 4; i++) mma_sync(sums[i], x[i / 2], y[i % 2], sums[i]);
    }
    __syncthreads();
  }
  c += (blockIdx.y * 64 + top) * n + blockIdx.x * 64 + first;
  for (int i = 0; i < 4; i++)
    store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, sums[i], n, mem_row_major);
}

// Adds four steps of the products of eight rows of each factor to a tile in registers.
template <class Left, class Right>
__device__ void add_products(float (&sums)[8][8], Left left, Right right) {
  float4 ys[8];
  for (int j = 0; j < 8; j++) ys[j] = right(j);
  for (int i = 0; i < 8; i++) {
    float4 x = left(i);
    for (int j = 0; j < 8; j++) {
      float4 y = ys[j];
      sums[i][j] = fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, sums[i][j]))));
    }
  }
}

__device__ void store_tile(float* c, const float (&sums)[8][8], int n) {
  c += (blockIdx.x * 128 + threadIdx.x * 8) * n + blockIdx.y * 128 + threadIdx.y * 8;
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j += 4)
      as<float4>(c[i * n + j]) = {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]};
}

// a times the transpose of b, in the 128 registers that two blocks leave each thread.
extern "C" __global__ void __launch_bounds__(256, 2)
    sgemm_bounded(float* c, const float* a, const float* b, int n, int depth) {
  a += (blockIdx.x * 128 + threadIdx.x * 8) * depth;
  b += (blockIdx.y * 128 + threadIdx.y * 8) * depth;
  float sums[8][8] = {};
  for (int k = 0; k < depth; k += 4)
    add_products(
        sums, [&](int i) { return as<const float4>(a[i * depth + k]); },
        [&](int j) { return as<const float4>(b[j * depth + k]); });
  store_tile(c, sums, n);
}

// The same by way of shared memory. Threads start at different steps, to use different banks.
extern "C" __global__ void __launch_bounds__(256, 2)
    sgemm_bounded_shared(float* c, const float* a, const float* b, int n, int depth) {
  __shared__ float left[128][32], right[128][32];
  a += blockIdx.x * 128 * depth, b += blockIdx.y * 128 * depth;
  int thread = threadIdx.y * 16 + threadIdx.x;
  float sums[8][8] = {};
  for (int step = 0; step < depth; step += 32) {
    __syncthreads();
    for (int row = thread / 8, k = thread % 8 * 4; row < 128; row += 32) {
      as<float4>(left[row][k]) = as<const float4>(a[row * depth + step + k]);
      as<float4>(right[row][k]) = as<const float4>(b[row * depth + step + k]);
    }
    __syncthreads();
    for (int k = 4 * thread; k < 4 * thread + 32; k += 4)
      add_products(
          sums, [&](int i) { return as<float4>(left[threadIdx.x * 8 + i][k % 32]); },
          [&](int j) { return as<float4>(right[threadIdx.y * 8 + j][k % 32]); });
  }
  store_tile(c, sums, n);
}

// Stages a row in dynamic shared memory, from which each thread takes four neighbours at a time.
extern "C" __global__ void dynamic_tile(float* out, const float* in, int width, int length) {
  extern __shared__ char memory[];
  float* tile = reinterpret_cast<float*>(memory);
  // Beyond the row's end, the tile has zeros.
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    tile[i] = i < length ? in[blockIdx.x * length + i] : 0.0f;
  __syncthreads();
  float sum = 0.0f;
  for (int i = 4 * threadIdx.x; i < width; i += 4 * blockDim.x)
    sum += tile[i] * tile[i + 1] + tile[i + 2] * tile[i + 3];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
