#include "device_only.h"

// The crate's file.
#include <roll/roll.cu>

int main() {
  const size_t rows = 512, columns = 2048, n = 16 * rows * columns;
  auto sizes = listed({16, rows, columns}), strides = listed({rows * columns, columns, 1});
  roll_fwd_f32<<<n / 128, 128>>>(RollOp{1, 7}, 3, n, sizes, strides, strides, uniform(n), zeros(n));
}
