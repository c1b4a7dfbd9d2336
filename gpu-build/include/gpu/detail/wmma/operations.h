// WMMA's loads, stores and products: an overload for each form of the `wmma` instructions.
//
// The text of an `asm` statement must be a literal, so macros write them from the table at the end.
#pragma once

#include "fragment.h"

namespace __gpu::fragments {

template <class Fragment>
__GPU_INLINE auto* registers(const Fragment& whole) {
  using Register = __type_pack_element<sizeof(whole.x[0]) == 8, u32, u64>;
  return reinterpret_cast<Register*>(const_cast<Fragment&>(whole).x);
}

}  // namespace __gpu::fragments

// `each(..., index)` for each register of a fragment, and the registers' constraint. The name ends
// in their number, and then in `l` if they have 64 bits.
#define __GPU_WMMA_1(each, between, ...) each(__VA_ARGS__, "r", 0)
#define __GPU_WMMA_2(each, between, ...) \
  __GPU_WMMA_1(each, between, __VA_ARGS__) between() each(__VA_ARGS__, "r", 1)
#define __GPU_WMMA_4(each, between, ...)   \
  __GPU_WMMA_2(each, between, __VA_ARGS__) \
  between() each(__VA_ARGS__, "r", 2) between() each(__VA_ARGS__, "r", 3)
#define __GPU_WMMA_8(each, between, ...)                                            \
  __GPU_WMMA_4(each, between, __VA_ARGS__)                                          \
  between() each(__VA_ARGS__, "r", 4) between() each(__VA_ARGS__, "r", 5) between() \
      each(__VA_ARGS__, "r", 6) between() each(__VA_ARGS__, "r", 7)
#define __GPU_WMMA_1l(each, between, ...) each(__VA_ARGS__, "l", 0)
#define __GPU_WMMA_2l(each, between, ...) \
  __GPU_WMMA_1l(each, between, __VA_ARGS__) between() each(__VA_ARGS__, "l", 1)

