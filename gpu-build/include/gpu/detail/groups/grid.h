// The group of all a launch's threads.
#pragma once

#include "block.h"

namespace cooperative_groups {

/// A kernel that can reach `sync` is launched with all its blocks at once.
class grid_group {
 public:
  static __GPU_INLINE bool is_valid() { return true; }
  static __GPU_INLINE void sync() {
    __gpu_needs_cooperative_launch();
    __gpu::grid_barrier();
  }

  struct arrival_token {};
  static __GPU_INLINE arrival_token barrier_arrive() { return {}; }
  static __GPU_INLINE void barrier_wait(arrival_token&&) { sync(); }

  // Whoever gets the group may wait for it.
  __GPU_INLINE operator thread_group() const {
    __gpu_needs_cooperative_launch();
    return thread_group(__gpu::WholeGrid{});
  }

  static __GPU_INLINE dim3 dim_blocks() { return gridDim; }
  static __GPU_INLINE dim3 group_dim() { return gridDim; }
  static __GPU_INLINE dim3 block_index() { return blockIdx; }
  static __GPU_INLINE dim3 dim_threads() { return __gpu::in_threads(gridDim); }
  static __GPU_INLINE dim3 thread_index() { return __gpu::thread_index_from(blockIdx); }
  static __GPU_INLINE unsigned long long num_blocks() { return __gpu::count_of(gridDim); }
  static __GPU_INLINE unsigned long long block_rank() { return __gpu::rank_of(blockIdx, gridDim); }
  static __GPU_INLINE unsigned long long num_threads() { return __gpu::threads_of_grid(); }
  static __GPU_INLINE unsigned long long size() { return num_threads(); }
  static __GPU_INLINE unsigned long long thread_rank() { return __gpu::rank_in_grid(); }

#ifdef __GPU_SOURCE_CUDA__
  static __GPU_INLINE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static __GPU_INLINE dim3 cluster_index() { return __clusterIdx(); }
  static __GPU_INLINE unsigned long long num_clusters() { return __gpu::count_of(dim_clusters()); }
  static __GPU_INLINE unsigned long long cluster_rank() {
    return __gpu::rank_of(cluster_index(), dim_clusters());
  }
#endif
};

__GPU_INLINE grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
