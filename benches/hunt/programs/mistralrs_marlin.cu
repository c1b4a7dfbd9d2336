#include <marlin_kernel.cuh>

#include "inputs.h"

// The tile is counted in blocks of 16, and each 128 weights of a column share a scale.
template <class T, int ROWS, int COLUMNS, int DEPTH, ScalarTypeID WEIGHT, bool HAS_ZEROS>
void product(int rows) {
  const int columns = 14336, depth = 4096, groups = depth / 128, shared = 160 << 10;
  auto a = uniform<T>(rows * depth), c = zeros<T>(rows * columns);
  auto scales = uniform<T>(groups * columns, 0.005, 0.01);
  auto weights = random_words(depth * columns / 8), points = random_words(groups * columns / 8);
  allow_shared(Marlin<T, 256, ROWS, COLUMNS, DEPTH, 4, 8, WEIGHT, false, HAS_ZEROS, 4>, shared);
  Marlin<T, 256, ROWS, COLUMNS, DEPTH, 4, 8, WEIGHT, false, HAS_ZEROS, 4><<<128, 256, shared>>>(
      (int4*)a.data, (int4*)weights.data, (int4*)c.data, (int4*)scales.data, (int4*)points.data,
      nullptr, rows, columns, depth, groups, zeros<int>(columns));
}

int main() {
  product<half, 1, 8, 8, ScalarTypeID::kU4B8, false>(16);
  product<half, 4, 16, 4, ScalarTypeID::kU4B8, false>(64);
  product<bf16, 2, 16, 4, ScalarTypeID::kU4, true>(32);
}
