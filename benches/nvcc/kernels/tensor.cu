// Products on the tensor cores, written with WMMA. B is stored by columns unless a kernel says so.

#include <mma.h>

#include <type_traits>

using namespace nvcuda::wmma;

template <class Element>
constexpr int depth = std::is_same_v<Element, precision::tf32> ? 8
                      : std::is_same_v<Element, double>        ? 4
                                                               : 16;

// Each warp has one tile of the result, and reads its operands from global memory.
template <class Element, class Stored, class Sum>
__device__ void direct(Sum* c, const Stored* a, const Stored* b, int n, Sum alpha, Sum beta) {
  constexpr int k = depth<Element>, side = k == 4 ? 8 : 16;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * side;
  const int column = (blockIdx.y * blockDim.y + threadIdx.y) * side;
  fragment<matrix_a, side, side, k, Element, row_major> left;
  fragment<matrix_b, side, side, k, Element, col_major> right;
  fragment<accumulator, side, side, k, Sum> sum, old;
  fill_fragment(sum, Sum(0.0f));
  for (int i = 0; i < n; i += k) {
    load_matrix_sync(left, a + row * n + i, n);
    load_matrix_sync(right, b + column * n + i, n);
    if constexpr (k == 8) {
      for (float& x : left.x) x = __float_to_tf32(x);
      for (float& x : right.x) x = __float_to_tf32(x);
    }
    mma_sync(sum, left, right, sum);
  }
  load_matrix_sync(old, c + row * n + column, n, mem_row_major);
  for (int i = 0; i < sum.num_elements; ++i) old.x[i] = alpha * sum.x[i] + beta * old.x[i];
  store_matrix_sync(c + row * n + column, old, n, mem_row_major);
}

// Eight warps work on 128 by 128 elements, from tiles that they copy in pieces of 16 bytes.
template <class Element, class Sum>
__device__ void staged(Sum* c, const Element* a, const Element* b, int n) {
  constexpr int side = 128, piece = 16 / sizeof(Element), step = 8 * piece, stride = step + piece;
  __shared__ __align__(32) Element tiles[2][side][stride];
  const int warp = threadIdx.x / 32, row = warp / 2 * 32, column = warp % 2 * 64;
  fragment<accumulator, 16, 16, 16, Sum> sums[2][4];
  for (auto& line : sums)
    for (auto& sum : line) fill_fragment(sum, Sum(0.0f));
  a += blockIdx.y * side * n, b += blockIdx.x * side * n;
  for (int start = 0; start < n; start += step) {
#pragma unroll
    for (int pass = 0; pass < 4; ++pass) {
      const int line = 32 * pass + threadIdx.x / 8, at = threadIdx.x % 8 * piece;
      *reinterpret_cast<int4*>(&tiles[0][line][at]) =
          *reinterpret_cast<const int4*>(a + line * n + start + at);
      *reinterpret_cast<int4*>(&tiles[1][line][at]) =
          *reinterpret_cast<const int4*>(b + line * n + start + at);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < step; k += 16) {
      fragment<matrix_a, 16, 16, 16, Element, row_major> left[2];
      fragment<matrix_b, 16, 16, 16, Element, col_major> right;
      for (int i = 0; i < 2; ++i) load_matrix_sync(left[i], &tiles[0][row + 16 * i][k], stride);
      for (int j = 0; j < 4; ++j) {
        load_matrix_sync(right, &tiles[1][column + 16 * j][k], stride);
        for (int i = 0; i < 2; ++i) mma_sync(sums[i][j], left[i], right, sums[i][j]);
      }
    }
    __syncthreads();
  }
  c += (blockIdx.y * side + row) * n + blockIdx.x * side + column;
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 4; ++j)
      store_matrix_sync(c + 16 * (i * n + j), sums[i][j], n, mem_row_major);
}

extern "C" {

__global__ void wmma_direct_f16(float* c, const half* a, const half* b, int n, float alpha,
                                float beta) {
  direct<half>(c, a, b, n, alpha, beta);
}

__global__ void wmma_direct_tf32(float* c, const float* a, const float* b, int n, float alpha,
                                 float beta) {
  direct<precision::tf32>(c, a, b, n, alpha, beta);
}

__global__ void wmma_direct_f64(double* c, const double* a, const double* b, int n, double alpha,
                                double beta) {
  direct<double>(c, a, b, n, alpha, beta);
}

__global__ void __launch_bounds__(256)
    wmma_staged_f16(half* c, const half* a, const half* b, int n) {
  staged(c, a, b, n);
}

__global__ void __launch_bounds__(256)
    wmma_staged_bf16(float* c, const nv_bfloat16* a, const nv_bfloat16* b, int n) {
  staged(c, a, b, n);
}

__global__ void __launch_bounds__(256)
    wmma_staged_s8(int* c, const signed char* a, const signed char* b, int n) {
  staged(c, a, b, n);
}

// Eight rows of activations times weights that are stored by rows, and then ReLU. The tiles are
// parts of dynamic shared memory, in two buffers that take turns, and the result goes through it.
__global__ void wmma_skinny(half* out, const half* x, const half* weights, int inputs,
                            int outputs) {
  extern __shared__ __align__(32) char bytes[];
  constexpr int step = 32, stride = 128 + 8;
  half* current = reinterpret_cast<half*>(bytes);
  half* next = current + step * stride;
  const int warp = threadIdx.x / 32;
  x += blockIdx.y * 8 * inputs, weights += blockIdx.x * 128;
  const auto fetch = [&](half* tile, int start) {
    for (int line = threadIdx.x / 16; line < step; line += 8)
      reinterpret_cast<uint4*>(tile + line * stride)[threadIdx.x % 16] =
          reinterpret_cast<const uint4*>(weights + (start + line) * outputs)[threadIdx.x % 16];
  };
  fragment<accumulator, 8, 32, 16, float> sum;
  fill_fragment(sum, 0.0f);
  fetch(current, 0);
  for (int start = 0; start < inputs; start += step) {
    __syncthreads();
    if (start + step < inputs) fetch(next, start + step);
    for (int k = 0; k < step; k += 16) {
      fragment<matrix_a, 8, 32, 16, half, row_major> left;
      fragment<matrix_b, 8, 32, 16, half, row_major> right;
      load_matrix_sync(left, x + start + k, inputs);
      load_matrix_sync(right, current + k * stride + 32 * warp, stride);
      mma_sync(sum, left, right, sum);
    }
    half* used = current;
    current = next, next = used;
  }
  __syncthreads();
  float* results = reinterpret_cast<float*>(bytes);
  store_matrix_sync(results + 32 * warp, sum, 128, mem_row_major);
  __syncthreads();
  out += blockIdx.y * 8 * outputs + blockIdx.x * 128 + threadIdx.x;
  for (int i = 0; i < 8; ++i) out[i * outputs] = fmaxf(results[128 * i + threadIdx.x], 0);
}

}  // extern "C"
