#include <cooperative_groups.h>

__global__ void center(float* values, float* total, int n) {
  const auto grid = cooperative_groups::this_grid();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) atomicAdd(total, values[i]);
  grid.sync();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) values[i] -= *total / n;
}
