// rocWMMA's types, at their least depth and at a greater one.

#include "../wmma/block.hpp"

BLOCK(16, 16, 16, f16, col, row, f16)
BLOCK(16, 16, 64, f16, row, col, f32)
BLOCK(32, 32, 8, f16, row, col, f32)
BLOCK(32, 16, 16, f16, col, col, f32)
BLOCK(16, 16, 16, bf16, row, col, bf16)
BLOCK(16, 16, 32, bf16, col, col, f32)
BLOCK(32, 32, 4, bf16, row, row, f32)
BLOCK(16, 16, 32, s8, row, col, s32)
BLOCK(32, 32, 8, s8, col, row, s32)
BLOCK(32, 32, 2, f32, row, col, f32)
BLOCK(16, 32, 16, f32, row, row, f32)
BLOCK(16, 16, 4, f64, row, col, f64)
BLOCK(16, 16, 16, f64, col, row, f64)
