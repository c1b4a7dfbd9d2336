// The C functions of a block's barrier in shared memory, at which arriving and waiting are
// separate.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "gpu/detail/sync/arrive_wait.h"

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

namespace __gpu {
__GPU_INLINE Barrier<Scope::block> barrier_at(__mbarrier_t* state) {
  return {reinterpret_cast<u64*>(state)};
}
}  // namespace __gpu

__GPU_HOST_FUNCTION constexpr uint32_t __mbarrier_maximum_count() { return __gpu::most_arrivals; }

__GPU_FUNCTION void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  __gpu::barrier_at(barrier).init(count);
}
__GPU_FUNCTION void __mbarrier_inval(__mbarrier_t* barrier) {
  __gpu::barrier_at(barrier).invalidate();
}

__GPU_FUNCTION __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  return __gpu::barrier_at(barrier).arrive();
}
__GPU_FUNCTION __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __gpu::barrier_at(barrier).arrive_and_drop();
}

__GPU_FUNCTION bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __gpu::barrier_at(barrier).is_over(token);
}
__GPU_FUNCTION bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  return __gpu::barrier_at(barrier).is_parity_over(parity);
}

__GPU_FUNCTION bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token,
                                        uint32_t nanoseconds) {
  return __gpu::poll_for(nanoseconds,
                         [=]() __GPU_LAMBDA { return __gpu::barrier_at(barrier).is_over(token); });
}
__GPU_FUNCTION bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity,
                                               uint32_t nanoseconds) {
  return __gpu::poll_for(nanoseconds, [=]() __GPU_LAMBDA {
    return __gpu::barrier_at(barrier).is_parity_over(parity);
  });
}

#include "gpu/detail/restore_macros.inc"
