// Tells the simulator how atomic operations order memory. On other targets these do nothing.
#pragma once

#include "../abi/ordering.h"

#ifdef __GPU_SIM__
extern "C" {
__device__ void __gpu_sim_marks_tell_scope(__gpu::u32 scope);
__device__ void __gpu_sim_marks_tell_order(const void* flag, __gpu::u32 ordering);
__device__ void __gpu_sim_marks_tell_hold(const void* barrier, void* start, __gpu::u64 size);
__device__ void __gpu_sim_marks_tell_deliver(const void* barrier);
}
#define __GPU_TELL(what, ...) __gpu_sim_marks_tell_##what(__VA_ARGS__)
#else
#define __GPU_TELL(what, ...)
#endif

namespace __gpu::marks {

using namespace ::__gpu::ordering;

#ifdef __GPU_SIM__
constexpr bool are_read = true;
#else
constexpr bool are_read = false;
#endif

// An atomic access between these two has this scope, and orders only what `order` says.
template <Scope Within>
__GPU_INLINE void begin_atomic() {
  __GPU_TELL(scope, Within == Scope::block ? block_scope : device_scope);
}
__GPU_INLINE void end_atomic() { __GPU_TELL(scope, unstated_scope); }

// A null `flag` makes it a fence.
template <Scope Within>
__GPU_INLINE void order(const void* flag, u32 ordering) {
  __GPU_TELL(order, flag, ordering | (Within == Scope::block ? 0 : for_device));
}

// Bytes that were just copied count as undefined until their barrier delivers them.
__GPU_INLINE void hold(const void* barrier, void* start, usize size) {
  __GPU_TELL(hold, barrier, start, size);
}
__GPU_INLINE void deliver(const void* barrier) { __GPU_TELL(deliver, barrier); }

}  // namespace __gpu::marks

#undef __GPU_TELL
