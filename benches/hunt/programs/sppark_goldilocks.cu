#include "field_kernels.h"

// These expect the standard headers to have been included.
#include <ff/goldilocks.hpp>

KERNEL(goldilocks_horner, horner, gl64_t, gl64_t)
KERNEL(goldilocks_inverse, inverse, gl64_t, gl64_t)

int main() {
  launch(goldilocks_horner, 1 << 20, 4);
  launch(goldilocks_inverse, 1 << 20, 2);
}
