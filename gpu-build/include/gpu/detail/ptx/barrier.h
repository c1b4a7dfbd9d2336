// A block's numbered barriers, and `mbarrier`s in shared memory.
#pragma once

#include "../sync/marks.h"
#include "../sync/phase.h"
#include "copy.h"

namespace __gpu::ptx {

// For each barrier: how often it has opened, in the upper half, and how many threads have come
// since.
__GPU_INLINE u32* barrier_states() {
  __shared__ u32 states[16];
  return states;
}

// The build moves the calls of such a function to the start of the kernels that reach one.
extern "C" __device__ __attribute__((always_inline, nodebug)) void __gpu_ptx_at_start_barriers() {
  for (u32 i = linear_thread(); i < 16; i += block_dim<0>() * block_dim<1>() * block_dim<2>())
    barrier_states()[i] = 0;
  barrier();
}

// A barrier for `count` threads. A warp counts as 32, however many of its lanes are left.
__GPU_PTX() void arrive(u32 number, u32 count) {
  __gpu_ptx_at_start_barriers();
  u32* state = barrier_states() + number % 16;
  __syncwarp();
  if (__builtin_ctz(__ballot_sync(whole_warp, true)) == warp_lane()) {
    fence<Scope::block>();
    const u32 before = atomic_update<Scope::block>(state, [=](u32 old) __GPU_LAMBDA {
      return u16(old + 32) >= count ? (old | 0xffff) + 1 : old + 32;
    });
    if constexpr (!F::has("arrive")) {
      while (atomic_load<Scope::block>(state) >> 16 == before >> 16) pause(0);
      fence<Scope::block>();
    }
  }
  __syncwarp();
}

// With no count, all the block's threads take part, so the number makes no difference.
__GPU_PTX() void op_bar(u32 number_or_mask) {
  if constexpr (F::has("warp"))
    __syncwarp(number_or_mask);
  else
    barrier();
}
__GPU_PTX() void op_bar(u32 number, u32 count) { arrive<F>(number, count); }
__GPU_PTX() TypeOf<F> op_bar(u32, pred vote) {
  if constexpr (F::has("and")) return barrier_count(!vote) == 0;
  return barrier_count(vote);
}
__GPU_PTX(class... Operands) auto op_barrier(Operands... operands) {
  return op_bar<F>(operands...);
}

// Changes the counts, and gives the state from before.
__GPU_INLINE u64 count_on(void* barrier, u32 arrivals, u32 dropped, u32 bytes) {
  fence<Scope::block>();
  const auto next = [=](u64 old) __GPU_LAMBDA {
    Phase phase = bit_cast<Phase>(old);
    phase.pending -= arrivals, phase.expected -= dropped, phase.bytes += bytes;
    if (phase.pending == 0 && phase.bytes == 0) phase.pending = phase.expected, phase.parity ^= 1;
    return bit_cast<u64>(phase);
  };
  const u64 old = atomic_update<Scope::block>(static_cast<u64*>(barrier), next);
  if (bit_cast<Phase>(old ^ next(old)).parity) marks::deliver(barrier);
  return old;
}

__GPU_PTX() auto op_mbarrier(void* barrier, u64 operand = 1, u32 /* time limit */ = 0) {
  if constexpr (F::has("init")) {
    atomic_store<Scope::block>(static_cast<u64*>(barrier),
                               bit_cast<u64>(Phase{operand, operand, 0, 0}));
  } else if constexpr (F::has("test_wait") || F::has("try_wait")) {
    const u64 parity = __GPU_PTX_HAS("parity") ? operand & 1 : bit_cast<Phase>(operand).parity;
    const bool is_over =
        bit_cast<Phase>(atomic_load<Scope::block>(static_cast<u64*>(barrier))).parity != parity;
    fence<Scope::block>();
    return is_over;
  } else if constexpr (F::has("arrive") || F::has("arrive_drop")) {
    const u32 arrivals = __GPU_PTX_HAS("expect_tx") ? 1 : operand;
    return count_on(barrier, arrivals, __GPU_PTX_HAS("arrive_drop") ? arrivals : 0,
                    __GPU_PTX_HAS("expect_tx") ? operand : 0);
  } else if constexpr (!F::has("inval")) {
    count_on(barrier, 0, 0, __GPU_PTX_HAS("expect_tx") ? operand : -operand);
  }
}

// `pending_count`.
__GPU_PTX() u32 op_mbarrier(u64 state) { return bit_cast<Phase>(state).pending; }

// `cp.async.mbarrier.arrive`. Without `.noinc` it only holds the phase open until the copies are
// done.
__GPU_PTX() void op_cp(void* barrier) {
  await_copies(-1);
  count_on(barrier, __GPU_PTX_HAS("noinc"), 0, 0);
}

}  // namespace __gpu::ptx
