#include "device_only.h"

// The crate's file.
#include <max_to/max_to.cu>

int main() {
  const size_t rows = 4096, columns = 4096, n = rows * columns;
  auto x = uniform(n), most = zeros(rows);
  max_to_fwd_f32<<<n / 128, 128>>>(n, 2, columns, listed({rows, columns, columns, 1}), x, most);
  max_to_bwd_f32<<<n / 128, 128>>>(n, 2, 1, listed({rows, columns, columns, 1, 1, 0}), x, zeros(n),
                                   most, uniform(rows));
}
