// Matrices that are in the wrong place, and products that part of a warp misses.

#include <mma.h>

namespace wmma = nvcuda::wmma;
using Nibbles = wmma::experimental::precision::u4;
using Sums = wmma::fragment<wmma::accumulator, 8, 8, 32, int>;

KERNEL(fragment_at_a_misaligned_address) {
  Sums sums;
  wmma::load_matrix_sync(sums, in + BUG(2, 4), 8, wmma::mem_row_major);  // !
  atomicAdd(out, sums.x[0]);
}

KERNEL(fragment_with_a_misaligned_stride) {
  if (global_index() >= 32) return;
  Sums sums;
  wmma::fill_fragment(sums, 1);
  wmma::store_matrix_sync(out, sums, BUG(9, 12), wmma::mem_col_major);  // !
}

KERNEL(fragment_whose_last_row_is_outside) {
  Sums sums;
  wmma::load_matrix_sync(sums, in, BUG(28, 24), wmma::mem_row_major);  // !
  atomicAdd(out, sums.x[0]);
}

KERNEL(tile_whose_rows_are_misaligned) {
  __shared__ half tile[64][BUG(20, 24)];
  *reinterpret_cast<int4*>(tile[threadIdx.x]) = *reinterpret_cast<const int4*>(in);  // !
}

KERNEL(fragments_of_two_warps_overlap) {
  __shared__ int tile[2][8][8];
  Sums sums;
  wmma::fill_fragment(sums, threadIdx.x);
  wmma::store_matrix_sync(tile[BUG(0, threadIdx.x / 32)][0], sums, 8, wmma::mem_row_major);  // !
}

KERNEL(product_after_lanes_have_returned) {
  if (global_index() >= BUG(n, 192)) return;
  wmma::fragment<wmma::matrix_a, 8, 8, 32, Nibbles, wmma::row_major> a = {};
  wmma::fragment<wmma::matrix_b, 8, 8, 32, Nibbles, wmma::col_major> b = {};
  Sums sums = {};
  wmma::mma_sync(sums, a, b, sums);  // !
}

KERNEL(mma_that_half_a_warp_skips) {
  double d[2] = {};
  if (threadIdx.x < BUG(16, 32))
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"  // !
        : "+d"(d[0]), "+d"(d[1])
        : "d"(1.0));
  __syncthreads();  // !
}

KERNEL(load_in_each_branch) {
  Sums sums;
  if (BUG(threadIdx.x, blockIdx.x) % 2)
    wmma::load_matrix_sync(sums, in, 8, wmma::mem_row_major);  // !
  else
    wmma::load_matrix_sync(sums, in, 8, wmma::mem_col_major);  // !
  atomicAdd(out, sums.x[0]);
}
