// libcu++'s types as parameters, which Rust fills with plain buffers.
#include <cuda/atomic>
#include <cuda/semaphore>
#include <cuda/std/span>

__global__ void count_and_sum(cuda::std::span<const int> values,
                              cuda::atomic<unsigned int, cuda::thread_scope_device>* counts,
                              cuda::binary_semaphore<cuda::thread_scope_device>* lock, long* sum) {
  const unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= values.size()) return;
  counts[values[i]].fetch_add(1, cuda::memory_order_relaxed);
  lock->acquire();
  *sum += values[i];
  lock->release();
}
