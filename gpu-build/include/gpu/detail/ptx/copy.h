// `cp.async`: copies from global to shared memory that a thread waits for later.
#pragma once

#include "../sync/in_flight.h"
#include "memory.h"

namespace __gpu::ptx {

using namespace in_flight;

__GPU_PTX() void op_cp(void* to, void* from, u32 size, u32 count) {
  start_copy(to, size, read_source(from, size, count));
}
__GPU_PTX() void op_cp(void* to, void* from, u32 size) { op_cp<F>(to, from, size, size); }
__GPU_PTX() void op_cp(void* to, void* from, u32 size, pred ignore_source) {
  op_cp<F>(to, from, size, ignore_source ? 0 : size);
}

// `commit_group` and `wait_all`.
__GPU_PTX() void op_cp() {
  commit_copies();
  if constexpr (F::has("wait_all")) await_copies(0);
}
// `wait_group`.
__GPU_PTX() void op_cp(u32 latest) { await_copies(latest); }

}  // namespace __gpu::ptx
