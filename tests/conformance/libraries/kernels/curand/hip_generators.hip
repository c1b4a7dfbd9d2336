#include <hiprand/hiprand_kernel.h>

// As portable files do.
typedef hiprandState curandState;

__global__ void first_words(unsigned* out, unsigned long long seed) {
  curandState state;
  hiprand_init(seed, threadIdx.x, 0, &state);
  out[threadIdx.x] = hiprand(&state);
}

// The first dimension's direction vectors are the powers of two.
__global__ void van_der_corput(unsigned* out) {
  hiprandDirectionVectors32_t directions;
  for (int bit = 0; bit < 32; bit++) directions[bit] = 0x80000000u >> bit;
  hiprandStateSobol32 state;
  hiprand_init(directions, 3 * threadIdx.x, &state);
  for (int i = 0; i < 3; i++) out[3 * threadIdx.x + i] = hiprand(&state);
}
