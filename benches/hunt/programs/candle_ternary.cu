#include "device_only.h"

// The crate's file.
#include <ternary.cu>

int main() {
  const size_t side = 1024, n = 16 * side * side;
  // The mask is shared by all the heads, and one operand is a scalar.
  auto layout = listed({16, side, side, 0, side, 1, side * side, side, 1, 0, 0, 0});
  auto mask = uniform<uint32_t>(side * side, 0, 2);
  where_u32_f32<<<n / 1024, 1024>>>(n, 3, layout, mask, uniform(n), uniform(1), zeros(n));
}
