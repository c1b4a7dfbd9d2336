#include <cooperative_groups.h>
#include <cuda.h>

#include <cassert>

extern "C" __global__ void meet() { cooperative_groups::this_grid().sync(); }

extern "C" __global__ void follow() { cudaGridDependencySynchronize(); }

extern "C" __global__ void follow_and_check(int value) {
  cudaGridDependencySynchronize();
  assert(value);
}

extern "C" __global__ void mapped(const __grid_constant__ CUtensorMap map) {}
