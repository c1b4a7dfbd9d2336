// 4-bit floats: `__nv_fp4_e2m1` and its vectors.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "cuda_fp6.h"

#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

typedef unsigned char __nv_fp4_storage_t, __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
enum __nv_fp4_interpretation_t { __NV_E2M1 };

__GPU_TINY_FLOAT_TYPES(__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1, __nv_fp4x2_storage_t,
                       __nv_fp4x4_storage_t, 2, 1)
__GPU_TINY_FLOAT_FUNCTIONS(fp4, __nv_fp4_e2m1::__format())

#include "gpu/detail/restore_macros.inc"
