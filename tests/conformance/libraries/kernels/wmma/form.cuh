// One kernel for each form of WMMA's product. Its name tells the test what to give it.
#pragma once

#include <mma.h>

#include <type_traits>

namespace form {

using namespace nvcuda::wmma;

using f16 = __half;
using bf16 = __nv_bfloat16;
using f32 = float;
using f64 = double;
using s8 = signed char;
using u8 = unsigned char;
using s32 = int;
using experimental::precision::b1;
using experimental::precision::s4;
using experimental::precision::u4;
using precision::tf32;

// Each warp has this many words of every buffer, and each lane this many for a copy of a fragment.
constexpr int warp_words = 4096, lane_words = 10;

template <class Fragment>
__device__ auto* matrix_for(const Fragment&, unsigned* words) {
  return reinterpret_cast<typename Fragment::storage_element_type*>(words);
}

template <class Fragment>
__device__ void show(unsigned* words, const Fragment& own) {
  words += threadIdx.x % 32 * lane_words;
  words[0] = own.num_elements;
  words[1] = sizeof own;
  memcpy(words + 2, own.x, sizeof own.x);
}

// `variant` asks for saturation, or for AND in place of XOR.
template <class D, class A, class B, class C>
__device__ void multiply(D& d, const A& a, const B& b, const C& c, bool variant) {
  if constexpr (A::num_elements == 32)
    bmma_sync(d, a, b, c, variant ? experimental::bmmaBitOpAND : experimental::bmmaBitOpXOR);
  else if constexpr (std::is_integral_v<typename D::element_type>)
    mma_sync(d, a, b, c, variant);
  else
    mma_sync(d, a, b, c);
}

}  // namespace form

#define FORM(m, n, k, Element, a_layout, b_layout, Result, Addend)                               \
  extern "C" __global__ void                                                                     \
  in_##m##_##n##_##k##_##Element##_##a_layout##_##b_layout##_##Result##_##Addend(                \
      unsigned* out, unsigned* shown, const unsigned* in, int stride, int c_by_columns,          \
      int d_by_columns, int variant) {                                                           \
    using namespace form;                                                                        \
    const int start = threadIdx.x / 32 * warp_words;                                             \
    unsigned* inputs = const_cast<unsigned*>(in) + 3 * start;                                    \
    fragment<matrix_a, m, n, k, Element, a_layout##_major> a;                                    \
    fragment<matrix_b, m, n, k, Element, b_layout##_major> b;                                    \
    fragment<accumulator, m, n, k, Addend> c;                                                    \
    fragment<accumulator, m, n, k, Result> d;                                                    \
    load_matrix_sync(a, matrix_for(a, inputs), k > 16 ? 3 * k : stride);                         \
    load_matrix_sync(b, matrix_for(b, inputs + warp_words), k > 16 ? 3 * k : stride);            \
    load_matrix_sync(c, matrix_for(c, inputs + 2 * warp_words), stride, layout_t(c_by_columns)); \
    multiply(d, a, b, c, variant);                                                               \
    store_matrix_sync(matrix_for(d, out + start), d, stride, layout_t(d_by_columns));            \
    show(shown + start, a);                                                                      \
    show(shown + start + 32 * lane_words, b);                                                    \
    show(shown + start + 64 * lane_words, c);                                                    \
  }
