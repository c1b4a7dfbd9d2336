// Kernels that wait for their whole grid.
#include <cooperative_groups.h>

#include <cassert>

namespace cg = cooperative_groups;

// In each round, every element is made from one that another block wrote in the round before. A
// thread's shared and local memory must outlast the barriers.
__global__ void stir(unsigned* even, unsigned* odd, unsigned n, unsigned rounds) {
  extern __shared__ unsigned dynamic[];
  __shared__ unsigned of_block;
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  unsigned recent[3] = {1, 2, 3};
  dynamic[block.thread_rank()] = grid.thread_rank();
  if (block.thread_rank() == 0) of_block = grid.block_rank();
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned* from = round % 2 ? odd : even;
    unsigned* to = round % 2 ? even : odd;
    for (unsigned i = grid.thread_rank(); i < n; i += grid.size())
      to[i] = from[n - 1 - i] * 3 + from[(i + 1000) % n] + recent[round % 3];
    recent[round % 3] += 10;
    if (round % 2)
      cg::sync(grid);
    else
      grid.barrier_wait(grid.barrier_arrive());
  }
  const unsigned neighbour = (block.thread_rank() + 1) % block.size();
  const bool is_kept = of_block == grid.block_rank() &&
                       dynamic[neighbour] == grid.block_rank() * block.size() + neighbour;
  if (!is_kept || !grid.is_valid()) even[0] = odd[0] = 0;
}

__device__ __noinline__ int mirror(cg::thread_group group, int* values, int value) {
  values[group.thread_rank()] = value;
  group.sync();
  return values[group.size() - 1 - group.thread_rank()];
}

__global__ void mirror_grid(int* scratch, int* out) {
  const cg::grid_group grid = cg::this_grid();
  out[grid.thread_rank()] = mirror(grid, scratch, grid.thread_rank());
}

__global__ void mirror_block(int* out) {
  __shared__ int scratch[32];
  const int rank = cg::this_grid().thread_rank();
  out[rank] = mirror(cg::this_thread_block(), scratch, rank);
}

// Each block waits for the one after it, which only resident blocks may do.
__global__ void count_down(int* values, int* flags) {
  const unsigned block = blockIdx.x;
  if (threadIdx.x == 0) {
    int value = 1;
    if (block + 1 < gridDim.x) {
      while (atomicAdd(&flags[block + 1], 0) == 0) {
      }
      __threadfence();
      value += values[block + 1];
    }
    values[block] = value;
    __threadfence();
    atomicExch(&flags[block], 1);
  }
}

// The count never arrives if a thread is lost, so the others would go round for ever.
__global__ void fail_between(unsigned* count, const unsigned* who, bool traps) {
  const unsigned culprit = *who;
  const cg::grid_group grid = cg::this_grid();
  // A barrier that an earlier failure had left half full would open before the first block is here.
  if (grid.thread_rank() == 0) __nanosleep(100000), *count = 0;
  grid.sync();
  if (traps && grid.thread_rank() == culprit) __trap();
  assert(grid.thread_rank() != culprit);
  atomicAdd(count, 1);
  do grid.sync();
  while (*static_cast<volatile unsigned*>(count) < grid.size());
}

// Threads from `first` up to `end` return early.
__global__ void leave_early(int* out, unsigned first, unsigned end) {
  const cg::grid_group grid = cg::this_grid();
  if (grid.thread_rank() >= first && grid.thread_rank() < end) return;
  grid.sync();
  out[grid.thread_rank()] = 1;
}

__global__ void one_barrier_short(int* values) {
  const cg::grid_group grid = cg::this_grid();
  const unsigned rank = grid.thread_rank();
  values[rank] = rank;
  grid.sync();
  values[rank] = values[(rank + blockDim.x) % grid.size()] + 1;
}
