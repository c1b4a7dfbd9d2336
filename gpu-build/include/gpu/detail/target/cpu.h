// The primitives of the CPU and simulator targets.
//
// The build turns each kernel into functions that run a range of a block's threads from one wait
// to the next. The `__gpu_cpu_*` calls below are what it looks for; none is left in the output.
#pragma once

#include "../abi/cpu.h"

namespace __gpu {

extern "C" {
__device__ const CpuBlock* __gpu_cpu_block() __attribute__((const));
// 0 to 2: threadIdx. 3: the linear index.
__device__ u32 __gpu_cpu_thread(u32 which) __attribute__((const));
__device__ void __gpu_cpu_wait(CpuWait why) __attribute__((convergent, nomerge));
[[noreturn]] __device__ void __gpu_cpu_exit();
#ifdef __GPU_SIM__
// These show the simulator where a value leaves a lane, and where another lane's arrives.
__device__ void __gpu_sim_marks_send(u32 value);
__device__ u32 __gpu_sim_marks_receive(u32 value, u32 lane);
#endif
}

template <int Axis>
__GPU_INLINE u32 thread_idx() {
  return __gpu_cpu_thread(Axis);
}
template <int Axis>
__GPU_INLINE u32 block_idx() {
  return __gpu_cpu_block()->block_idx[Axis];
}
template <int Axis>
__GPU_INLINE u32 block_dim() {
  return __gpu_cpu_block()->block_dim[Axis];
}
template <int Axis>
__GPU_INLINE u32 grid_dim() {
  return __gpu_cpu_block()->grid_dim[Axis];
}

__GPU_INLINE u32 linear_thread() { return __gpu_cpu_thread(3); }
__GPU_INLINE u32 wave_size() { return __gpu_cpu_block()->wave_size; }
__GPU_INLINE u32 lane_id() { return linear_thread() & (wave_size() - 1); }

__GPU_INLINE void cpu_post(u32 value) {
#ifdef __GPU_SIM__
  __gpu_sim_marks_send(value);
#endif
  __gpu_cpu_block()->outbox[linear_thread()] = value;
}
__GPU_INLINE void cpu_await(u64 lanes) {
  __gpu_cpu_block()->awaited_lanes[linear_thread()] = lanes;
}
__GPU_INLINE u64 cpu_tally() { return __gpu_cpu_block()->tally[linear_thread()]; }
__GPU_INLINE u32 cpu_inbox(u32 lane) {
  const u32 value = __gpu_cpu_block()->inbox[linear_thread() - lane_id() + lane];
#ifdef __GPU_SIM__
  return __gpu_sim_marks_receive(value, lane);
#else
  return value;
#endif
}

__GPU_INLINE void barrier() { __gpu_cpu_wait(CpuWait::barrier); }

__GPU_INLINE u32 barrier_count(bool predicate) {
  cpu_post(predicate);
  __gpu_cpu_wait(CpuWait::barrier_count);
  return u32(cpu_tally());
}

// Each wave operation comes in two forms. One waits for the lanes of a native-width mask. The
// other, tagged `Converged`, involves whichever lanes arrive together.

__GPU_INLINE void wave_sync(u64 lanes) {
  cpu_await(lanes);
  __gpu_cpu_wait(CpuWait::wave_sync);
}

__GPU_INLINE void wave_sync(Converged) { __gpu_cpu_wait(CpuWait::converged_sync); }

// `from_lane` is below the wave size.
__GPU_INLINE u32 read_lane(u64 lanes, u32 value, u32 from_lane) {
  cpu_post(value);
  cpu_await(lanes);
  __gpu_cpu_wait(CpuWait::wave_exchange);
  return cpu_inbox(from_lane);
}

__GPU_INLINE u32 read_lane(Converged, u32 value, u32 from_lane) {
  cpu_post(value);
  __gpu_cpu_wait(CpuWait::converged_exchange);
  return cpu_inbox(from_lane);
}

__GPU_INLINE u64 ballot(u64 lanes, bool predicate) {
  cpu_post(predicate);
  cpu_await(lanes);
  __gpu_cpu_wait(CpuWait::wave_ballot);
  return cpu_tally();
}

__GPU_INLINE u64 ballot(Converged, bool predicate) {
  cpu_post(predicate);
  __gpu_cpu_wait(CpuWait::converged_ballot);
  return cpu_tally();
}

#define __GPU_NATIVE_ACTIVE_LANES
__GPU_INLINE u64 active_lanes() {
  cpu_post(1);
  __gpu_cpu_wait(CpuWait::active_lanes);
  return cpu_tally();
}

// Lets the block's other threads run.
__GPU_INLINE void yield() { __gpu_cpu_wait(CpuWait::yield); }

__GPU_INLINE void pause(u32) { yield(); }
__GPU_INLINE u64 cycles() { return __builtin_readcyclecounter(); }

// Addresses that count within the block's shared memory. Its variables lie below `shared`, in less
// than this many bytes.
constexpr usize most_shared_bytes = 256 << 10;
__GPU_INLINE usize shared_origin() { return usize(__gpu_cpu_block()->shared) - most_shared_bytes; }
__GPU_INLINE u32 shared_address(const void* pointer) { return usize(pointer) - shared_origin(); }
__GPU_INLINE void* shared_pointer(u32 address) { return (void*)(shared_origin() + address); }

// Nothing else that a kernel can point to lies between the tally and the end of shared memory.
__GPU_INLINE bool is_shared(const void* pointer) {
  const CpuBlock* block = __gpu_cpu_block();
  return (usize(pointer) > usize(block->tally)) &
         (usize(pointer) <= usize(block->shared) + block->dynamic_shared_bytes);
}

// One host thread runs the whole block.
template <Scope S>
__GPU_INLINE void fence() {
  if constexpr (S == Scope::block)
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

template <Atomic Op, Scope S, class T>
constexpr bool has_native_atomic = false;

__GPU_INLINE u32 dynamic_shared_bytes() { return __gpu_cpu_block()->dynamic_shared_bytes; }

__GPU_INLINE Channel* channel() { return __gpu_cpu_block()->channel; }

[[noreturn]] __GPU_INLINE void exit_thread() { __gpu_cpu_exit(); }

}  // namespace __gpu
