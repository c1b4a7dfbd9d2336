// CUB's macros. The version is that of CUDA 12.4.
#pragma once

// Every release has a header of this name, so this tells whether the file's CUB is ours.
#define __GPU_OWN_CUB

#define CUB_VERSION 200302
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 3
#define CUB_SUBMINOR_VERSION 2
#define CUB_PATCH_NUMBER 0

#if defined(THRUST_CUB_WRAPPED_NAMESPACE) && !defined(CUB_WRAPPED_NAMESPACE)
#define CUB_WRAPPED_NAMESPACE THRUST_CUB_WRAPPED_NAMESPACE
#endif
#ifdef CUB_WRAPPED_NAMESPACE
#define __GPU_CUB_NAMESPACE CUB_WRAPPED_NAMESPACE::cub
#else
#define __GPU_CUB_NAMESPACE cub
#endif
#define CUB_NS_QUALIFIER ::__GPU_CUB_NAMESPACE
#define CUB_NAMESPACE_BEGIN namespace __GPU_CUB_NAMESPACE {
#define CUB_NAMESPACE_END }

#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#define CUB_WARP_THREADS(architecture) 32
#define CUB_LOG_WARP_THREADS(architecture) 5
#define CUB_RUNTIME_FUNCTION __host__ __device__

#define CUB_ALIGN(bytes) __align__(bytes)
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_QUOTIENT_FLOOR(x, y) ((x) / (y))
#define CUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))
#define CUB_ROUND_DOWN_NEAREST(x, y) (CUB_QUOTIENT_FLOOR(x, y) * (y))
#define CUB_ROUND_UP_NEAREST(x, y) (CUB_QUOTIENT_CEILING(x, y) * (y))

#define CubDebug(error) ((cudaError_t)(error))
#define CubDebugExit(error) \
  if (CubDebug(error)) exit(1);
#define _CubLog(...) printf(__VA_ARGS__);
