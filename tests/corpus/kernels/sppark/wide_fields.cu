// sppark's headers expect the standard ones to have been included.
#include "field.cuh"

#include <ff/alt_bn128.hpp>
#include <ff/bls12-381.hpp>

FIELD(bn254, alt_bn128::fr_t)
FIELD(bls12_381, bls12_381::fp_t)
