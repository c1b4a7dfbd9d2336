// The C functions for a thread's asynchronous copies from global to shared memory.
#pragma once

#include "cuda_awbarrier_primitives.h"

/// `size` is 4, 8 or 16, and both addresses are aligned to it. The last `zeros` bytes are not read.
__GPU_FUNCTION void __pipeline_memcpy_async(void* to, const void* from, size_t size,
                                            size_t zeros = 0)
    __attribute__((diagnose_if(size != 4 && size != 8 && size != 16,
                               "`__pipeline_memcpy_async` copies 4, 8 or 16 bytes", "warning"))) {
  if (size == 16) return __gpu::start_copy<16>(to, from, 16 - zeros);
  if (size == 8) return __gpu::start_copy<8>(to, from, 8 - zeros);
  __gpu::start_copy<4>(to, from, 4 - zeros);
}

__GPU_FUNCTION void __pipeline_commit() { __gpu::commit_copies(); }

/// Waits for all but the `latest` committed batches.
__GPU_FUNCTION void __pipeline_wait_prior(size_t latest) { __gpu::await_copies(latest); }

/// The barrier's phase also waits for the copies that this thread has started.
__GPU_FUNCTION void __pipeline_arrive_on(__mbarrier_t* barrier) {
  __gpu::barrier_at(barrier).await_started_copies();
}
