// A product by rocWMMA for each block size and type. Its name tells the test what to give it.
#pragma once

#include <rocwmma/rocwmma.hpp>

namespace block {
using namespace rocwmma;
using f16 = float16_t;
using bf16 = bfloat16_t;
using f32 = float32_t;
using f64 = float64_t;
using s8 = int8_t;
using s32 = int32_t;
constexpr int wave_words = 4096;
}  // namespace block

// Its parameters are those of form.cuh's kernels. It shows a copy of A and of B, by way of
// fragments.
#define BLOCK(m, n, k, Element, a_layout, b_layout, Result)                                       \
  extern "C" __global__ void                                                                      \
  in_##m##_##n##_##k##_##Element##_##a_layout##_##b_layout##_##Result##_##Result(                 \
      unsigned* out, unsigned* shown, const unsigned* in, int stride, int c_by_columns,           \
      int d_by_columns, int) {                                                                    \
    using namespace block;                                                                        \
    const int start = threadIdx.x / warpSize * wave_words;                                        \
    in += 3 * start;                                                                              \
    fragment<matrix_a, m, n, k, Element, a_layout##_major> a;                                     \
    fragment<matrix_b, m, n, k, Element, b_layout##_major> b;                                     \
    fragment<accumulator, m, n, k, Result> sums;                                                  \
    load_matrix_sync(a, (const Element*)in, k > 16 ? 3 * k : stride);                             \
    load_matrix_sync(b, (const Element*)(in + wave_words), k > 16 ? 3 * k : stride);              \
    load_matrix_sync(sums, (const Result*)(in + 2 * wave_words), stride, layout_t(c_by_columns)); \
    mma_sync(sums, a, b, sums);                                                                   \
    store_matrix_sync((Result*)(out + start), sums, stride, layout_t(d_by_columns));              \
    store_matrix_sync((Element*)(shown + 2 * start), a, k > 16 ? 3 * k : stride);                 \
    store_matrix_sync((Element*)(shown + 2 * start + wave_words), b, k > 16 ? 3 * k : stride);    \
  }
