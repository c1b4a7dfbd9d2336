// Barriers, latches and semaphores. Each kernel runs as one block of 96 threads.
#include <cuda_awbarrier.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>

using u64 = unsigned long long;
#define KERNEL(name) extern "C" __global__ void name(u64* out, const u64* in)

constexpr auto block = cuda::thread_scope_block;
constexpr unsigned int threads = 96, rounds = 5;

// In each round, a thread adds the value of the one 37 places on to three times its own.
template <class Sync>
__device__ void mix(u64* out, const u64* in, Sync sync) {
  const unsigned int t = threadIdx.x;
  out[t] = in[t];
#pragma unroll 1
  for (unsigned int round = 0; round < rounds; ++round) {
    sync(false);
    const u64 next = 3 * out[t] + out[(t + 37) % threads];
    sync(true);
    out[t] = next;
  }
}

KERNEL(barrier_in_shared_memory) {
  __shared__ cuda::barrier<block> barrier;
  if (threadIdx.x == 0) init(&barrier, threads + 2);
  __syncthreads();
  mix(out, in, [&](bool is_odd) {
    auto token = barrier.arrive(threadIdx.x == 5 ? 3 : 1);
    is_odd ? barrier.wait_parity(true) : barrier.wait(cuda::std::move(token));
  });
}

__device__ cuda::barrier<cuda::thread_scope_device> everybody(threads);

KERNEL(barrier_in_global_memory) {
  mix(out, in, [](bool) { everybody.arrive_and_wait(); });
}

KERNEL(barrier_in_c) {
  __shared__ __mbarrier_t barrier;
  if (threadIdx.x == 0) __mbarrier_init(&barrier, threads);
  __syncthreads();
  mix(out, in, [&](bool) {
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
  });
}

// Inline PTX arrives for the odd threads.
KERNEL(barrier_and_ptx) {
  __shared__ cuda::barrier<block> barrier;
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  mix(out, in, [&](bool is_odd) {
#if __CUDA_ARCH__ >= 800
    if (threadIdx.x % 2)
      asm volatile("{ .reg .b64 token; mbarrier.arrive.b64 token, [%0]; }"
                   :
                   : "l"(cuda::device::barrier_native_handle(barrier))
                   : "memory");
    else
#endif
      (void)barrier.arrive();
    barrier.wait_parity(is_odd);
  });
}

// After each round, 16 threads leave. The completion function notes the sum of those still there.
KERNEL(completion_and_drop) {
  __shared__ u64 values[threads];
  __shared__ unsigned int round;
  struct Sum {
    u64* sums;
    __device__ void operator()() {
      for (unsigned int t = 0; t < threads - 16 * round; ++t) sums[round] += values[t];
      ++round;
    }
  };
  __shared__ cuda::barrier<block, Sum> barrier;
  if (threadIdx.x == 0) round = 0, init(&barrier, threads, Sum{out});
  __syncthreads();
  for (u64 value = in[threadIdx.x];; value += out[round - 1]) {
    values[threadIdx.x] = value;
    if (threadIdx.x + 16 * (round + 1) >= threads) return barrier.arrive_and_drop();
    barrier.arrive_and_wait();
  }
}

// The odd threads fill `out`, and the even ones then add their neighbours' values to their own.
KERNEL(latch) {
  using Latch = cuda::latch<block>;
  __shared__ alignas(Latch) char room[sizeof(Latch)];
  Latch& filled = reinterpret_cast<Latch&>(room);
  if (threadIdx.x == 0) new (room) Latch(threads / 2);
  __syncthreads();
  const unsigned int t = threadIdx.x;
  if (t % 2 == 0) {
    filled.wait();
    out[t] = in[t] + out[threads - 1 - t];
  } else {
    out[t] = in[t];
    filled.count_down();
  }
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);
__device__ cuda::counting_semaphore<cuda::thread_scope_device, 3> seats(3);

// `out` gets the sum, how many are seated at the end, and whether more than three ever were.
KERNEL(semaphores) {
  cuda::atomic_ref<u64, block> seated(out[1]), is_crowded(out[2]);
  seats.acquire();
  if (++seated > 3) is_crowded = 1;
  lock.acquire();
  out[0] += in[threadIdx.x];
  lock.release();
  --seated;
  seats.release();
}

__device__ cuda::counting_semaphore<cuda::thread_scope_device> empty;

// Thread 0 notes what each attempt gives, and whether the first took its time.
KERNEL(time_limits) {
  using namespace cuda::std::chrono;
  __shared__ cuda::barrier<block> barrier;
  if (threadIdx.x != 0) return;
  const auto start = system_clock::now();
  *out++ = empty.try_acquire_for(microseconds(300));
  *out++ = system_clock::now() - start >= microseconds(300);
  empty.release(2);
  *out++ = empty.try_acquire_until(system_clock::now() + hours(1));
  *out++ = empty.try_acquire();
  *out++ = empty.try_acquire();
  init(&barrier, 2);
  (void)barrier.arrive();
  *out++ = barrier.try_wait_parity_for(false, microseconds(50));
  *out++ = barrier.try_wait_for(barrier.arrive(), seconds(10));
}
