// 8-bit floats: `__nv_fp8_e4m3`, `__nv_fp8_e5m2`, `__nv_fp8_e8m0` and their vectors.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "gpu/detail/float8.h"

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__GPU_FLOAT8_FUNCTIONS(__nv)
__GPU_FLOAT8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __gpu::Float8::e4m3, explicit)
__GPU_FLOAT8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __gpu::Float8::e5m2, explicit)

// It needs the enumerations above.
#include "gpu/detail/scale8.h"

#include "gpu/detail/restore_macros.inc"
