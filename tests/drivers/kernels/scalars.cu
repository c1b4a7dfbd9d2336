#include <cassert>

__device__ int positive(int x) {
  assert(x > 0);
  return x;
}
