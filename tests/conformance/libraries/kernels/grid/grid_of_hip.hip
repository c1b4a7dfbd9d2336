// HIP's grid group, in a kernel whose lanes also meet.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

__global__ void subtract_total(int* values, int* total) {
  const auto grid = cooperative_groups::this_grid();
  int sum = values[grid.thread_rank()];
  for (int step = warpSize / 2; step != 0; step /= 2) sum += __shfl_xor(sum, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
  grid.sync();
  values[grid.thread_rank()] -= *total;
}
