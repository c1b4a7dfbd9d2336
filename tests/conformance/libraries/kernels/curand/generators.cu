// States that live in a Rust buffer, and are drawn from by later launches.
#include <curand_kernel.h>

struct Start {
  unsigned long long seed, subsequence, offset;
};

// One draw of each kind, in this order.
struct Draws {
  unsigned word;
  float uniform, normal[2], log_normal[2];
  double uniform_double, normal_double[2];
};

// Reaches its place in two parts, so that skipping from an odd place is tested too.
template <class State>
__global__ void start(State* states, const Start* starts) {
  const Start at = starts[threadIdx.x];
  State* state = &states[threadIdx.x];
  curand_init(at.seed, at.subsequence / 2, at.offset / 3, state);
  skipahead(at.offset - at.offset / 3, state);
  if constexpr (__is_same(State, curandStateMRG32k3a))
    skipahead_subsequence(at.subsequence - at.subsequence / 2, state);
  else
    skipahead_sequence(at.subsequence - at.subsequence / 2, state);
}

template <class State>
__global__ void words(State* states, unsigned* out, int count) {
  State state = states[threadIdx.x];
  for (int i = 0; i < count; i++) out[threadIdx.x * count + i] = curand(&state);
  states[threadIdx.x] = state;
}

#define INSTANCES(State)                                  \
  template __global__ void start(State*, const Start*); \
  template __global__ void words(State*, unsigned*, int);
INSTANCES(curandState)
INSTANCES(curandStatePhilox4_32_10_t)
INSTANCES(curandStateMRG32k3a)

__global__ void draws(curandState* states, Draws* out) {
  curandState* state = &states[threadIdx.x];
  Draws& d = out[threadIdx.x];
  d.word = curand(state);
  d.uniform = curand_uniform(state);
  for (float& z : d.normal) z = curand_normal(state);
  // The second of a pair must take its own parameters.
  for (int i = 0; i < 2; i++) d.log_normal[i] = curand_log_normal(state, i, 0.5f);
  d.uniform_double = curand_uniform_double(state);
  for (double& z : d.normal_double) z = curand_normal_double(state);
}

__global__ void fours(curandStatePhilox4_32_10_t* states, uint4* out) {
  out[threadIdx.x] = curand4(&states[threadIdx.x]);
}

__global__ void poisson(unsigned* out, double mean, int count) {
  curandStatePhilox4_32_10_t state;
  curand_init(7, threadIdx.x, 0, &state);
  for (int i = 0; i < count; i++) out[threadIdx.x * count + i] = curand_poisson(&state, mean);
}
