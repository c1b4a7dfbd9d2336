// hipCUB's macros. The version is that of ROCm 6.2.
#pragma once

#include <hip/hip_runtime.h>

// Every release has a header of this name, so this tells whether the file's hipCUB is ours.
#define __GPU_OWN_HIPCUB

#define HIPCUB_VERSION 300200
#define HIPCUB_VERSION_MAJOR 3
#define HIPCUB_VERSION_MINOR 2
#define HIPCUB_VERSION_PATCH 0

#define HIPCUB_NAMESPACE hipcub
#define BEGIN_HIPCUB_NAMESPACE namespace hipcub {
#define END_HIPCUB_NAMESPACE }

#define HIPCUB_HOST __host__
#define HIPCUB_DEVICE __device__
#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_FORCEINLINE __forceinline__
#define HIPCUB_SHARED_MEMORY __shared__
#define HIPCUB_RUNTIME_FUNCTION __host__
#define HIPCUB_ARCH 0

// The build treats a file that names one of these as it does one that names the wave's size.
#ifdef __HIP_PLATFORM_AMD__
#define HIPCUB_WARP_THREADS __AMDGCN_WAVEFRONT_SIZE
#else
#define HIPCUB_WARP_THREADS 32
#endif
#define HIPCUB_DEVICE_WARP_THREADS HIPCUB_WARP_THREADS
#define HIPCUB_HOST_WARP_THREADS HIPCUB_WARP_THREADS
#define HIPCUB_WARP_SIZE_32 32u
#define HIPCUB_WARP_SIZE_64 64u
#define HIPCUB_MAX_WARP_SIZE HIPCUB_WARP_SIZE_64

#define HipcubDebug(error) ((hipError_t)(error))
