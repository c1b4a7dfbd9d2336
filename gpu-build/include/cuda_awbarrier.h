// `nvcuda::experimental::awbarrier`, the forerunner of `cuda::barrier`.
#pragma once

#include "cuda_awbarrier_primitives.h"

namespace nvcuda::experimental {

class awbarrier {
 public:
  struct arrival_token {
    __mbarrier_token_t __token;
  };

  awbarrier() = default;
  awbarrier(const awbarrier&) = delete;
  awbarrier& operator=(const awbarrier&) = delete;

  static __GPU_HOST_INLINE constexpr uint32_t max() { return __mbarrier_maximum_count(); }

  __GPU_INLINE arrival_token arrive() { return {__mbarrier_arrive(&__state)}; }
  __GPU_INLINE arrival_token arrive_and_drop() { return {__mbarrier_arrive_and_drop(&__state)}; }
  __GPU_INLINE void wait(arrival_token token) { __gpu::barrier_at(&__state).wait(token.__token); }
  __GPU_INLINE void arrive_and_wait() { wait(arrive()); }

  __GPU_INLINE bool try_wait(arrival_token token, uint32_t nanoseconds) {
    return __mbarrier_try_wait(&__state, token.__token, nanoseconds);
  }
  __GPU_INLINE bool try_wait_parity(bool parity, uint32_t nanoseconds) {
    return __mbarrier_try_wait_parity(&__state, parity, nanoseconds);
  }

  // A cycle is taken for a nanosecond.
  __GPU_INLINE bool timed_wait(arrival_token token, uint32_t cycles) {
    return try_wait(token, cycles);
  }
  __GPU_INLINE bool timed_wait_parity(bool parity, uint32_t cycles) {
    return try_wait_parity(parity, cycles);
  }

  __mbarrier_t __state;
};

__GPU_FUNCTION void init(awbarrier* barrier, uint32_t count) {
  __mbarrier_init(&barrier->__state, count);
}
__GPU_FUNCTION void inval(awbarrier* barrier) { __mbarrier_inval(&barrier->__state); }

}  // namespace nvcuda::experimental
