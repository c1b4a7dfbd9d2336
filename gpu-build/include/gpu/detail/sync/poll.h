// Waiting for another thread, with or without a time limit.
//
// The build sees these loops as it does a kernel's own, so other lanes and threads get their turns.
#pragma once

#ifdef __GPU_TARGET_CPU__
// The build makes this the C library's `clock_gettime`, which no kernel may name.
extern "C" __device__ int __gpu_cpu_clock(int clock, long long* seconds_and_nanoseconds);
#endif

namespace __gpu {

// The device's own time.
__GPU_INLINE i64 nanoseconds() {
#if defined(__GPU_TARGET_NVPTX__)
  i64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#elif defined(__GPU_TARGET_AMDGCN__)
  return __builtin_readsteadycounter() * 10;
#else
  i64 now[2] = {};
  __gpu_cpu_clock(CLOCK_MONOTONIC, now);
  return now[0] * 1000000000 + now[1];
#endif
}

template <class Test>
__GPU_INLINE void poll(Test is_done) {
  for (u32 tries = 0; !is_done(); ++tries) {
#if defined(__GPU_TARGET_NVPTX__)
    // A short wait spins. A long one leaves the memory system to the threads that can end it.
    if (tries >= 16) pause(tries < 256 ? 4 * tries : 1024);
#elif defined(__GPU_TARGET_AMDGCN__)
    // The lane that can end the wait may be in this wave, and sleep along.
    pause(1);
#endif
  }
}

// Tests at least once. False if the time ran out.
template <class Test>
__GPU_INLINE bool poll_for(i64 limit, Test is_done) {
  const i64 start = nanoseconds();
  bool was_done;
  poll([&]() __GPU_LAMBDA { return (was_done = is_done()) || nanoseconds() - start >= limit; });
  return was_done;
}

}  // namespace __gpu
