// The C functions for asynchronous copies, and `nvcuda::experimental::pipeline` over them.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "cuda_awbarrier.h"
#include "cuda_pipeline_primitives.h"

namespace nvcuda::experimental {

class pipeline {
 public:
  __GPU_INLINE pipeline() {}
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// Gives the batch's number, for `wait`.
  __GPU_INLINE size_t commit() {
    __pipeline_commit();
    return committed_++;
  }
  __GPU_INLINE void wait(size_t batch) {
    __pipeline_wait_prior(batch < committed_ ? committed_ - 1 - batch : 0);
  }
  template <unsigned int Latest>
  __GPU_INLINE void wait_prior() {
    __gpu::await_copies<Latest>();
  }
  __GPU_INLINE void commit_and_wait() { wait(commit()); }
  __GPU_INLINE void arrive_on(awbarrier& barrier) { __pipeline_arrive_on(&barrier.__state); }

 private:
  size_t committed_ = 0;
};

template <class T>
__GPU_INLINE void memcpy_async(T& to, const T& from, pipeline&) {
  __gpu::start_copies<alignof(T), true>(__gpu::share_of(__gpu::OneThread(), &to, &from, sizeof(T)));
}

/// What the source lacks becomes zeros.
template <class T, size_t ToCount, size_t FromCount>
__GPU_INLINE void memcpy_async(T (*to)[ToCount], const T (*from)[FromCount], pipeline&) {
  static_assert(FromCount <= ToCount, "the source is longer than the destination");
  __gpu::start_copies<alignof(T), true>(
      __gpu::share_of(__gpu::OneThread(), to, from, sizeof *from));
  __builtin_memset(*to + FromCount, 0, sizeof *to - sizeof *from);
}

}  // namespace nvcuda::experimental

#include "gpu/detail/restore_macros.inc"
