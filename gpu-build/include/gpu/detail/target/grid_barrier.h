// The barrier of a whole grid. It is not in the prelude, since few files need it.
#pragma once

// The runtime launches a kernel that reaches a call with all its blocks at once.
extern "C" __device__ void __gpu_needs_cooperative_launch();

#ifdef __GPU_TARGET_CPU__

namespace __gpu {
__GPU_INLINE void grid_barrier() { __gpu_cpu_wait(CpuWait::grid_barrier); }
}  // namespace __gpu

#else

#include "../sync/ordered.h"

// The build replaces these. In a kernel that cannot fail, they give false and do nothing.
extern "C" __device__ bool __gpu_has_failed();
extern "C" __device__ void __gpu_end_if_failed();

namespace __gpu {

// Both drivers give a cooperative launch one word for its barrier. Its low 31 bits are zero at the
// start, and must be so at the end, since a later launch may get the same word.
__GPU_INLINE u32* grid_word() {
#ifdef __GPU_TARGET_NVPTX__
  u32 high, low;
  asm("mov.u32 %0, %%envreg1;" : "=r"(high));
  asm("mov.u32 %0, %%envreg2;" : "=r"(low));
  return (u32*)(__attribute__((address_space(1))) u32*)(u64(high) << 32 | low) + 1;
#else
  // The hidden argument `multigrid_sync_arg` points to a record, which has the word at byte 32.
  const auto* hidden =
      (const __attribute__((address_space(4))) u64*)__builtin_amdgcn_implicitarg_ptr();
  return (u32*)(__attribute__((address_space(1))) u32*)hidden[11] + 8;
#endif
}

// For one thread of each block. The blocks' shares add up to the word's top bit, which so flips
// with the last arrival. False if the launch has failed, and the block has taken its share back.
__GPU_INLINE bool meet_other_blocks() {
  constexpr u32 top = 1u << 31;
  const u32 others = grid_dim<0>() * grid_dim<1>() * grid_dim<2>() - 1;
  const bool is_first = (block_idx<0>() | block_idx<1>() | block_idx<2>()) == 0;
  const u32 share = is_first ? top - others : 1;
  u32* const word = grid_word();
  const u32 before = ordered::fetch<Atomic::add, Scope::device>(word, share, __ATOMIC_ACQ_REL);
  u32 seen = before + share;
  // Polls hold up the arrivals at the same word, so they are kept few.
#pragma nounroll
  for (u8 trips = 1; !((seen ^ before) & top); ++trips) {
    if (trips == 0 && __gpu_has_failed() &&
        compare_exchange<Scope::device>(word, seen, seen - share) == seen)
      return false;
    pause(20);
    seen = ordered::load<Scope::device>(word, __ATOMIC_ACQUIRE);
  }
  return true;
}

__GPU_INLINE void grid_barrier() {
  barrier();
  [[maybe_unused]] const bool has_met = linear_thread() == 0 && meet_other_blocks();
#ifdef __GPU_TARGET_NVPTX__
  if (barrier_count(has_met) != 0) return;
#else
  barrier();
#endif
  __gpu_end_if_failed();
}

}  // namespace __gpu

#endif
