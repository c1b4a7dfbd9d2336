// cuRAND's generators. Each thread adds up its draws, so that memory does not hide their cost.
#include <curand_kernel.h>

constexpr int draws = 256;

template <class State, class Draw>
__device__ void add_up(float* sums, const State* states, State* next, Draw draw) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  State state = states[i];
  float sum = 0;
  for (int n = 0; n < draws; n++) sum += draw(&state);
  sums[i] = sum;
  next[i] = state;
}

#define FROM_STATES(name, State, call)                                             \
  extern "C" __global__ void name(float* sums, const State* states, State* next) { \
    add_up(sums, states, next, [](State* state) { return call(state); });          \
  }
FROM_STATES(xorwow_uniform, curandState, curand_uniform)
FROM_STATES(xorwow_normal, curandState, curand_normal)
FROM_STATES(mrg_uniform, curandStateMRG32k3a, curand_uniform)
FROM_STATES(mrg_normal, curandStateMRG32k3a, curand_normal)

extern "C" __global__ void xorwow_start(curandState* states, unsigned long long seed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(seed, i, 0, &states[i]);
}

// Philox is cheap to start, so kernels do not store its state.
template <class Draw>
__device__ void add_up_philox(float* sums, unsigned long long seed, unsigned long long offset,
                              int calls, Draw draw) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(seed, i, offset, &state);
  float sum = 0;
  for (int n = 0; n < calls; n++) sum += draw(&state);
  sums[i] = sum;
}

__device__ float total(float4 v) { return v.x + v.y + v.z + v.w; }

#define FROM_SEED(name, calls, draw)                                                              \
  extern "C" __global__ void name(float* sums, unsigned long long seed,                           \
                                  unsigned long long offset) {                                    \
    add_up_philox(sums, seed, offset, calls, [](curandStatePhilox4_32_10_t* s) { return draw; }); \
  }
FROM_SEED(philox_uniform, draws, curand_uniform(s))
FROM_SEED(philox_uniform4, draws / 4, total(curand_uniform4(s)))
FROM_SEED(philox_normal4, draws / 4, total(curand_normal4(s)))
