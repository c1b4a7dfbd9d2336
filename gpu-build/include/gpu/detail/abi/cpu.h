// What CPU code shares with the runtime.
//
// Like all of this folder, it is plain C++, and a test checks it against the gpu-abi crate.
#pragma once

#include "../base.h"

namespace __gpu {

// What a running block can see. The runtime fills it in.
struct CpuBlock {
  u32 block_idx[3];
  u32 block_dim[3];
  u32 grid_dim[3];
  u32 wave_size;
  u32 dynamic_shared_bytes;
  u32 thread_count;
  void* variables;
  void* shared;
  void* frame;
  // Indexed by thread. A thread fills in the first two before it waits, and reads the others after.
  u32* outbox;
  u64* awaited_lanes;
  const u32* inbox;
  const u64* tally;
  Channel* channel;
  void* checker;
};

// Why a thread waits, and what the scheduler leaves for it.
enum class CpuWait : u32 {
  ended = 0,
  barrier = 1,
  barrier_count = 2,  // tally: how many threads posted a nonzero value
  wave_sync = 3,
  wave_exchange = 4,  // inbox: what each lane posted
  wave_ballot = 5,    // tally: which lanes posted a nonzero value
  converged_sync = 6,
  converged_exchange = 7,
  converged_ballot = 8,
  yield = 9,
  active_lanes = 10,  // as converged_ballot, but it does not wait long for lanes that are polling
  grid_barrier = 15,
  // Only the build adds these.
  interleave = 11,
  grid_stride = 12,
  lockstep = 13,
  retry = 14,
};

}  // namespace __gpu
