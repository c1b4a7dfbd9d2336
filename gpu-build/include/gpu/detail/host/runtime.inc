// The part of the host runtime API that CUDA and HIP spell alike but for the prefix, which
// `__GPU_RT` adds. The including header has declared `Error_t` and `Stream_t`.

typedef struct __GPU_RT(OpaqueEvent) * __GPU_RT(Event_t);
typedef struct __GPU_RT(OpaqueGraph) * __GPU_RT(Graph_t);
typedef struct __GPU_RT(OpaqueGraphExec) * __GPU_RT(GraphExec_t);
typedef struct __GPU_RT(OpaqueGraphNode) * __GPU_RT(GraphNode_t);
typedef struct __GPU_RT(OpaqueMemPool) * __GPU_RT(MemPool_t);
typedef struct __GPU_RT(Array) * __GPU_RT(Array_t);
typedef unsigned long long __GPU_RT(TextureObject_t), __GPU_RT(SurfaceObject_t);
typedef void (*__GPU_RT(HostFn_t))(void*);

enum __GPU_RT(MemcpyKind) {
  __GPU_RT(MemcpyHostToHost),
  __GPU_RT(MemcpyHostToDevice),
  __GPU_RT(MemcpyDeviceToHost),
  __GPU_RT(MemcpyDeviceToDevice),
  __GPU_RT(MemcpyDefault)
};
enum __GPU_RT(SurfaceBoundaryMode) {
  __GPU_RT(BoundaryModeZero),
  __GPU_RT(BoundaryModeClamp),
  __GPU_RT(BoundaryModeTrap)
};
enum __GPU_RT(FuncAttribute) {
  __GPU_RT(FuncAttributeMaxDynamicSharedMemorySize),
  __GPU_RT(FuncAttributePreferredSharedMemoryCarveout),
  __GPU_RT(FuncAttributeNonPortableClusterSizeAllowed)
};
enum __GPU_RT(FuncCache) {
  __GPU_RT(FuncCachePreferNone),
  __GPU_RT(FuncCachePreferShared),
  __GPU_RT(FuncCachePreferL1),
  __GPU_RT(FuncCachePreferEqual)
};
enum __GPU_RT(SharedMemConfig) {
  __GPU_RT(SharedMemBankSizeDefault),
  __GPU_RT(SharedMemBankSizeFourByte),
  __GPU_RT(SharedMemBankSizeEightByte)
};
enum __GPU_RT(Limit) {
  __GPU_RT(LimitStackSize),
  __GPU_RT(LimitPrintfFifoSize),
  __GPU_RT(LimitMallocHeapSize)
};
enum __GPU_RT(MemoryType) {
  __GPU_RT(MemoryTypeUnregistered),
  __GPU_RT(MemoryTypeHost),
  __GPU_RT(MemoryTypeDevice),
  __GPU_RT(MemoryTypeManaged)
};
enum __GPU_RT(MemoryAdvise) {
  __GPU_RT(MemAdviseSetReadMostly),
  __GPU_RT(MemAdviseUnsetReadMostly),
  __GPU_RT(MemAdviseSetPreferredLocation),
  __GPU_RT(MemAdviseUnsetPreferredLocation),
  __GPU_RT(MemAdviseSetAccessedBy),
  __GPU_RT(MemAdviseUnsetAccessedBy)
};
enum __GPU_RT(MemPoolAttr) { __GPU_RT(MemPoolAttrReleaseThreshold) };
enum __GPU_RT(ComputeMode) {
  __GPU_RT(ComputeModeDefault),
  __GPU_RT(ComputeModeExclusive),
  __GPU_RT(ComputeModeProhibited),
  __GPU_RT(ComputeModeExclusiveProcess)
};
enum __GPU_RT(StreamCaptureMode) {
  __GPU_RT(StreamCaptureModeGlobal),
  __GPU_RT(StreamCaptureModeThreadLocal),
  __GPU_RT(StreamCaptureModeRelaxed)
};
enum __GPU_RT(StreamCaptureStatus) {
  __GPU_RT(StreamCaptureStatusNone),
  __GPU_RT(StreamCaptureStatusActive),
  __GPU_RT(StreamCaptureStatusInvalidated)
};