// A fragment in the text of a statement, and among its operands. `access` is "=" for a result.
#define __GPU_WMMA_NAME(whole, constraint, index) "%[" #whole #index "]"
#define __GPU_WMMA_OPERAND(access, whole, constraint, index) \
  [whole##index] access constraint(__gpu::fragments::registers(whole)[index])
#define __GPU_WMMA_QUOTED_COMMA() ", "
#define __GPU_WMMA_COMMA() ,
#define __GPU_WMMA_TEXT(count, whole) \
  "{" __GPU_WMMA_##count(__GPU_WMMA_NAME, __GPU_WMMA_QUOTED_COMMA, whole) "}"
#define __GPU_WMMA_OPERANDS(count, access, whole) \
  __GPU_WMMA_##count(__GPU_WMMA_OPERAND, __GPU_WMMA_COMMA, access, whole)

#define __GPU_WMMA_SHAPE(m, n, k) ".m" #m "n" #n "k" #k

// The build names the address space where it can tell it.
#define __GPU_WMMA_ACCESS(operation, layout, m, n, k, type) \
  "wmma." operation ".sync.aligned." #layout __GPU_WMMA_SHAPE(m, n, k) "." type
#define __GPU_WMMA_LOAD(mnemonic, count)                                           \
  asm volatile(mnemonic " " __GPU_WMMA_TEXT(count, __d) ", [%[__p]], %[__stride];" \
               : __GPU_WMMA_OPERANDS(count, "=", __d)                              \
               : [__p] "l"(__p), [__stride] "r"(__stride)                          \
               : "memory")
#define __GPU_WMMA_STORE(mnemonic, count)                                                      \
  asm volatile(mnemonic " [%[__p]], " __GPU_WMMA_TEXT(count, __d) ", %[__stride];"             \
               :                                                                               \
               : [__p] "l"(__p), __GPU_WMMA_OPERANDS(count, "", __d), [__stride] "r"(__stride) \
               : "memory")
#define __GPU_WMMA_SOURCES(a, b, c) \
  __GPU_WMMA_TEXT(a, __a) ", " __GPU_WMMA_TEXT(b, __b) ", " __GPU_WMMA_TEXT(c, __c)
#define __GPU_WMMA_MMA(mnemonic, d, a, b, c)                                             \
  asm volatile(mnemonic " " __GPU_WMMA_TEXT(d, __d) ", " __GPU_WMMA_SOURCES(a, b, c) ";" \
               : __GPU_WMMA_OPERANDS(d, "=", __d)                                        \
               : __GPU_WMMA_OPERANDS(a, "", __a), __GPU_WMMA_OPERANDS(b, "", __b),       \
                 __GPU_WMMA_OPERANDS(c, "", __c))

#define __GPU_WMMA_INPUT(which, layout, m, n, k, Element, Memory, type, count)            \
  __GPU_INLINE void load_matrix_sync(                                                     \
      fragment<matrix_##which, m, n, k, Element, layout##_major>& __d, const Memory* __p, \
      unsigned __stride) {                                                                \
    __GPU_WMMA_LOAD(__GPU_WMMA_ACCESS("load." #which, layout, m, n, k, type), count);     \
  }
#define __GPU_WMMA_INPUTS(m, n, k, Element, Memory, type, a_count, b_count) \
  __GPU_WMMA_INPUT(a, row, m, n, k, Element, Memory, type, a_count)         \
  __GPU_WMMA_INPUT(a, col, m, n, k, Element, Memory, type, a_count)         \
  __GPU_WMMA_INPUT(b, row, m, n, k, Element, Memory, type, b_count)         \
  __GPU_WMMA_INPUT(b, col, m, n, k, Element, Memory, type, b_count)

#define __GPU_WMMA_ACCUMULATOR(m, n, k, Element, type, count)                                    \
  __GPU_INLINE void load_matrix_sync(fragment<accumulator, m, n, k, Element>& __d,               \
                                     const Element* __p, unsigned __stride, layout_t __layout) { \
    if (__layout == mem_row_major)                                                               \
      __GPU_WMMA_LOAD(__GPU_WMMA_ACCESS("load.c", row, m, n, k, type), count);                   \
    else                                                                                         \
      __GPU_WMMA_LOAD(__GPU_WMMA_ACCESS("load.c", col, m, n, k, type), count);                   \
  }                                                                                              \
  __GPU_INLINE void store_matrix_sync(Element* __p,                                              \
                                      const fragment<accumulator, m, n, k, Element>& __d,        \
                                      unsigned __stride, layout_t __layout) {                    \
    if (__layout == mem_row_major)                                                               \
      __GPU_WMMA_STORE(__GPU_WMMA_ACCESS("store.d", row, m, n, k, type), count);                 \
    else                                                                                         \
      __GPU_WMMA_STORE(__GPU_WMMA_ACCESS("store.d", col, m, n, k, type), count);                 \
  }

#define __GPU_WMMA_PARAMETERS(a_layout, b_layout, m, n, k, Result, Element, Addend) \
  fragment<accumulator, m, n, k, Result>&__d,                                       \
      const fragment<matrix_a, m, n, k, Element, a_layout##_major>&__a,             \
      const fragment<matrix_b, m, n, k, Element, b_layout##_major>&__b,             \
      const fragment<accumulator, m, n, k, Addend>&__c
#define __GPU_WMMA_MNEMONIC(operation, a_layout, b_layout, m, n, k) \
  "wmma." operation ".sync.aligned." #a_layout "." #b_layout __GPU_WMMA_SHAPE(m, n, k) "."

#define __GPU_WMMA_REALS(a_layout, b_layout, m, n, k, Result, Element, Addend, types, ...)      \
  __GPU_INLINE void mma_sync(                                                                   \
      __GPU_WMMA_PARAMETERS(a_layout, b_layout, m, n, k, Result, Element, Addend)) {            \
    __GPU_WMMA_MMA(__GPU_WMMA_MNEMONIC("mma", a_layout, b_layout, m, n, k) types, __VA_ARGS__); \
  }
#define __GPU_WMMA_INTEGERS(a_layout, b_layout, m, n, k, Element, types, ...)                     \
  __GPU_INLINE void mma_sync(                                                                     \
      __GPU_WMMA_PARAMETERS(a_layout, b_layout, m, n, k, int, Element, int),                      \
      bool __saturates = false) {                                                                 \
    if (__saturates)                                                                              \
      __GPU_WMMA_MMA(__GPU_WMMA_MNEMONIC("mma", a_layout, b_layout, m, n, k) types ".satfinite",  \
                     __VA_ARGS__);                                                                \
    else                                                                                          \
      __GPU_WMMA_MMA(__GPU_WMMA_MNEMONIC("mma", a_layout, b_layout, m, n, k) types, __VA_ARGS__); \
  }
#define __GPU_WMMA_IN_ALL_LAYOUTS(define, ...)                                              \
  define(row, row, __VA_ARGS__) define(row, col, __VA_ARGS__) define(col, row, __VA_ARGS__) \
      define(col, col, __VA_ARGS__)

// A shape of depth 16, with the registers of its two operands of bf16, and then of bytes.
#define __GPU_WMMA_USUAL(m, n, a_brain, b_brain, a_bytes, b_bytes)                                 \
  __GPU_WMMA_INPUTS(m, n, 16, __half, __half, "f16", 8, 8)                                         \
  __GPU_WMMA_INPUTS(m, n, 16, __nv_bfloat16, __nv_bfloat16, "bf16", a_brain, b_brain)              \
  __GPU_WMMA_INPUTS(m, n, 16, signed char, signed char, "s8", a_bytes, b_bytes)                    \
  __GPU_WMMA_INPUTS(m, n, 16, unsigned char, unsigned char, "u8", a_bytes, b_bytes)                \
  __GPU_WMMA_ACCUMULATOR(m, n, 16, __half, "f16", 4)                                               \
  __GPU_WMMA_ACCUMULATOR(m, n, 16, float, "f32", 8)                                                \
  __GPU_WMMA_ACCUMULATOR(m, n, 16, int, "s32", 8)                                                  \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, m, n, 16, __half, __half, __half, "f16.f16", 4, 8,   \
                            8, 4)                                                                  \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, m, n, 16, __half, __half, float, "f16.f32", 4, 8, 8, \
                            8)                                                                     \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, m, n, 16, float, __half, __half, "f32.f16", 8, 8, 8, \
                            4)                                                                     \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, m, n, 16, float, __half, float, "f32.f32", 8, 8, 8,  \
                            8)                                                                     \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, m, n, 16, float, __nv_bfloat16, float,               \
                            "f32.bf16.bf16.f32", 8, a_brain, b_brain, 8)                           \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_INTEGERS, m, n, 16, signed char, "s32.s8.s8.s32", 8,        \
                            a_bytes, b_bytes, 8)                                                   \
  __GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_INTEGERS, m, n, 16, unsigned char, "s32.u8.u8.s32", 8,      \
                            a_bytes, b_bytes, 8)

