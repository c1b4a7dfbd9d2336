// The blocks of a cluster, which can wait for each other and reach each other's shared memory.
#pragma once

#include "block.h"

namespace cooperative_groups {

class cluster_group {
 public:
  struct arrival_token {};
  static __GPU_INLINE arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  static __GPU_INLINE void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  static __GPU_INLINE void sync() { barrier_wait(barrier_arrive()); }

  /// The same shared variable in the block of this rank.
  template <class T>
  static __GPU_INLINE T* map_shared_rank(T* address, int rank) {
    return static_cast<T*>(__cluster_map_shared_rank((const void*)address, rank));
  }
  static __GPU_INLINE unsigned int query_shared_rank(const void* address) {
    return __cluster_query_shared_rank(address);
  }

  static __GPU_INLINE dim3 dim_blocks() { return __clusterDim(); }
  static __GPU_INLINE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __GPU_INLINE dim3 dim_threads() { return __gpu::in_threads(dim_blocks()); }
  static __GPU_INLINE dim3 thread_index() { return __gpu::thread_index_from(block_index()); }
  static __GPU_INLINE unsigned int num_blocks() { return __clusterSizeInBlocks(); }
  static __GPU_INLINE unsigned int block_rank() { return __clusterRelativeBlockRank(); }
  static __GPU_INLINE unsigned int num_threads() { return num_blocks() * thread_block::size(); }
  static __GPU_INLINE unsigned int size() { return num_threads(); }
  static __GPU_INLINE unsigned int thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
};

__GPU_INLINE cluster_group this_cluster() { return {}; }

}  // namespace cooperative_groups
