// The macros through which a .hip file asks what its device can do.
#pragma once

#define __HIP_ARCH_HAS_3DGRID__ 1
#define __HIP_ARCH_HAS_DOUBLES__ 1
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ 1
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ 1
#define __HIP_ARCH_HAS_WARP_BALLOT__ 1
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ 1
#define __HIP_ARCH_HAS_WARP_VOTE__ 1

// HIP claims these only on NVIDIA, though they work everywhere.
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ __GPU_NVPTX_OR(1, 0)
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ __GPU_NVPTX_OR(1, 0)
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ __GPU_NVPTX_OR(1, 0)

// gpu-build has this on no target.
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0

// The scopes of `__hip_atomic_load` and its kin. clang defines them only when it compiles for AMD.
#ifndef __HIP_MEMORY_SCOPE_SYSTEM
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#endif
