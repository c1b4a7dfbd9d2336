// A barrier at which arriving and waiting are separate steps, in one 64-bit word.
//
// From sm_80 on, a block's barrier in shared memory is an `mbarrier`, unless it has a completion
// function. Any other is a `Phase`, which each arrival changes with one addition.
#pragma once

#include "async_copy.h"
#include "ordered.h"
#include "phase.h"
#include "poll.h"

namespace __gpu {

struct NoCompletion {
  __GPU_HOST_INLINE void operator()() const {}
};

constexpr u32 most_arrivals = (1 << 20) - 1;

template <Scope Within>
struct CountingBarrier {
  u64* word;

  static constexpr u32 expected_shift = 21, bytes_shift = 41, parity_shift = 63;

  static __GPU_HOST_INLINE constexpr u64 initial(u32 count) {
    return count | u64(count) << expected_shift;
  }

  // Gives the state from before, which names the phase.
  template <class Completion = NoCompletion>
  __GPU_INLINE u64 arrive(u32 count, u32 dropped, Completion&& complete = {}) const {
    const u64 change = count + (u64(dropped) << expected_shift);
    const u64 old = ordered::fetch<Atomic::add, Within>(word, -change, __ATOMIC_RELEASE);
    end_phase_if_due(old - change, complete);
    return old;
  }

  // A negative count says that so many bytes have arrived.
  __GPU_INLINE void expect_bytes(int bytes) const {
    const auto next = [=](u64 state) __GPU_LAMBDA {
      const u64 parity = 1ull << parity_shift;
      return (state & parity) | ((state + (u64(bytes) << bytes_shift)) & ~parity);
    };
    NoCompletion nothing;
    end_phase_if_due(next(ordered::update<Within>(word, __ATOMIC_RELEASE, next)), nothing);
  }

  __GPU_INLINE bool is_over(bool parity) const { return is_phase_over<Within>(word, parity); }

  static __GPU_INLINE bool parity_of(u64 state) { return state >> parity_shift; }

 private:
  template <class Completion>
  __GPU_INLINE void end_phase_if_due(u64 state, Completion& complete) const {
    const u64 expected = state >> expected_shift & most_arrivals;
    if ((state ^ expected << expected_shift) << 1 != 0) return;
    // With nothing to run, the waiting threads acquire from the arrivals themselves.
    constexpr bool has_work = !__is_same(Completion, NoCompletion);
    if constexpr (has_work && !marks::are_read) ordered::fence<Within>(__ATOMIC_ACQUIRE);
    marks::order<Within>(word, marks::reads | marks::acquires);
    marks::deliver(word);
    complete();
    ordered::fetch<Atomic::add, Within>(
        word, expected | 1ull << parity_shift,
        has_work || marks::are_read ? __ATOMIC_RELEASE : __ATOMIC_RELAXED);
    marks::order<Within>(ends_of_phases(word), marks::writes | marks::releases);
  }
};

#if __GPU_SM__ >= 800
#define __GPU_IF_MBARRIER(...) \
  if (is_mbarrier()) {         \
    __VA_ARGS__;               \
  }
#else
#define __GPU_IF_MBARRIER(...)
#endif

// The answer of `test_wait` or `try_wait`.
#define __GPU_MBARRIER_TEST(form, operand)                                                         \
  u32 is_over;                                                                                     \
  asm volatile("{ .reg .pred p; mbarrier." form ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
               : "=r"(is_over)                                                                     \
               : "r"(address()), operand                                                           \
               : "memory");                                                                        \
  return is_over

// This one may put the thread to sleep for a short time.
#if __GPU_SM__ >= 900
#define __GPU_PATIENT_TEST "try_wait"
#else
#define __GPU_PATIENT_TEST "test_wait"
#endif

template <Scope Within, bool MayBeNative = Within == Scope::block>
struct Barrier {
  u64* word;

  __GPU_INLINE void init(u32 count) const {
    __GPU_IF_MBARRIER(asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(address()),
                                   "r"(count) : "memory");
                      return)
    *word = CountingBarrier<Within>::initial(count);
  }

  __GPU_INLINE void invalidate() const {
    __GPU_IF_MBARRIER(asm volatile("mbarrier.inval.shared.b64 [%0];" : : "r"(address()) : "memory"))
  }

  // Gives a token for `is_over`.
  template <class Completion = NoCompletion>
  __GPU_INLINE u64 arrive(u32 count = 1, Completion&& complete = {}) const {
    __GPU_IF_MBARRIER(return arrive_natively(count))
#if __GPU_SM__ >= 900
    if (is_in_another_block()) return arrive_in_another_block(count, 0);
#endif
    return counting().arrive(count, 0, complete);
  }

  template <class Completion = NoCompletion>
  __GPU_INLINE u64 arrive_and_drop(Completion&& complete = {}) const {
    __GPU_IF_MBARRIER(u64 token; asm volatile("mbarrier.arrive_drop.shared.b64 %0, [%1];" : "=l"(
        token) : "r"(address()) : "memory");
                      return token)
    return counting().arrive(1, 1, complete);
  }

