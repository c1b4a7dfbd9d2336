// 6-bit floats: `__nv_fp6_e2m3`, `__nv_fp6_e3m2` and their vectors.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "gpu/detail/microscaling.h"

#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned int __nv_fp6x4_storage_t;
enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };

__GPU_TINY_FLOAT_TYPES(__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3, __nv_fp6x2_storage_t,
                       __nv_fp6x4_storage_t, 2, 3)
__GPU_TINY_FLOAT_TYPES(__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2, __nv_fp6x2_storage_t,
                       __nv_fp6x4_storage_t, 3, 2)
__GPU_TINY_FLOAT_FUNCTIONS(fp6, (kind == __NV_E2M3 ? __nv_fp6_e2m3::__format()
                                                   : __nv_fp6_e3m2::__format()))

#include "gpu/detail/restore_macros.inc"
