// Atomic operations with a memory order and a scope, on unsigned words of 1 to 8 bytes.
//
// An order is one of the `__ATOMIC_*` numbers. A constant leaves one instruction after inlining.
#pragma once

#include "marks.h"

namespace __gpu::ordered {

__GPU_INLINE constexpr bool is_acquire(int order) {
  return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}
__GPU_INLINE constexpr bool is_release(int order) { return order >= __ATOMIC_RELEASE; }

// The part of an order that a failed compare-and-swap has.
__GPU_HOST_INLINE constexpr int without_release(int order) {
  return order == __ATOMIC_ACQ_REL   ? __ATOMIC_ACQUIRE
         : order == __ATOMIC_RELEASE ? __ATOMIC_RELAXED
                                     : order;
}

// An order that is as strong as both.
__GPU_INLINE constexpr int stronger(int a, int b) {
  if (a == __ATOMIC_SEQ_CST || b == __ATOMIC_SEQ_CST) return __ATOMIC_SEQ_CST;
  const bool acquires = is_acquire(a) || is_acquire(b);
  if (is_release(a) || is_release(b)) return acquires ? __ATOMIC_ACQ_REL : __ATOMIC_RELEASE;
  return acquires ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED;
}

// Defined below. The target's file makes of it the updates that have no instruction.
template <Scope Within, class Bits, class Update>
__GPU_INLINE Bits update(Bits* address, int order, Update next);

}  // namespace __gpu::ordered

// Each defines `fence`, `load`, `store`, `compare_exchange` and `fetch`.
#ifdef __GPU_TARGET_NVPTX__
#include "ordered_nvptx.h"
#else
#include "ordered_portable.h"
#endif

namespace __gpu::ordered {

// Replaces `*address` with `next(*address)`, and returns what it held.
template <Scope Within, class Bits, class Update>
__GPU_INLINE Bits update(Bits* address, int order, Update next) {
  Bits seen = load<Within>(address, __ATOMIC_RELAXED);
  while (!compare_exchange<Within>(address, seen, Bits(next(seen)), order, __ATOMIC_RELAXED)) {
  }
  return seen;
}

}  // namespace __gpu::ordered