  __GPU_INLINE bool is_over(u64 token) const {
    __GPU_IF_MBARRIER(__GPU_MBARRIER_TEST("test_wait", "l"(token)))
    return counting().is_over(counting().parity_of(token));
  }
  __GPU_INLINE bool is_parity_over(bool parity) const {
    __GPU_IF_MBARRIER(__GPU_MBARRIER_TEST("test_wait.parity", "r"(u32(parity))))
    return counting().is_over(parity);
  }

  __GPU_INLINE void wait(u64 token) const {
    __GPU_IF_MBARRIER(return spin(
        [&]() __GPU_LAMBDA -> bool { __GPU_MBARRIER_TEST(__GPU_PATIENT_TEST, "l"(token)); }))
    poll([&]() __GPU_LAMBDA { return is_over(token); });
  }
  __GPU_INLINE void wait_parity(bool parity) const {
    __GPU_IF_MBARRIER(return spin([&]() __GPU_LAMBDA -> bool {
      __GPU_MBARRIER_TEST(__GPU_PATIENT_TEST ".parity", "r"(u32(parity)));
    }))
    poll([&]() __GPU_LAMBDA { return is_parity_over(parity); });
  }

  // The phase also waits for so many bytes of bulk copies. NVIDIA needs sm_90 for these two.
  __GPU_INLINE void expect_bytes(u32 bytes) const {
    __GPU_IF_MBARRIER(
        asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" : : "r"(address()),
                     "r"(bytes) : "memory");
        return)
    counting().expect_bytes(bytes);
  }
  __GPU_INLINE u64 arrive_and_expect_bytes(u32 count, u32 bytes) const {
#if __GPU_SM__ >= 900
    if (is_mbarrier() && count == 1) {
      u64 token;
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 %0, [%1], %2;"
                   : "=l"(token)
                   : "r"(address()), "r"(bytes)
                   : "memory");
      return token;
    }
    if (!is_mbarrier() && is_in_another_block()) return arrive_in_another_block(count, bytes);
#endif
    expect_bytes(bytes);
    return arrive(count);
  }

  // The phase also waits for the copies that this thread has started.
  __GPU_INLINE void await_started_copies() const {
    __GPU_IF_MBARRIER(return hold_for_copies())
    await_all_copies();
    marks::order<Within>(word, marks::writes | marks::releases);
  }

  // Makes this thread's share of a copy. The phase waits for it.
  template <usize Alignment, bool IsWhole>
  __GPU_INLINE void copy(const CopyShare& share) const {
    __GPU_IF_MBARRIER(start_copies<Alignment, IsWhole>(share); return hold_for_copies())
    copy_now<Alignment, IsWhole>(share, word);
    marks::order<Within>(word, marks::writes | marks::releases);
  }

  __GPU_INLINE CountingBarrier<Within> counting() const { return {word}; }

#if __GPU_SM__ >= 800
  __GPU_INLINE bool is_mbarrier() const { return MayBeNative && __isShared(word); }
  __GPU_INLINE u32 address() const { return __cvta_generic_to_shared(word); }

 private:
  __GPU_INLINE void hold_for_copies() const {
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" : : "r"(address()) : "memory");
  }

  __GPU_INLINE u64 arrive_natively(u32 count) const {
    u64 token;
    // Before sm_90, only an arrival that cannot end the phase may have a count.
    if (count > 1)
      asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], %2;"
                   : "=l"(token)
                   : "r"(address()), "r"(count - 1)
                   : "memory");
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(address()) : "memory");
    return token;
  }

  template <class Test>
  static __GPU_INLINE void spin(Test is_done) {
#if __GPU_SM__ >= 900
    while (!is_done()) {
    }
#else
    poll(is_done);
#endif
  }
#endif

#if __GPU_SM__ >= 900
  // A cluster's blocks may arrive at each other's barriers, but not wait there.
  __GPU_INLINE bool is_in_another_block() const {
    return MayBeNative && !__isGlobal(word) && __isClusterShared(word);
  }
  __GPU_INLINE u64 arrive_in_another_block(u32 count, u32 bytes) const {
    u64 remote;
    asm("cvta.to.shared::cluster.u64 %0, %1;" : "=l"(remote) : "l"(word));
    if (bytes != 0)
      asm volatile("mbarrier.expect_tx.relaxed.cluster.shared::cluster.b64 [%0], %1;"
                   :
                   : "r"(u32(remote)), "r"(bytes)
                   : "memory");
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0], %1;"
                 :
                 : "r"(u32(remote)), "r"(count)
                 : "memory");
    return 0;
  }
#endif
};

#undef __GPU_PATIENT_TEST
#undef __GPU_MBARRIER_TEST
#undef __GPU_IF_MBARRIER

}  // namespace __gpu
