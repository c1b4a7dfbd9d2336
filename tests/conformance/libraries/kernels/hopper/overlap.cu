// Programmatic dependent launches.

// Lets the next launch start at once, and is slow to write, so that one which did not wait would
// show.
__global__ void step(const unsigned* from, unsigned* to, unsigned n) {
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = from[n - 1 - i];
  __nanosleep(20000);
  to[i] = value * 3 + 1;
}

__global__ void step_without_waiting(const unsigned* from, unsigned* to, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[n - 1 - i] * 3 + 1;
}

// `flags[1]` tells whether the next launch started while this one ran.
__global__ void look_for_successor(volatile unsigned* flags) {
  cudaTriggerProgrammaticLaunchCompletion();
  for (int look = 0; look < 200 && flags[0] == 0; ++look) __nanosleep(500000);
  flags[1] = flags[0];
}

__global__ void announce(volatile unsigned* flags) {
  flags[0] = 1;
  cudaGridDependencySynchronize();
}
