#include <cuda.h>

extern "C" __global__ void store(const __grid_constant__ CUtensorMap map) {}
