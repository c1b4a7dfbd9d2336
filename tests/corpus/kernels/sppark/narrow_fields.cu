// sppark's headers expect the standard ones to have been included.
#include "field.cuh"

#include <ff/baby_bear.hpp>
#include <ff/goldilocks.hpp>

FIELD(baby_bear, bb31_t)
FIELD(goldilocks, gl64_t)
