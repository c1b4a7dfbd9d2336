// WMMA as programs use it.

#include <mma.h>

using namespace nvcuda::wmma;

// One block multiplies 32 by `depth` by 16 elements, and takes each row's largest from the row. It
// counts on which lane has which element, and on a warp moving a fragment in step.
extern "C" __global__ void rows_less_their_largest(float* out, const half* a, const half* b,
                                                   int depth) {
  __shared__ half left[32][24], right[16][24];
  __shared__ float results[2][16][16];
  const int warp = threadIdx.x / 32, line = threadIdx.x / 2, at = threadIdx.x % 2 * 8;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  for (int start = 0; start < depth; start += 16) {
    *(int4*)&left[line][at] = *(const int4*)&a[line * depth + start + at];
    if (line < 16) *(int4*)&right[line][at] = *(const int4*)&b[line * depth + start + at];
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> rows;
    fragment<matrix_b, 16, 16, 16, half, col_major> columns;
    load_matrix_sync(rows, left[16 * warp], 24);
    load_matrix_sync(columns, right[0], 24);
    mma_sync(sums, rows, columns, sums);
    __syncthreads();
  }
  for (int i = 0; i < 4; i += 2) {
    float* x = sums.x + i;
    float largest = fmaxf(fmaxf(x[0], x[1]), fmaxf(x[4], x[5]));
    for (int step = 1; step < 4; step *= 2)
      largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, step));
    x[0] -= largest, x[1] -= largest, x[4] -= largest, x[5] -= largest;
  }
  store_matrix_sync(results[warp][0], sums, 16, mem_row_major);
  for (int i = 0; i < 8; ++i) out[16 * line + at + i] = results[warp][line % 16][at + i];
}

// The instructions themselves: with a space, with an offset, and with no stride.
extern "C" __global__ void transpose_by_instructions(int* out, const int* in) {
  __shared__ __align__(32) int tiles[2][64];
  int x, y;
  asm volatile("wmma.load.c.sync.aligned.row.m8n8k32.global.s32 {%0, %1}, [%2 + 32], 16;"
               : "=r"(x), "=r"(y)
               : "l"(in));
  asm volatile("wmma.store.d.sync.aligned.col.m8n8k32.shared.s32 [%0], {%1, %2};"
               :
               : "r"(unsigned(__cvta_generic_to_shared(tiles[1]))), "r"(x), "r"(y)
               : "memory");
  __syncwarp();
  for (int i = threadIdx.x; i < 64; i += 32) out[i] = tiles[1][i];
}

extern "C" __global__ void fill(unsigned* out) {
  using experimental::precision::b1;
  using experimental::precision::s4;
  fragment<matrix_a, 8, 8, 32, s4, row_major> nibbles;
  fragment<matrix_b, 8, 8, 128, b1, col_major> bits;
  fragment<matrix_a, 32, 8, 16, signed char, row_major> bytes;
  fragment<matrix_b, 16, 16, 16, half, row_major> halves;
  fill_fragment(nibbles, -3), fill_fragment(bits, 3), fill_fragment(bytes, -2);
  fill_fragment(halves, 1.5f);
  out[0] = nibbles.x[0], out[1] = bits.x[0], out[2] = bytes.x[15];
  out[3] = __half_as_ushort(halves.x[15]);
}
