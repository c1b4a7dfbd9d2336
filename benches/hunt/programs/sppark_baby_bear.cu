#include "field_kernels.h"

// These expect the standard headers to have been included.
#include <ff/baby_bear.hpp>

KERNEL(baby_bear_inverse, inverse, bb31_t, bb31_t)
KERNEL(baby_bear_quartic_horner, horner, bb31_4_t, bb31_4_t)

int main() {
  launch(baby_bear_inverse, 1 << 22, 1);
  launch(baby_bear_quartic_horner, 1 << 19, 8);
}
