// The group of any kind, and the block.
#pragma once

#include "../collective.h"
#include "../target/grid_barrier.h"

namespace __gpu {
// What counts the threads of a group whose kind is not known.
#ifdef __GPU_SOURCE_HIP__
using GroupSize = u32;
#else
using GroupSize = u64;
#endif

struct WholeGrid {};

__GPU_INLINE u32 threads_of_block() { return blockDim.x * blockDim.y * blockDim.z; }
__GPU_INLINE u64 count_of(dim3 sizes) { return u64(sizes.x) * sizes.y * sizes.z; }
__GPU_INLINE u64 rank_of(dim3 index, dim3 sizes) {
  return (u64(index.z) * sizes.y + index.y) * sizes.x + index.x;
}

// A group of blocks counted in threads.
__GPU_INLINE dim3 in_threads(dim3 blocks) {
  return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
}
__GPU_INLINE dim3 thread_index_from(dim3 block) {
  const dim3 first = in_threads(block);
  return {first.x + threadIdx.x, first.y + threadIdx.y, first.z + threadIdx.z};
}

__GPU_INLINE u64 threads_of_grid() { return count_of(gridDim) * threads_of_block(); }
__GPU_INLINE u64 rank_in_grid() {
  return rank_of(blockIdx, gridDim) * threads_of_block() + linear_thread();
}
}  // namespace __gpu

namespace cooperative_groups {

/// The grid, the block, or some lanes of one warp.
class thread_group {
 public:
  __GPU_INLINE void sync() const {
    if (is_grid_) return __gpu::grid_barrier();
    lanes_ ? __gpu::wave_sync(lanes_) : __gpu::barrier();
  }
  __GPU_INLINE __gpu::GroupSize thread_rank() const {
    if (is_grid_) return __gpu::rank_in_grid();
    return lanes_ ? __builtin_popcountll(__gpu::lanes_below(lanes_)) : __gpu::linear_thread();
  }
  __GPU_INLINE __gpu::GroupSize num_threads() const {
    if (is_grid_) return __gpu::threads_of_grid();
    return lanes_ ? __builtin_popcountll(lanes_) : __gpu::threads_of_block();
  }
  __GPU_INLINE __gpu::GroupSize size() const { return num_threads(); }
#ifdef __GPU_SOURCE_HIP__
  static __GPU_INLINE bool is_valid() { return true; }
#endif

  // The group's lanes in the wave, or 0 for the block.
  __GPU_INLINE explicit thread_group(__gpu::u64 lanes) : lanes_(lanes) {}
  __GPU_INLINE explicit thread_group(__gpu::WholeGrid) : lanes_(0), is_grid_(true) {}
  __GPU_INLINE __gpu::u64 __lanes() const { return lanes_; }

 private:
  __gpu::u64 lanes_;
  bool is_grid_ = false;
};

class thread_block : public thread_group {
 public:
  __GPU_INLINE thread_block() : thread_group(0) {}

  static __GPU_INLINE void sync() { __gpu::barrier(); }
  static __GPU_INLINE unsigned int thread_rank() { return __gpu::linear_thread(); }
  static __GPU_INLINE unsigned int num_threads() { return __gpu::threads_of_block(); }
  static __GPU_INLINE unsigned int size() { return num_threads(); }
  static __GPU_INLINE dim3 group_index() { return blockIdx; }
  static __GPU_INLINE dim3 thread_index() { return threadIdx; }
  static __GPU_INLINE dim3 dim_threads() { return blockDim; }
  static __GPU_INLINE dim3 group_dim() { return blockDim; }

  struct arrival_token {};
  static __GPU_INLINE arrival_token barrier_arrive() { return {}; }
  static __GPU_INLINE void barrier_wait(arrival_token&&) { sync(); }
};

// CUDA needs this for wide tiles on older GPUs. Ours have shared memory of their own.
template <unsigned int MaxBlockSize = 1024>
struct block_tile_memory {};

__GPU_INLINE thread_block this_thread_block() { return {}; }
template <unsigned int MaxBlockSize>
__GPU_INLINE thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}

}  // namespace cooperative_groups
