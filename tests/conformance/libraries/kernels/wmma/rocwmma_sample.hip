// A sample of rocWMMA's blocks. The feature `wmma_sweep` has more.

#include "block.hpp"

BLOCK(16, 16, 16, f16, row, col, f32)
BLOCK(16, 16, 4, f32, col, row, f32)
