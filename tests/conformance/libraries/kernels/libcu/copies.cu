// Asynchronous copies. Each kernel runs as one block of 64 threads.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
using u64 = unsigned long long;
#define KERNEL(name) extern "C" __global__ void name(u64* out, const u64* in)

constexpr auto block = cuda::thread_scope_block;
constexpr int threads = 64, tiles = 11, stages = 3;

// Most kernels take the tiles of `in` through a ring in shared memory. For each tile, a thread
// multiplies its total by 3 and adds an element that another thread has copied.
#define RING __shared__ alignas(16) u64 ring[stages][threads]
#define CONSUME(tile) out[threadIdx.x] = 3 * out[threadIdx.x] + ring[(tile) % stages][63 - threadIdx.x]

KERNEL(thread_pipeline) {
  RING;
  auto pipeline = cuda::make_pipeline();
  for (int tile = 0, fetched = 0; tile < tiles; ++tile) {
    for (; fetched < min(tiles, tile + stages); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&ring[fetched % stages][threadIdx.x], in + fetched * threads + threadIdx.x,
                         sizeof(u64), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    __syncthreads();
    CONSUME(tile);
    __syncthreads();
    pipeline.consumer_release();
  }
}

KERNEL(unified_pipeline) {
  RING;
  __shared__ cuda::pipeline_shared_state<block, stages> state;
  const auto group = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(group, &state);
  for (int tile = 0, fetched = 0; tile < tiles; ++tile) {
    for (; fetched < min(tiles, tile + stages); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(group, ring[fetched % stages], in + fetched * threads,
                         cuda::aligned_size_t<16>(sizeof ring[0]), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    CONSUME(tile);
    pipeline.consumer_release();
  }
}

// Every eighth thread produces, so both roles share each warp. Its total stays 0.
KERNEL(pipeline_with_roles) {
  RING;
  __shared__ cuda::pipeline_shared_state<block, stages> state;
  const bool produces = threadIdx.x % 8 == 0;
  auto pipeline =
      cuda::make_pipeline(cg::this_thread_block(), &state,
                          produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int tile = 0; tile < tiles; ++tile) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&ring[tile % stages][threadIdx.x], in + tile * threads + threadIdx.x,
                         8 * sizeof(u64), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      CONSUME(tile);
      pipeline.consumer_release();
    }
  }
}

// Even tiles are bound to the barrier at once, and odd ones by way of a thread's pipeline.
KERNEL(copy_with_a_barrier) {
  RING;
  __shared__ cuda::barrier<block> barrier;
  const auto group = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, threads);
  group.sync();
  auto pipeline = cuda::make_pipeline();
  for (int tile = 0; tile < tiles; ++tile) {
    if (tile % 2 == 0) {
      cuda::memcpy_async(group, ring[tile % stages], in + tile * threads, sizeof ring[0], barrier);
    } else {
      cuda::memcpy_async(group, ring[tile % stages], in + tile * threads, sizeof ring[0], pipeline);
      cuda::pipeline_producer_commit(pipeline, barrier);
    }
    barrier.arrive_and_wait();
    CONSUME(tile);
  }
}

KERNEL(copy_by_a_group) {
  RING;
  const auto group = cg::this_thread_block();
  cg::memcpy_async(group, ring[0], in, sizeof ring[0]);
  for (int tile = 0; tile < tiles; ++tile) {
    const int next = tile + 1;
    cg::memcpy_async(group, ring[next % stages], size_t(threads), in + next * threads,
                     size_t(tiles - next) * threads);
    cg::wait_prior<1>(group);
    CONSUME(tile);
  }
}

// Bulk copies came with sm_90.
KERNEL(copy_in_bulk) {
  RING;
  __shared__ cuda::barrier<block> barrier;
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  for (int tile = 0; tile < tiles; ++tile) {
    const cuda::aligned_size_t<16> bytes(sizeof ring[0]);
#if __CUDA_ARCH__ >= 900 || (defined(__GPU_BUILD__) && !defined(__GPU_TARGET_NVPTX__))
    if (threadIdx.x == 0)
      cuda::device::memcpy_async_tx(ring[tile % stages], in + tile * threads, bytes, barrier);
    barrier.wait(cuda::device::barrier_arrive_tx(barrier, 1, threadIdx.x == 0 ? size_t(bytes) : 0));
#else
    if (threadIdx.x == 0)
      cuda::memcpy_async(ring[tile % stages], in + tile * threads, bytes, barrier);
    barrier.arrive_and_wait();
#endif
    CONSUME(tile);
  }
}

// Each thread copies 16 bytes, of which the last `threadIdx.x % 17` become zeros.
KERNEL(copy_in_c) {
  __shared__ alignas(16) u64 pairs[threads][2];
  const unsigned int t = threadIdx.x;
  pairs[t][0] = pairs[t][1] = ~0ull;
  __pipeline_memcpy_async(pairs[t], in + 2 * t, 16, t % 17);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[2 * t] = pairs[t][0], out[2 * t + 1] = pairs[t][1];
}

// `in` starts with the offsets of the destination and the source, and the size, all in bytes.
KERNEL(copy_of_any_bytes) {
  __shared__ alignas(16) u64 words[threads];
  const auto group = cg::this_thread_block();
  words[threadIdx.x] = 0;
  group.sync();
  auto pipeline = cuda::make_pipeline();
  cuda::memcpy_async(group, (char*)words + in[0], (const char*)in + in[1], in[2], pipeline);
  pipeline.producer_commit();
  cuda::pipeline_consumer_wait_prior<0>(pipeline);
  group.sync();
  out[threadIdx.x] = words[threadIdx.x];
}
