// A block's numbered barriers, and `mbarrier`s in shared memory.
#pragma once

#include "../sync/ordered.h"
#include "../sync/phase.h"
#include "copy.h"

namespace __gpu::ptx {

// Who has come to a barrier since it last opened.
struct Arrivals {
  u16 threads, votes;
  u32 waiting_warps;
};

__GPU_INLINE u64* barrier_states() {
  __shared__ u64 states[16];
  return states;
}

// For each warp that waits: zero, and then one more than the votes.
__GPU_INLINE u32* barrier_answers() {
  __shared__ u32 answers[32];
  return answers;
}

// The build moves the calls of such a function to the start of the kernels that reach one.
extern "C" __device__ __attribute__((always_inline, nodebug)) void __gpu_ptx_at_start_barriers() {
  for (u32 i = linear_thread(); i < 16; i += block_dim<0>() * block_dim<1>() * block_dim<2>())
    barrier_states()[i] = 0;
  barrier();
}

#ifdef __GPU_SIM__
extern "C" __device__ void __gpu_sim_marks_counting_barrier();
#else
__GPU_INLINE void __gpu_sim_marks_counting_barrier() {}
#endif

// For one lane of each warp, which counts as 32 however many are left. Gives the votes of all.
__GPU_PTX() u32 arrive_for_warp(u32 number, u32 count, u32 votes) {
  const u32 warp = linear_thread() / 32;
  u32* const answers = barrier_answers();
  const auto joined = [=](u64 state) __GPU_LAMBDA {
    Arrivals all = bit_cast<Arrivals>(state);
    all.threads += 32, all.votes += votes;
    all.waiting_warps |= u32(!__GPU_PTX_HAS("arrive")) << warp;
    return all;
  };
  const auto next = [=](u64 old) __GPU_LAMBDA {
    return joined(old).threads >= count ? 0 : bit_cast<u64>(joined(old));
  };
  // With stated orders, the simulator tells one barrier from another.
  ordered::store<Scope::block>(answers + warp, 0u, __ATOMIC_RELAXED);
  const Arrivals all =
      joined(ordered::update<Scope::block>(barrier_states() + number % 16, __ATOMIC_ACQ_REL, next));
  if (all.threads >= count)
    for (u32 left = all.waiting_warps; left; left &= left - 1)
      ordered::store<Scope::block>(answers + __builtin_ctz(left), all.votes + 1u, __ATOMIC_RELEASE);
  if constexpr (F::has("arrive")) return 0;
  u32 answer;
  while (!(answer = ordered::load<Scope::block>(answers + warp, __ATOMIC_ACQUIRE))) {
    __gpu_sim_marks_counting_barrier();
    pause(0);
  }
  return answer - 1;
}

// A barrier for `count` threads. Gives how many of them voted.
__GPU_PTX() u32 arrive(u32 number, u32 count, bool vote = false) {
  __gpu_ptx_at_start_barriers();
  __syncwarp();
  const u32 leader = __builtin_ctz(__ballot_sync(whole_warp, true));
  u32 votes = __GPU_PTX_HAS("red") ? __builtin_popcount(__ballot_sync(whole_warp, vote)) : 0;
  if (leader == warp_lane()) votes = arrive_for_warp<F>(number, count, votes);
  __syncwarp();
  return __GPU_PTX_HAS("red") ? __shfl_sync(whole_warp, votes, leader) : 0;
}

#ifdef __GPU_SIM__
extern "C" __device__ void __gpu_sim_marks_numbered_barrier(u32 number) __attribute__((nomerge));
#endif

// With no count, all the block's threads take part. They may come from different statements.
__GPU_INLINE void wait_for_all(u32 number) {
#ifdef __GPU_SIM__
  __gpu_sim_marks_numbered_barrier(number);
#endif
  barrier();
}

__GPU_PTX() void op_bar(u32 number_or_mask) {
  if constexpr (F::has("warp"))
    __syncwarp(number_or_mask);
  else
    wait_for_all(number_or_mask);
}
__GPU_PTX() void op_bar(u32 number, u32 count) { arrive<F>(number, count); }
__GPU_PTX() TypeOf<F> op_bar(u32, pred vote) {
  if constexpr (F::has("and")) return barrier_count(!vote) == 0;
  return barrier_count(vote);
}
__GPU_PTX() TypeOf<F> op_bar(u32 number, u32 count, pred vote) {
  if constexpr (F::has("and")) return arrive<F>(number, count, !vote) == 0;
  return arrive<F>(number, count, vote);
}
__GPU_PTX(class... Operands) auto op_barrier(Operands... operands) {
  return op_bar<F>(operands...);
}

// Changes the counts, and gives the state from before.
__GPU_INLINE u64 count_on(void* barrier, u32 arrivals, u32 dropped, u32 bytes) {
  u64* const word = static_cast<u64*>(barrier);
  const auto next = [=](u64 old) __GPU_LAMBDA {
    Phase phase = bit_cast<Phase>(old);
    phase.pending -= arrivals, phase.expected -= dropped, phase.bytes += bytes;
    if (phase.pending == 0 && phase.bytes == 0) phase.pending = phase.expected, phase.parity ^= 1;
    return bit_cast<u64>(phase);
  };
  const u64 old = ordered::update<Scope::block>(word, __ATOMIC_RELEASE, next);
  if (bit_cast<Phase>(old ^ next(old)).parity) {
    marks::order<Scope::block>(word, marks::reads | marks::acquires);
    marks::deliver(word);
    marks::order<Scope::block>(ends_of_phases(word), marks::writes | marks::releases);
  }
  return old;
}

__GPU_PTX() auto op_mbarrier(void* barrier, u64 operand = 1, u32 /* time limit */ = 0) {
  if constexpr (F::has("init")) {
    atomic_store<Scope::block>(static_cast<u64*>(barrier),
                               bit_cast<u64>(Phase{operand, operand, 0, 0}));
  } else if constexpr (F::has("test_wait") || F::has("try_wait")) {
    const u64 parity = __GPU_PTX_HAS("parity") ? operand & 1 : bit_cast<Phase>(operand).parity;
    return is_phase_over<Scope::block>(static_cast<u64*>(barrier), parity);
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
