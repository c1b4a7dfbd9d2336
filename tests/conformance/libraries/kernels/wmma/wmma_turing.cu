// A sample of the forms that sm_75 has. The feature `wmma_sweep` has them all.

#include "form.cuh"

FORM(16, 16, 16, f16, row, col, f32, f32)
FORM(32, 8, 16, f16, col, row, f16, f32)
FORM(8, 32, 16, f16, row, row, f16, f16)
FORM(8, 32, 16, s8, col, col, s32, s32)
FORM(8, 8, 32, s4, row, col, s32, s32)