// Elements of less than a byte lie along the depth, and a lane has one register of each operand.
#define __GPU_WMMA_PACKED(k, type)                                                 \
  __GPU_WMMA_INPUT(a, row, 8, 8, k, experimental::precision::type, void, #type, 1) \
  __GPU_WMMA_INPUT(b, col, 8, 8, k, experimental::precision::type, void, #type, 1)

namespace nvcuda::wmma {

__GPU_WMMA_USUAL(16, 16, 4, 4, 2, 2)
__GPU_WMMA_USUAL(32, 8, 8, 2, 4, 1)
__GPU_WMMA_USUAL(8, 32, 2, 8, 1, 4)

__GPU_WMMA_INPUTS(16, 16, 8, precision::tf32, float, "tf32", 4, 4)
__GPU_WMMA_ACCUMULATOR(16, 16, 8, float, "f32", 8)
__GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, 16, 16, 8, float, precision::tf32, float,
                          "f32.tf32.tf32.f32", 8, 4, 4, 8)

__GPU_WMMA_INPUTS(8, 8, 4, double, double, "f64", 1l, 1l)
__GPU_WMMA_ACCUMULATOR(8, 8, 4, double, "f64", 2l)
__GPU_WMMA_IN_ALL_LAYOUTS(__GPU_WMMA_REALS, 8, 8, 4, double, double, double, "f64.f64.f64.f64", 2l,
                          1l, 1l, 2l)

__GPU_WMMA_PACKED(32, s4)
__GPU_WMMA_PACKED(32, u4)
__GPU_WMMA_ACCUMULATOR(8, 8, 32, int, "s32", 2)
__GPU_WMMA_INTEGERS(row, col, 8, 8, 32, experimental::precision::s4, "s32.s4.s4.s32", 2, 1, 1, 2)
__GPU_WMMA_INTEGERS(row, col, 8, 8, 32, experimental::precision::u4, "s32.u4.u4.s32", 2, 1, 1, 2)

__GPU_WMMA_PACKED(128, b1)
__GPU_WMMA_ACCUMULATOR(8, 8, 128, int, "s32", 2)
__GPU_INLINE void bmma_sync(__GPU_WMMA_PARAMETERS(row, col, 8, 8, 128, int,
                                                  experimental::precision::b1, int),
                            experimental::bmmaBitOp __operation = experimental::bmmaBitOpXOR,
                            experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  if (__operation == experimental::bmmaBitOpAND)
    __GPU_WMMA_MMA(__GPU_WMMA_MNEMONIC("mma.and.popc", row, col, 8, 8, 128) "s32.b1.b1.s32", 2, 1,
                   1, 2);
  else
    __GPU_WMMA_MMA(__GPU_WMMA_MNEMONIC("mma.xor.popc", row, col, 8, 8, 128) "s32.b1.b1.s32", 2, 1,
                   1, 2);
}

// Rounds to the nearest tf32. A product cuts off the low bits of any other float.
__GPU_INLINE float __float_to_tf32(float __x) {
  unsigned __bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(__bits) : "f"(__x));
  return __gpu::bit_cast<float>(__bits);
}

}  // namespace nvcuda::wmma