constexpr __GPU_RT(Stream_t) __GPU_RT(StreamLegacy){}, __GPU_RT(StreamPerThread){};
enum {
  __GPU_RT(StreamNonBlocking) = 1,
  __GPU_RT(EventDefault) = 0,
  __GPU_RT(EventBlockingSync) = 1,
  __GPU_RT(EventDisableTiming) = 2,
  __GPU_RT(EventInterprocess) = 4,
  __GPU_RT(HostAllocDefault) = 0,
  __GPU_RT(HostAllocPortable) = 1,
  __GPU_RT(HostAllocMapped) = 2,
  __GPU_RT(HostAllocWriteCombined) = 4,
  __GPU_RT(HostRegisterDefault) = 0,
  __GPU_RT(HostRegisterPortable) = 1,
  __GPU_RT(HostRegisterMapped) = 2,
  __GPU_RT(MemAttachGlobal) = 1,
  __GPU_RT(MemAttachHost) = 2,
  __GPU_RT(MemAttachSingle) = 4,
  __GPU_RT(DeviceScheduleAuto) = 0,
  __GPU_RT(DeviceScheduleSpin) = 1,
  __GPU_RT(DeviceScheduleYield) = 2,
  __GPU_RT(DeviceScheduleBlockingSync) = 4,
  __GPU_RT(DeviceMapHost) = 8,
  __GPU_RT(IpcMemLazyEnablePeerAccess) = 1,
  __GPU_RT(SharedmemCarveoutMaxL1) = 0,
  __GPU_RT(SharedmemCarveoutMaxShared) = 100,
  __GPU_RT(CpuDeviceId) = -1
};

// Kernels take these by value.
struct __GPU_RT(Extent) {
  size_t width, height, depth;
};
struct __GPU_RT(Pos) {
  size_t x, y, z;
};
struct __GPU_RT(PitchedPtr) {
  void* ptr;
  size_t pitch, xsize, ysize;
};

struct __GPU_RT(DeviceProp) : __gpu::DeviceProperties {};

