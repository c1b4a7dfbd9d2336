// Host code in a kernel file is parsed and then left out, so the host's APIs only need to be
// declared. Their types and constants are spelled out, and their functions take any arguments.
#pragma once

// Each function is an object of this type, which costs far less to compile than a template each.
namespace __gpu {
template <class Result>
struct HostFunction {
  template <class... Arguments>
  __host__ Result operator()(Arguments&&...) const {
    return Result();
  }
};

struct DeviceProperties {
  char name[256], gcnArchName[256];
  usize totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin,
      sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor, reservedSharedMemPerBlock,
      memPitch, textureAlignment;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor,
      maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3],
      maxGridSize[3], clockRate, memoryClockRate, memoryBusWidth, l2CacheSize,
      persistingL2CacheMaxSize, computeMode, integrated, canMapHostMemory, concurrentKernels,
      asyncEngineCount, deviceOverlap, kernelExecTimeoutEnabled, ECCEnabled, unifiedAddressing,
      managedMemory, concurrentManagedAccess, pageableMemoryAccess, cooperativeLaunch,
      streamPrioritiesSupported, memoryPoolsSupported, isMultiGpuBoard, tccDriver, pciBusID,
      pciDeviceID, pciDomainID;
};

// What the build puts in the place of a value or a parameter's type that has an error.
struct UnknownValue {
  template <class T>
  __host__ operator T&() const;
};
extern UnknownValue unknown;

template <u64>
struct UnknownType {};

template <u64>
struct AnyType {
  template <class... Arguments>
  __host__ AnyType(Arguments&&...);
};
}  // namespace __gpu

// Stands for a body that has these errors. The build fails if a kernel reaches it.
extern "C" __host__ __device__ __attribute__((noreturn)) void __gpu_left_out(const char* errors);

// The build gives this alignment to a class that has lost a member with an error. It guards each
// question about a layout with these templates, so that no kernel's instance depends on such a
// class.
constexpr __gpu::usize __gpu_damaged = 1 << 20;

template <__gpu::usize Alignment, int Place>
struct __gpu_whole {
  static_assert(Alignment < __gpu_damaged, "a member of the class has an error");
  enum { zero };
};

template <class T, int Place, class = void>
struct __gpu_whole_type {
  using type = T;
};

template <class T, int Place>
struct __gpu_whole_type<T, Place, decltype(void(alignof(T)))> : __gpu_whole<alignof(T), Place> {
  using type = T;
};

#define __GPU_HOST_API(Result, ...) extern const __gpu::HostFunction<Result> __VA_ARGS__

// What clang turns `<<<>>>` into. Which of them depends on its mode and on the toolkit it finds.
extern "C" {
int cudaConfigureCall(dim3, dim3, __gpu::usize = 0, void* = nullptr);
int hipConfigureCall(dim3, dim3, __gpu::usize = 0, void* = nullptr);
int __cudaPushCallConfiguration(dim3, dim3, __gpu::usize = 0, void* = nullptr);
int __hipPushCallConfiguration(dim3, dim3, __gpu::usize = 0, void* = nullptr);
}

// Macros often choose this over `abort` by `__CUDA_ARCH__`, which we define for host code too.
[[noreturn]] __host__ void __trap();
