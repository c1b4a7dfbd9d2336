// Special registers, fences and hints.
#pragma once

#include "../sync/poll.h"
#include "form.h"

namespace __gpu::ptx {

template <class F>
constexpr int axis_of = F::has("x")   ? 0
                        : F::has("y") ? 1
                                      : 2;

__GPU_PTX() u32 read_tid() { return thread_idx<axis_of<F>>(); }
__GPU_PTX() u32 read_ntid() { return block_dim<axis_of<F>>(); }
__GPU_PTX() u32 read_ctaid() { return block_idx<axis_of<F>>(); }
__GPU_PTX() u32 read_nctaid() { return grid_dim<axis_of<F>>(); }
__GPU_PTX() u32 read_laneid() { return warp_lane(); }
__GPU_PTX() u32 read_warpid() { return linear_thread() / 32; }
__GPU_PTX() u32 read_lanemask_eq() { return 1u << warp_lane(); }
__GPU_PTX() u32 read_lanemask_lt() { return ~(~0u << warp_lane()); }
__GPU_PTX() u32 read_lanemask_le() { return ~(~1u << warp_lane()); }
__GPU_PTX() u32 read_lanemask_gt() { return ~1u << warp_lane(); }
__GPU_PTX() u32 read_lanemask_ge() { return ~0u << warp_lane(); }
__GPU_PTX() u32 read_clock() { return cycles(); }
__GPU_PTX() u32 read_clock_hi() { return cycles() >> 32; }
__GPU_PTX() u64 read_clock64() { return cycles(); }
__GPU_PTX() u64 read_globaltimer() { return nanoseconds(); }
__GPU_PTX() u32 read_globaltimer_lo() { return nanoseconds(); }
__GPU_PTX() u32 read_globaltimer_hi() { return nanoseconds() >> 32; }

// PTX lets any number of blocks share a multiprocessor, so all may.
__GPU_PTX() u32 read_smid() { return 0; }
__GPU_PTX() u32 read_nsmid() { return 1; }
__GPU_PTX() u32 read_nwarpid() { return 64; }

__GPU_PTX() u32 read_dynamic_smem_size() { return dynamic_shared_bytes(); }

__GPU_PTX() b64 op_createpolicy(f32 = 1) { return 0; }
__GPU_PTX() void op_prefetch(void*) {}
__GPU_PTX() void op_prefetchu(void*) {}
__GPU_PTX() void op_applypriority(void*, u32) {}

// No launch starts before those that it depends on have ended.
__GPU_PTX() void op_griddepcontrol() {}

__GPU_PTX() void op_nanosleep(u32 nanoseconds) { pause(nanoseconds); }

// All that is translated reaches memory in one way, so there are no proxies to order.
__GPU_PTX() void op_fence() {
  if constexpr (!F::has("proxy")) fence<scope_of<F>>();
}
__GPU_PTX() void op_membar() { op_fence<F>(); }

__GPU_PTX() void op_exit() {
#ifdef __GPU_TARGET_CPU__
  exit_thread();
#else
  __gpu_exit();
#endif
}

}  // namespace __gpu::ptx
