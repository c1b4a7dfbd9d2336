// CUDA's driver API, declared so that host code parses.
#pragma once

#define __cuda_cuda_h__
#define CUDA_VERSION 12040
#define CUDAAPI

typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef struct CUctx_st* CUcontext;
typedef struct CUmod_st* CUmodule;
typedef struct CUfunc_st* CUfunction;
typedef struct CUstream_st* CUstream;
typedef struct CUevent_st* CUevent;

// Kernels take this by value and hand it to inline PTX.
struct alignas(64) CUtensorMap {
  cuuint64_t opaque[16];
};

#include "gpu/detail/host/tensor_map.h"

// CUTLASS keeps these in a class that its kernels' launchers take.
struct CUlaunchAttribute {
  cuuint64_t opaque[9];
};

enum CUresult {
  CUDA_SUCCESS,
  CUDA_ERROR_INVALID_VALUE = 1,
  CUDA_ERROR_OUT_OF_MEMORY = 2,
  CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4,
  CUDA_ERROR_NO_DEVICE = 100,
  CUDA_ERROR_INVALID_DEVICE = 101,
  CUDA_ERROR_INVALID_CONTEXT = 201,
  CUDA_ERROR_NOT_FOUND = 500,
  CUDA_ERROR_NOT_READY = 600,
  CUDA_ERROR_NOT_SUPPORTED = 801,
  CUDA_ERROR_UNKNOWN = 999
};

enum CUdevice_attribute {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
  CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76
};

enum CUfunction_attribute {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
};

enum { CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING };
enum { CU_EVENT_DEFAULT, CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING };

#include "gpu/detail/host/cccl.h"

// These are functions and not objects, since libraries look them up and call them through pointers.
namespace __gpu {
using DriverFunction = CUresult(...);
}
extern "C" __gpu::DriverFunction cuCtxCreate, cuCtxDestroy, cuCtxGetCurrent, cuCtxGetDevice,
    cuCtxPopCurrent, cuCtxPushCurrent, cuCtxSetCurrent, cuCtxSynchronize, cuDeviceCanAccessPeer,
    cuDeviceGet, cuDeviceGetAttribute, cuDeviceGetCount, cuDeviceGetDefaultMemPool, cuDeviceGetName,
    cuDevicePrimaryCtxGetState, cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRetain,
    cuDeviceTotalMem, cuDriverGetVersion, cuEventCreate, cuEventDestroy, cuEventElapsedTime,
    cuEventQuery, cuEventRecord, cuEventSynchronize, cuFuncGetAttribute, cuFuncSetAttribute,
    cuGetErrorName, cuGetErrorString, cuGetProcAddress, cuGraphAddKernelNode,
    cuGraphKernelNodeSetAttribute, cuInit, cuKernelGetAttribute, cuKernelGetFunction,
    cuKernelGetName, cuLaunchHostFunc, cuLaunchKernel, cuLaunchKernelEx, cuLibraryGetGlobal,
    cuLibraryGetKernel, cuLibraryGetManaged, cuLibraryLoadData, cuLibraryUnload, cuMemAlloc,
    cuMemAllocAsync, cuMemAllocFromPoolAsync, cuMemAllocHost, cuMemAllocManaged, cuMemFree,
    cuMemFreeAsync, cuMemFreeHost, cuMemGetInfo, cuMemPoolCreate, cuMemPoolDestroy,
    cuMemPoolGetAccess, cuMemPoolGetAttribute, cuMemPoolSetAccess, cuMemPoolSetAttribute,
    cuMemPoolTrimTo, cuMemcpyAsync, cuMemcpyDtoD, cuMemcpyDtoDAsync, cuMemcpyDtoH,
    cuMemcpyDtoHAsync, cuMemcpyHtoD, cuMemcpyHtoDAsync, cuMemsetD16, cuMemsetD16Async, cuMemsetD32,
    cuMemsetD32Async, cuMemsetD8, cuMemsetD8Async, cuModuleGetFunction, cuModuleGetGlobal,
    cuModuleLoad, cuModuleLoadData, cuModuleLoadDataEx, cuModuleUnload, cuPointerGetAttribute,
    cuPointerGetAttributes, cuStreamAddCallback, cuStreamCreate, cuStreamCreateWithPriority,
    cuStreamDestroy, cuStreamGetCtx, cuStreamGetId, cuStreamGetPriority, cuStreamQuery,
    cuStreamSynchronize, cuStreamWaitEvent, cuTensorMapEncodeTiled;
