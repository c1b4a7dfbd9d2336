// The primitives of AMD GPUs.
//
// A wave's lanes run in lockstep, so an operation finds the lanes of its mask there already. Where
// that is in doubt, the build adds a scheduler. It defines the three functions that take a mask.
#pragma once

// The build replaces this call with a hidden kernel argument.
extern "C" __device__ __gpu::Channel* __gpu_channel() __attribute__((const));

extern "C" __device__ __gpu::u32 __gpu_read_lane(__gpu::u64 lanes, __gpu::u32 value,
                                                 __gpu::u32 address);
extern "C" __device__ __gpu::u64 __gpu_ballot(__gpu::u64 lanes, bool predicate);
extern "C" __device__ void __gpu_wave_sync(__gpu::u64 lanes);

// Ends this thread alone. It is for PTX's `exit`: the build makes the thread return from each call.
extern "C" __device__ void __gpu_exit();

namespace __gpu {

// For those functions, whichever lanes arrive together.
constexpr u64 no_mask = 0;

#define __GPU_AXES(name, builtin)              \
  template <int Axis>                          \
  __GPU_INLINE u32 name() {                    \
    if constexpr (Axis == 0)                   \
      return __builtin_amdgcn_##builtin##_x(); \
    else if constexpr (Axis == 1)              \
      return __builtin_amdgcn_##builtin##_y(); \
    else                                       \
      return __builtin_amdgcn_##builtin##_z(); \
  }
__GPU_AXES(thread_idx, workitem_id)
__GPU_AXES(block_idx, workgroup_id)
__GPU_AXES(block_dim, workgroup_size)
#undef __GPU_AXES

// From code object version 5 on, the hidden arguments start with the three block counts.
template <int Axis>
__GPU_INLINE u32 grid_dim() {
  return ((const __attribute__((address_space(4))) u32*)__builtin_amdgcn_implicitarg_ptr())[Axis];
}

__GPU_INLINE u32 linear_thread() {
  return (thread_idx<2>() * block_dim<1>() + thread_idx<1>()) * block_dim<0>() + thread_idx<0>();
}
__GPU_INLINE u32 wave_size() { return __GPU_WAVE_SIZE__; }
__GPU_INLINE u32 lane_id() {
  const u32 low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return __GPU_WAVE_SIZE__ == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}

template <class Lanes>
__GPU_INLINE void wave_sync(Lanes lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  if constexpr (!__is_same(Lanes, Converged)) __gpu_wave_sync(lanes);
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__GPU_INLINE u32 read_lane(u64 lanes, u32 value, u32 from_lane) {
  return __gpu_read_lane(lanes, value, from_lane * 4);
}
__GPU_INLINE u32 read_lane(Converged, u32 value, u32 from_lane) {
  return read_lane(no_mask, value, from_lane);
}

#define __GPU_NATIVE_WRITE_LANE
__GPU_INLINE u32 write_lane(u32 value, u32 to_lane) {
  return __builtin_amdgcn_ds_permute(to_lane * 4, value);
}

__GPU_INLINE u64 ballot(u64 lanes, bool predicate) {
  return __gpu_ballot(lanes, predicate) & ~0ull >> (64 - __GPU_WAVE_SIZE__);
}
__GPU_INLINE u64 ballot(Converged, bool predicate) { return ballot(no_mask, predicate); }

__GPU_INLINE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__GPU_INLINE u32 barrier_count(bool predicate) {
  __shared__ u32 count;
  // Every thread clears it, since any one of them may have returned.
  __scoped_atomic_store_n(&count, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  barrier();
  if (predicate) __scoped_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  barrier();
  const u32 total = count;
  barrier();
  return total;
}

template <Scope S>
__GPU_INLINE void fence() {
  if constexpr (S == Scope::block)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else if constexpr (S == Scope::device)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

template <Atomic Op, Scope S, class T>
constexpr bool has_native_atomic =
    S != Scope::system && (Op == Atomic::increment || Op == Atomic::decrement);

template <Atomic Op, Scope S, class T>
__GPU_INLINE T native_atomic(T* address, T limit) {
  if constexpr (Op == Atomic::increment)
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "agent");
  else
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "agent");
}

#if __has_extension(clang_atomic_attributes)
// For `unsafeAtomicAdd`, whose caller promises that the address is in the device's own memory.
#define __GPU_NATIVE_UNSAFE_ADD
template <class T>
__GPU_INLINE T unsafe_add(T* address, T value) {
  [[clang::atomic(no_fine_grained_memory, no_remote_memory)]] {
    return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}
#endif

// Addresses that count within the block's shared memory.
__GPU_INLINE u32 shared_address(const void* pointer) {
  return usize((const __attribute__((address_space(3))) void*)pointer);
}
__GPU_INLINE void* shared_pointer(u32 address) {
  return (void*)(__attribute__((address_space(3))) void*)usize(address);
}
__GPU_INLINE bool is_shared(const void* pointer) {
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)pointer);
}

// The launch's packet has the size of all the block's shared memory, and leads to the kernel's
// descriptor, which starts with that of the static part.
__GPU_INLINE u32 dynamic_shared_bytes() {
  using Word = const __attribute__((address_space(4))) u32;
  Word* packet = (Word*)__builtin_amdgcn_dispatch_ptr();
  return packet[7] - *(Word*)(u64(packet[9]) << 32 | packet[8]);
}

__GPU_INLINE u64 cycles() { return __builtin_readcyclecounter(); }

// One step sleeps for 64 cycles, some 32 ns. Like NVIDIA's, the pause is at most a millisecond.
__GPU_INLINE void pause(u32 nanoseconds) {
  for (u32 slept = 0; slept < nanoseconds && slept < 1000000; slept += 32)
    __builtin_amdgcn_s_sleep(1);
}

__GPU_INLINE Channel* channel() { return __gpu_channel(); }

// This ends the whole wave.
[[noreturn]] __GPU_INLINE void exit_thread() { __builtin_amdgcn_endpgm(); }

}  // namespace __gpu
