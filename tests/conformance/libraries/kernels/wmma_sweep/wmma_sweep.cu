// Every form of WMMA's product.

#include "../wmma/form.cuh"

#define LAYOUTS(m, n, k, Element, Result, Addend)  \
  FORM(m, n, k, Element, row, row, Result, Addend) \
  FORM(m, n, k, Element, row, col, Result, Addend) \
  FORM(m, n, k, Element, col, row, Result, Addend) \
  FORM(m, n, k, Element, col, col, Result, Addend)
#define SHAPES(Element, Result, Addend)        \
  LAYOUTS(16, 16, 16, Element, Result, Addend) \
  LAYOUTS(32, 8, 16, Element, Result, Addend)  \
  LAYOUTS(8, 32, 16, Element, Result, Addend)

SHAPES(f16, f16, f16)
SHAPES(f16, f16, f32)
SHAPES(f16, f32, f16)
SHAPES(f16, f32, f32)
SHAPES(bf16, f32, f32)
SHAPES(s8, s32, s32)
SHAPES(u8, s32, s32)
LAYOUTS(16, 16, 8, tf32, f32, f32)
LAYOUTS(8, 8, 4, f64, f64, f64)
FORM(8, 8, 32, s4, row, col, s32, s32)
FORM(8, 8, 32, u4, row, col, s32, s32)
FORM(8, 8, 128, b1, row, col, s32, s32)
