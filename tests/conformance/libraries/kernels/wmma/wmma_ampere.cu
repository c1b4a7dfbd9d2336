// A sample of the forms that came with sm_80.

#include "form.cuh"

FORM(32, 8, 16, bf16, row, col, f32, f32)
FORM(16, 16, 8, tf32, col, row, f32, f32)
FORM(8, 8, 4, f64, row, row, f64, f64)
FORM(8, 8, 128, b1, row, col, s32, s32)
