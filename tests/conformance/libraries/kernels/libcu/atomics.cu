// `cuda::atomic` and `cuda::atomic_ref`. Each kernel's `out` starts as zeros.
#include <cuda/atomic>
#include <cuda/std/atomic>

using u64 = unsigned long long;
#define KERNEL(name) extern "C" __global__ void name(u64* out, const u64* in)

constexpr auto block = cuda::thread_scope_block, device = cuda::thread_scope_device;
constexpr auto relaxed = cuda::memory_order_relaxed, acquire = cuda::memory_order_acquire,
               release = cuda::memory_order_release, acq_rel = cuda::memory_order_acq_rel;

__device__ unsigned int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Eight neighbours, so that narrow ones share words.
template <class T, cuda::thread_scope Scope>
__device__ void combine(u64* out, T value) {
  using Ref = cuda::atomic_ref<T, Scope>;
  T* at = reinterpret_cast<T*>(out);
  Ref(at[0]).fetch_add(value, relaxed);
  Ref(at[1]).fetch_sub(value, acquire);
  Ref(at[2]).fetch_min(value, release);
  Ref(at[3]).fetch_max(value, acq_rel);
  Ref(at[4]) ^= value;
  Ref(at[5]).fetch_or(value & 0x55, relaxed);
  // What the exchanges give, and what they leave, add up to all the values.
  Ref(at[7]) += Ref(at[6]).exchange(value, relaxed);
}

KERNEL(integers) {
  const u64 value = in[rank()];
  combine<signed char, device>(out, value);
  combine<unsigned short, cuda::thread_scope_system>(out + 8, value);
  combine<int, device>(out + 16, value);
  combine<u64, device>(out + 24, value);
}

// The numbers are small integers, so that no sum is rounded.
KERNEL(floats) {
  const int value = int(in[rank()] % 201) - 100;
  float* singles = reinterpret_cast<float*>(out);
  cuda::atomic_ref<float, device>(singles[0]).fetch_add(value, relaxed);
  cuda::atomic_ref<float, device>(singles[1]).fetch_max(value, relaxed);
  double* doubles = reinterpret_cast<double*>(out + 1);
  cuda::std::atomic_ref<double>{doubles[0]} -= value;
  cuda::atomic_ref<double, device>(doubles[1]).fetch_min(value);
}

struct Extremes {
  short lowest;
  int highest;
};

// One block. `out` gets the extremes, the count of tickets, and then who got each ticket.
KERNEL(structs_and_pointers) {
  __shared__ cuda::atomic<Extremes, block> extremes;
  __shared__ cuda::atomic<u64*, block> cursor;
  if (threadIdx.x == 0) extremes.store({0, 0}), cursor = out + 3;
  __syncthreads();
  const short value = in[threadIdx.x];
  Extremes seen = extremes.load(relaxed);
  while (!extremes.compare_exchange_weak(
      seen, {value < seen.lowest ? value : seen.lowest, max(int(value), seen.highest)}, relaxed)) {
  }
  *cursor++ = threadIdx.x;
  __syncthreads();
  if (threadIdx.x != 0) return;
  seen = extremes;
  out[0] = seen.lowest, out[1] = seen.highest, out[2] = (cursor -= 3) - out;
}

// One thread, on variables of its own.
KERNEL(returned_values) {
  cuda::atomic<int, cuda::thread_scope_thread> count(in[0]);
  *out++ = count++;
  *out++ = --count;
  *out++ = count &= 0xff;
  *out++ = count = 7;
  int expected = 8;
  *out++ = count.compare_exchange_strong(expected, 9);
  *out++ = expected;
  *out++ = count.compare_exchange_strong(expected, 9, acq_rel, acquire);
  *out++ = count;
  cuda::std::atomic<bool> is_set(false);
  *out++ = cuda::std::atomic_exchange(&is_set, true);
  *out++ = cuda::std::atomic_load_explicit(&is_set, acquire);
  *out++ = sizeof is_set;
}

__device__ cuda::std::atomic_flag is_locked;

// Every thread takes the lock, so lanes of one warp wait for each other.
KERNEL(flag_lock) {
  while (is_locked.test_and_set(acquire)) is_locked.wait(true, relaxed);
  out[0] += in[rank()];
  is_locked.clear(release);
  is_locked.notify_one();
}

// One block. Each thread waits for the one after it.
KERNEL(relay) {
  __shared__ cuda::atomic<unsigned char, block> is_done[256];
  is_done[threadIdx.x].store(0, relaxed);
  __syncthreads();
  const unsigned int next = threadIdx.x + 1;
  if (next < blockDim.x) is_done[next].wait(0, acquire);
  out[threadIdx.x] = in[threadIdx.x] + (next < blockDim.x ? 3 * out[next] : 0);
  is_done[threadIdx.x].store(1, release);
  is_done[threadIdx.x].notify_all();
}

// `out` gets the total, the count of blocks, and then each thread's square.
KERNEL(last_block_sums) {
  __shared__ bool is_last;
  out[2 + rank()] = in[rank()] * in[rank()];
  __syncthreads();
  if (threadIdx.x == 0) {
    cuda::atomic_thread_fence(release, device);
    is_last = cuda::atomic_ref<u64, device>(out[1]).fetch_add(1, relaxed) == gridDim.x - 1;
    cuda::atomic_thread_fence(acquire, device);
  }
  __syncthreads();
  for (unsigned int i = threadIdx.x; is_last && i < gridDim.x * blockDim.x; i += blockDim.x)
    cuda::atomic_ref<u64, block>(out[0]).fetch_add(out[2 + i], relaxed);
}
