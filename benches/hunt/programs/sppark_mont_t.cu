#include "field_kernels.h"

// Only a device's compiler accepts this class. The host needs just the constants beside it.
#ifdef HOST_PASS
#define __SPPARK_FF_MONT_T_CUH__
template <size_t, const uint32_t*, const uint32_t&, const uint32_t*...>
struct mont_t {};
#undef KERNEL
#define KERNEL(name, ...) \
  __global__ void name(const uint32_t*, uint32_t*) {}
#endif

#include <ff/alt_bn128.hpp>
#include <ff/bls12-381.hpp>

#ifndef HOST_PASS
#include <ec/xyzz_t.hpp>
using Point = xyzz_t<alt_bn128::fp_t>;
#endif

KERNEL(bn254_horner, horner, alt_bn128::fr_t, alt_bn128::fr_t)
KERNEL(bn254_inverse, inverse, alt_bn128::fr_t, alt_bn128::fr_t)
KERNEL(bn254_sum_points, sum_points, Point::affine_t, Point)
KERNEL(bls12_381_horner, horner, bls12_381::fp_t, bls12_381::fp_t)

int main() {
  launch(bn254_horner, 1 << 17, 16);
  launch(bn254_inverse, 1 << 17, 8);
  launch(bn254_sum_points, 1 << 17, 128);
  launch(bls12_381_horner, 1 << 17, 24);
}
