// Clusters of blocks, and their shared memory.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// A histogram for each cluster, whose bins are spread over the shared memory of its blocks.
__device__ void count(const unsigned* values, unsigned* bins) {
  __shared__ unsigned own[16];
  const cg::cluster_group cluster = cg::this_cluster();
  const cg::grid_group grid = cg::this_grid();
  if (threadIdx.x < 16) own[threadIdx.x] = 0;
  cluster.sync();
  const unsigned bin = values[grid.thread_rank()] % (16 * cluster.num_blocks());
  atomicAdd(cluster.map_shared_rank(own, bin / 16) + bin % 16, 1);
  cluster.barrier_wait(cluster.barrier_arrive());
  if (threadIdx.x < 16) bins[grid.block_rank() * 16 + threadIdx.x] = own[threadIdx.x];
}

__global__ void histogram(const unsigned* values, unsigned* bins) { count(values, bins); }

__global__ void __cluster_dims__(4) histogram_of_4(const unsigned* values, unsigned* bins) {
  count(values, bins);
}

// The last thread of each block writes 12 numbers.
__global__ void __cluster_dims__() places(unsigned* out) {
  __shared__ int probe;
  const cg::cluster_group cluster = cg::this_cluster();
  const cg::grid_group grid = cg::this_grid();
  const unsigned next = (cluster.block_rank() + 1) % cluster.num_blocks();
  const auto digits = [](dim3 value) { return value.x * 10000 + value.y * 100 + value.z; };
  const unsigned numbers[] = {digits(cluster.dim_blocks()),
                              digits(cluster.block_index()),
                              digits(cluster.dim_threads()),
                              digits(cluster.thread_index()),
                              digits(grid.dim_clusters()),
                              digits(grid.cluster_index()),
                              unsigned(grid.num_clusters()),
                              unsigned(grid.cluster_rank()),
                              cluster.num_threads(),
                              cluster.thread_rank(),
                              cluster.query_shared_rank(cluster.map_shared_rank(&probe, next)),
                              __clusterDimIsSpecified()};
  if (threadIdx.x == blockDim.x - 1)
    for (int i = 0; i < 12; ++i) out[grid.block_rank() * 12 + i] = numbers[i];
  __threadfence_cluster();
  __cluster_barrier_arrive_relaxed();
  __cluster_barrier_wait();
}

__global__ void mirror_in_clusters(unsigned* scratch, unsigned* out) {
  const cg::grid_group grid = cg::this_grid();
  if (threadIdx.x == 0) scratch[blockIdx.x] = cg::this_cluster().block_rank();
  grid.sync();
  if (threadIdx.x == 0) out[blockIdx.x] = scratch[gridDim.x - 1 - blockIdx.x];
}

__global__ void needs_no_cluster(unsigned* out) { out[blockIdx.x] = blockIdx.x; }
