// The state of a barrier at which arriving and waiting are separate steps.
#pragma once

#include "ordered.h"

namespace __gpu {

// Its 64 bits, wherever NVIDIA's `mbarrier` does not keep them. Translated PTX and the headers
// share this layout, so a kernel may use both on one barrier. A phase ends when no arrival and no
// byte is pending.
struct Phase {
  u64 pending : 21, expected : 20, bytes : 22, parity : 1;
};

// To the simulator, the ends of phases are a flag of their own. So a thread that wakes late is not
// ordered after those that have arrived again since.
__GPU_INLINE const void* ends_of_phases(const u64* word) {
  return reinterpret_cast<const u8*>(word) + 1;
}

// Whether the latest phase of this parity has ended.
template <Scope Within>
__GPU_INLINE bool is_phase_over(u64* word, bool parity) {
#ifdef __GPU_SIM__
  marks::begin_atomic<Within>();
  const u64 state = atomic_load<Within>(word);
  marks::end_atomic();
  if (state >> 63 != parity)
    marks::order<Within>(ends_of_phases(word), marks::reads | marks::acquires);
#else
  const u64 state = ordered::load<Within>(word, __ATOMIC_ACQUIRE);
#endif
  return state >> 63 != parity;
}

}  // namespace __gpu
