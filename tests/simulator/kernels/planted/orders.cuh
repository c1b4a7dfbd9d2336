// Atomics with orders and scopes, barriers and asynchronous copies.
#include <cooperative_groups/memcpy_async.h>

#include <cuda/atomic>
#include <cuda/pipeline>

constexpr auto relaxed = cuda::memory_order_relaxed, acquire = cuda::memory_order_acquire,
               release = cuda::memory_order_release;
using InBlock = cuda::atomic_ref<int, cuda::thread_scope_block>;
using OnDevice = cuda::atomic_ref<int, cuda::thread_scope_device>;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

KERNEL(message_with_a_relaxed_store) {
  if (global_index() == 40) {
    out[1] = 7;  // !
    InBlock(*out).store(1, BUG(relaxed, release));
  } else if (global_index() == 0) {
    InBlock(*out).wait(0, acquire);
    out[2] = out[1];  // !
  }
}

KERNEL(message_with_a_relaxed_load) {
  if (global_index() == 0) {
    out[1] = 7;  // !
    OnDevice(*out).store(1, release);
  } else if (global_index() == 130) {
    OnDevice(*out).wait(0, BUG(relaxed, acquire));
    out[2] = out[1];  // !
  }
}

KERNEL(message_with_a_fence_for_one_block) {
  if (global_index() == 0) {
    out[1] = 7;  // !
    __threadfence();
    OnDevice(*out).store(1, relaxed);
    OnDevice(out[3]).store(1, release);
  } else if (global_index() == 130) {
    OnDevice(*out).wait(0, relaxed);
    cuda::atomic_thread_fence(acquire, BUG(cuda::thread_scope_block, cuda::thread_scope_device));
    out[2] = out[1];  // !
  }
}

KERNEL(message_written_after_its_release) {
  if (global_index() == 0) {
    BUG(OnDevice(*out).store(1, release), );
    out[1] = 7;  // !
    BUG(, OnDevice(*out).store(1, release));
  } else if (global_index() == 130) {
    OnDevice(*out).wait(0, acquire);
    out[2] = out[1];  // !
  }
}

KERNEL(wait_at_another_threads_flag) {
  const int i = global_index();
  if (i < 3) {
    out[10 + i] = in[i];  // !
    InBlock(out[i]).store(1, release);
  } else if (i == 40) {
    InBlock(out[BUG(2, 1)]).wait(0, acquire);
    out[20] = out[11];  // !
  }
}

KERNEL(wait_at_another_blocks_flag) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x < 3) {
    out[10 + blockIdx.x] = in[blockIdx.x];  // !
    OnDevice(out[blockIdx.x]).store(1, release);
  } else {
    OnDevice(out[BUG(2, 1)]).wait(0, acquire);
    out[20] = out[11];  // !
  }
}

KERNEL(lock_with_a_relaxed_exchange) {
  while (OnDevice(*out).exchange(1, BUG(relaxed, acquire))) {
  }
  out[1] += 1;  // !
  OnDevice(*out).store(0, release);
}

KERNEL(lock_for_one_block) {
  const BUG(InBlock, OnDevice) lock(*out);
  while (lock.exchange(1, acquire)) {  // !
  }
  out[1] += 1;
  lock.store(0, release);  // !
}

KERNEL(count_for_one_block) {
  BUG(InBlock, OnDevice)(out[0]).fetch_add(1, relaxed);  // !
}

KERNEL(round_with_one_barrier) {
  __shared__ Barrier barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  for (int round = 0, value = 1; round < 3; ++round) {
    tile[threadIdx.x] = value;  // !
    barrier.arrive_and_wait();
    value += tile[(threadIdx.x + 5) % 64];  // !
    BUG(, barrier.arrive_and_wait());
  }
}

KERNEL(read_between_arrival_and_wait) {
  __shared__ Barrier barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  tile[threadIdx.x] = 1;  // !
  auto token = barrier.arrive();
  BUG(, barrier.wait(cuda::std::move(token)));
  if (global_index() == 9) out[0] = tile[3];  // !
}

KERNEL(copy_read_one_stage_early) {
  __shared__ int tile[2][64];
  auto pipeline = cuda::make_pipeline();
  for (int stage = 0; stage < 2; ++stage) {
    cuda::memcpy_async(&tile[stage][threadIdx.x], in + 64 * stage, sizeof(int), pipeline);  // !
    pipeline.producer_commit();
  }
  pipeline.consumer_wait();
  atomicAdd(out, tile[BUG(1, 0)][threadIdx.x]);  // !
}

KERNEL(copy_awaited_at_the_wrong_barrier) {
  __shared__ Barrier barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  if (threadIdx.x == 0) cuda::memcpy_async(tile, in, sizeof tile, barrier);  // !
  BUG(__syncthreads(), barrier.arrive_and_wait());
  atomicAdd(out, tile[threadIdx.x]);  // !
}

KERNEL(copy_by_a_group_without_a_wait) {
  __shared__ int tile[64];
  const auto block = cooperative_groups::this_thread_block();
  cooperative_groups::memcpy_async(block, tile, in, cuda::aligned_size_t<4>(sizeof tile));  // !
  BUG(block.sync(), cooperative_groups::wait(block));
  atomicAdd(out, tile[63 - threadIdx.x]);  // !
}

KERNEL(stage_released_before_its_use) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  __shared__ int item;
  auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state, 1);
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x == 0) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&item, in + round, sizeof item, pipeline);  // !
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      BUG(pipeline.consumer_release(), );
      atomicAdd(out, item);  // !
      BUG(, pipeline.consumer_release());
    }
  }
}