struct __GPU_RT(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

struct __GPU_RT(PointerAttributes) {
  __GPU_RT(MemoryType) type;
  int device;
  void *devicePointer, *hostPointer;
};

struct __GPU_RT(IpcMemHandle_t) {
  char reserved[64];
};

struct __GPU_RT(KernelNodeParams) {
  void* func;
  dim3 gridDim, blockDim;
  unsigned int sharedMemBytes;
  void **kernelParams, **extra;
};

__GPU_HOST_API(const char*, __GPU_RT(GetErrorString), __GPU_RT(GetErrorName));

// Devices.
__GPU_HOST_API(__GPU_RT(Error_t), __GPU_RT(GetDevice), __GPU_RT(SetDevice),
               __GPU_RT(GetDeviceCount), __GPU_RT(GetDeviceProperties),
               __GPU_RT(DeviceGetAttribute), __GPU_RT(DeviceSynchronize), __GPU_RT(DeviceReset),
               __GPU_RT(ChooseDevice), __GPU_RT(SetDeviceFlags), __GPU_RT(GetDeviceFlags),
               __GPU_RT(DeviceSetLimit), __GPU_RT(DeviceGetLimit), __GPU_RT(DeviceSetCacheConfig),
               __GPU_RT(DeviceGetCacheConfig), __GPU_RT(DeviceSetSharedMemConfig),
               __GPU_RT(DeviceCanAccessPeer), __GPU_RT(DeviceEnablePeerAccess),
               __GPU_RT(DeviceDisablePeerAccess), __GPU_RT(DeviceGetStreamPriorityRange),
               __GPU_RT(DeviceGetPCIBusId), __GPU_RT(DeviceGetDefaultMemPool),
               __GPU_RT(DriverGetVersion), __GPU_RT(RuntimeGetVersion), __GPU_RT(GetLastError),
               __GPU_RT(PeekAtLastError));

// Memory.
__GPU_HOST_API(__GPU_RT(Error_t), __GPU_RT(Malloc), __GPU_RT(MallocAsync), __GPU_RT(MallocManaged),
               __GPU_RT(MallocHost), __GPU_RT(MallocPitch), __GPU_RT(Malloc3D),
               __GPU_RT(MallocArray), __GPU_RT(MallocFromPoolAsync), __GPU_RT(Free),
               __GPU_RT(FreeAsync), __GPU_RT(FreeHost), __GPU_RT(FreeArray), __GPU_RT(HostAlloc),
               __GPU_RT(HostRegister), __GPU_RT(HostUnregister), __GPU_RT(HostGetDevicePointer),
               __GPU_RT(Memcpy), __GPU_RT(MemcpyAsync), __GPU_RT(Memcpy2D), __GPU_RT(Memcpy2DAsync),
               __GPU_RT(Memcpy3D), __GPU_RT(Memcpy3DAsync), __GPU_RT(MemcpyPeer),
               __GPU_RT(MemcpyPeerAsync), __GPU_RT(MemcpyToSymbol), __GPU_RT(MemcpyToSymbolAsync),
               __GPU_RT(MemcpyFromSymbol), __GPU_RT(MemcpyFromSymbolAsync), __GPU_RT(Memset),
               __GPU_RT(MemsetAsync), __GPU_RT(Memset2D), __GPU_RT(Memset2DAsync),
               __GPU_RT(MemGetInfo), __GPU_RT(MemPrefetchAsync), __GPU_RT(MemAdvise),
               __GPU_RT(MemPoolSetAttribute), __GPU_RT(MemPoolTrimTo), __GPU_RT(GetSymbolAddress),
               __GPU_RT(GetSymbolSize), __GPU_RT(PointerGetAttributes), __GPU_RT(IpcGetMemHandle),
               __GPU_RT(IpcOpenMemHandle), __GPU_RT(IpcCloseMemHandle));

// Streams, events and graphs.
__GPU_HOST_API(__GPU_RT(Error_t), __GPU_RT(StreamCreate), __GPU_RT(StreamCreateWithFlags),
               __GPU_RT(StreamCreateWithPriority), __GPU_RT(StreamDestroy),
               __GPU_RT(StreamSynchronize), __GPU_RT(StreamQuery), __GPU_RT(StreamWaitEvent),
               __GPU_RT(StreamAddCallback), __GPU_RT(StreamAttachMemAsync),
               __GPU_RT(StreamBeginCapture), __GPU_RT(StreamEndCapture),
               __GPU_RT(StreamIsCapturing), __GPU_RT(EventCreate), __GPU_RT(EventCreateWithFlags),
               __GPU_RT(EventDestroy), __GPU_RT(EventRecord), __GPU_RT(EventQuery),
               __GPU_RT(EventSynchronize), __GPU_RT(EventElapsedTime), __GPU_RT(GraphCreate),
               __GPU_RT(GraphDestroy), __GPU_RT(GraphInstantiate),
               __GPU_RT(GraphInstantiateWithFlags), __GPU_RT(GraphLaunch),
               __GPU_RT(GraphExecDestroy), __GPU_RT(GraphExecUpdate), __GPU_RT(GraphGetNodes),
               __GPU_RT(GraphAddKernelNode));

// Kernels.
__GPU_HOST_API(__GPU_RT(Error_t), __GPU_RT(LaunchKernel), __GPU_RT(LaunchKernelEx),
               __GPU_RT(LaunchCooperativeKernel), __GPU_RT(LaunchHostFunc),
               __GPU_RT(FuncSetAttribute), __GPU_RT(FuncGetAttributes),
               __GPU_RT(FuncSetCacheConfig), __GPU_RT(OccupancyMaxActiveBlocksPerMultiprocessor),
               __GPU_RT(OccupancyMaxPotentialBlockSize));
