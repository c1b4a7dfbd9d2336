// The model under both vendors' names, and the functions through which a test controls it.
#include "model.h"
#include "textures.h"

using std::to_string;

#define EXPORT(name, parameters, ...)              \
  extern "C" int name parameters {                 \
    std::lock_guard<std::mutex> lock(model.mutex); \
    if (int status = enter(#name)) return status;  \
    __VA_ARGS__;                                   \
    return success;                                \
  }
#define BOTH(cuda, hip, parameters, ...) \
  EXPORT(cuda, parameters, __VA_ARGS__) EXPORT(hip, parameters, __VA_ARGS__)

// A caller can do nothing about a failed release, so these take effect even then.
#define RELEASE_BY(name, ...)                      \
  extern "C" int name(char* handle) {              \
    std::lock_guard<std::mutex> lock(model.mutex); \
    __VA_ARGS__;                                   \
    return enter(#name);                           \
  }
#define RELEASE(name, kind) RELEASE_BY(name, destroy(kind, handle))

static int cuda_attribute(int attribute, int device) {
  int sm = architecture(device);
  std::map<int, int> values = {
      {10, 32}, {16, sm}, {75, sm / 10}, {76, sm % 10}, {97, sm < 80 ? 64 << 10 : 227 << 10},
      {115, 0}};
  return values.at(attribute);
}

static int hip_attribute(int attribute, int device) {
  bool is_cdna = model.gpus.at(device)[3] == '9';
  std::map<int, int> values = {{63, is_cdna ? 304 : 48}, {74, 64 << 10}, {87, is_cdna ? 64 : 32}};
  return values.at(attribute);
}

static void describe(char* properties, size_t size, size_t name, int device) {
  memset(properties, 'x', size);
  strcpy(properties + name, (model.gpus.at(device) + ":sramecc+:xnack-").c_str());
}

static int launch(Function* function, const unsigned (&shape)[7], char* stream, void** arguments) {
  require(function->device == current_device, "a function of another device");
  require(int(shape[6]) <= function->dynamic_shared_bytes, "too much shared memory");
  note(function->name + " on " + to_string(current_device));
  for (unsigned size : shape) note(to_string(size));
  for (int size : model.argument_sizes) note(hex(*arguments++, size));
  return run(stream, [] {});
}

#include "launch_modes.inc"

static int end_capture(char* stream, char** graph) {
  Object& object = find_here(Kind::stream, stream);
  require(object.is_capturing, "no capture to end");
  object.is_capturing = false;
  find(Kind::graph, *graph = create(Kind::graph)).work.swap(object.work);
  return success;
}

// clang-format off
BOTH(cuInit, hipInit, (unsigned), if (model.gpus.empty()) return no_device)
BOTH(cuDriverGetVersion, hipRuntimeGetVersion, (int* out), *out = model.settings["version"])
BOTH(cuDeviceGetCount, hipGetDeviceCount, (int* out), *out = model.gpus.size())
BOTH(cuDeviceGet, hipDeviceGet, (int* out, int ordinal), *out = ordinal)
BOTH(cuDeviceGetName, hipDeviceGetName, (char* out, int size, int), snprintf(out, size, "Double"))
BOTH(cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t* out, int), *out = model.settings["memory"])
EXPORT(cuDeviceGetAttribute, (int* out, int which, int gpu), *out = cuda_attribute(which, gpu))
EXPORT(hipDeviceGetAttribute, (int* out, int which, int gpu), *out = hip_attribute(which, gpu))
EXPORT(hipGetDevicePropertiesR0600, (char* out, int gpu), describe(out, 1472, 1160, gpu))
EXPORT(hipGetDeviceProperties, (char* out, int gpu), describe(out, 792, 396, gpu))

EXPORT(cuDevicePrimaryCtxRetain, (long* out, int gpu), *out = gpu + 1)
EXPORT(cuDevicePrimaryCtxRelease_v2, (int), )
EXPORT(cuCtxSynchronize, (), )
EXPORT(cuCtxGetCurrent, (long* out), *out = current_device + 1)
EXPORT(cuCtxSetCurrent, (long context), current_device = context - 1)
EXPORT(hipGetDevice, (int* out), *out = current_device = std::max(current_device, 0))
EXPORT(hipSetDevice, (int gpu), current_device = gpu)

BOTH(cuMemGetInfo_v2, hipMemGetInfo, (size_t* free, size_t* total),
     *free = free_memory(), *total = model.settings["memory"])
BOTH(cuMemAlloc_v2, hipMalloc, (char** out, size_t bytes), return allocate(out, bytes))
BOTH(cuMemHostAlloc, hipHostMalloc, (char** out, size_t bytes, unsigned), return allocate(out, bytes))
BOTH(cuMemFree_v2, hipFree, (char* address), destroy(Kind::memory, address))
BOTH(cuMemFreeHost, hipHostFree, (char* address), destroy(Kind::memory, address))
BOTH(cuMemsetD8Async, hipMemsetD8Async, (uint8_t* to, uint8_t word, size_t n, char* stream),
     fill(to, word, n, stream))
BOTH(cuMemsetD16Async, hipMemsetD16Async, (uint16_t* to, uint16_t word, size_t n, char* stream),
     fill(to, word, n, stream))
BOTH(cuMemsetD32Async, hipMemsetD32Async, (uint32_t* to, uint32_t word, size_t n, char* stream),
     fill(to, word, n, stream))
EXPORT(cuMemcpyAsync, (char* to, char* from, size_t n, char* stream), copy(to, from, n, stream))
EXPORT(hipMemcpyAsync, (char* to, char* from, size_t n, int way, char* stream),
       require(way == 4, "a fixed direction"), copy(to, from, n, stream))

BOTH(cuStreamCreate, hipStreamCreateWithFlags, (char** out, unsigned), *out = create(Kind::stream))
BOTH(cuStreamQuery, hipStreamQuery, (char* stream), find_here(Kind::stream, stream);
     if (model.settings["busy"]) return not_ready)
BOTH(cuStreamSynchronize, hipStreamSynchronize, (char* stream),
     require(!find_here(Kind::stream, stream).is_capturing, "waiting for a capture"))
BOTH(cuStreamWaitEvent, hipStreamWaitEvent, (char* stream, char* event, unsigned),
     find_here(Kind::stream, stream), find(Kind::event, event))
BOTH(cuEventCreate, hipEventCreateWithFlags, (char** out, unsigned), *out = create(Kind::event))
BOTH(cuEventRecord, hipEventRecord, (char* event, char* stream),
     find_here(Kind::event, event).is_stream_alive = find_here(Kind::stream, stream).is_stream_alive)
EXPORT(cuEventQuery, (char* event), find(Kind::event, event))
EXPORT(cuEventSynchronize, (char* event), find(Kind::event, event))
EXPORT(hipEventQuery, (char* event), ask_hip_event(event))
EXPORT(hipEventSynchronize, (char* event), ask_hip_event(event))
BOTH(cuEventElapsedTime, hipEventElapsedTime, (float* out, char*, char*), *out = 1.5f)

EXPORT(cuModuleLoadDataEx, (char** out, char* image), return load(out, image, false))
EXPORT(hipModuleLoadData, (char** out, char* image), return load(out, image, true))
BOTH(cuModuleGetFunction, hipModuleGetFunction, (Function** out, char* module, char* name),
     find_here(Kind::module, module);
     *out = &model.functions[name + to_string(current_device)];
     (*out)->name = name, (*out)->device = current_device)
BOTH(cuModuleGetGlobal_v2, hipModuleGetGlobal, (char** out, size_t* size, char* module, char*),
     *size = find_here(Kind::module, module).bytes.size(), *out = module)
BOTH(cuFuncGetAttribute, hipFuncGetAttribute, (int* out, int which, Function*),
     *out = which == 0 ? model.settings["block_threads"] : 1024)
EXPORT(cuFuncSetAttribute, (Function* function, int which, int bytes),
       if (which == 14) return function->allows_large_clusters = bytes, success;
       require(bytes + 1024 <= cuda_attribute(97, current_device), "too much shared memory"),
       function->dynamic_shared_bytes = bytes)
BOTH(cuLaunchKernel, hipModuleLaunchKernel,
     (Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
      unsigned bz, unsigned shared, char* stream, void** arguments, void** extra),
     require(!extra, "arguments in `extra`"),
     launch(function, {gx, gy, gz, bx, by, bz, shared}, stream, arguments))

BOTH(cuStreamBeginCapture_v2, hipStreamBeginCapture, (char* stream, int),
     find_here(Kind::stream, stream).is_capturing = true)
BOTH(cuStreamEndCapture, hipStreamEndCapture, (char* stream, char** out), end_capture(stream, out))
BOTH(cuStreamIsCapturing, hipStreamIsCapturing, (char* stream, int* out),
     *out = find_here(Kind::stream, stream).is_capturing)
BOTH(cuThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode, (int*), )
BOTH(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, (char** out, char* graph, uint64_t),
     find(Kind::graph, *out = create(Kind::graph)).work = find(Kind::graph, graph).work)
BOTH(cuGraphLaunch, hipGraphLaunch, (char* graph, char* stream),
     for (auto& work : find_here(Kind::graph, graph).work) run(stream, work))

EXPORT(cuArray3DCreate_v2, (char** out, ArrayDescription* it), return create_array(out, *it))
EXPORT(cuMipmappedArrayCreate, (char** out, ArrayDescription* it, unsigned levels),
       create_mipmap(out, *it, levels))
EXPORT(cuMipmappedArrayGetLevel, (char** out, char* mipmap, unsigned index),
       *out = mipmap_level(mipmap, index))
EXPORT(cuMemcpy3DAsync_v2, (BoxCopy* box, char* stream), copy_box(*box, stream))
EXPORT(cuSurfObjectCreate, (char** out, Resource* resource), create_image_object(out, *resource))
EXPORT(cuTexObjectCreate, (char** out, Resource* resource, Sampling* it, void*),
       note("mode " + to_string(it->address[0]) + " filter " + to_string(it->filter)),
       note("flags " + to_string(it->flags)), create_image_object(out, *resource))
RELEASE_BY(cuArrayDestroy, destroy_array(handle))
RELEASE_BY(cuMipmappedArrayDestroy, destroy_array(handle))
RELEASE_BY(cuTexObjectDestroy, destroy_image_object(handle))
RELEASE_BY(cuSurfObjectDestroy, destroy_image_object(handle))

RELEASE(cuStreamDestroy_v2, Kind::stream) RELEASE(hipStreamDestroy, Kind::stream)
RELEASE(cuEventDestroy_v2, Kind::event) RELEASE(hipEventDestroy, Kind::event)
RELEASE(cuModuleUnload, Kind::module) RELEASE(hipModuleUnload, Kind::module)
RELEASE(cuGraphDestroy, Kind::graph) RELEASE(hipGraphDestroy, Kind::graph)
RELEASE(cuGraphExecDestroy, Kind::graph) RELEASE(hipGraphExecDestroy, Kind::graph)

extern "C" {
const char* hipGetErrorName(int) { return "DOUBLE_ERROR"; }
const char* hipGetErrorString(int) { return "as the test asked"; }
int cuGetErrorName(int status, const char** out) { return !(*out = hipGetErrorName(status)); }
int cuGetErrorString(int status, const char** out) { return !(*out = hipGetErrorString(status)); }

void double_add_gpu(const char* target) { model.gpus.push_back(target); }
void double_set(const char* name, long value) { model.settings[name] = value; }
void double_log_arguments(const int* sizes, size_t n) { model.argument_sizes.assign(sizes, sizes + n); }
char* double_take_log() { char* log = strdup(model.log.c_str()); model.log.clear(); return log; }
void double_set_capturing(char* stream, bool is_on) { find(Kind::stream, stream).is_capturing = is_on; }
void double_fail_call_after(long calls) { model.settings["failing_call"] = model.calls + calls + 1; }
char* double_create_stream() { return create(Kind::stream); }
void double_destroy_stream(char* stream) { destroy(Kind::stream, stream); }
int double_current_device() { return current_device; }
long double_count(Kind kind) {
  long count = 0;
  for (auto& [address, object] : model.objects) count += object->kind == kind;
  return count;
}
}
// clang-format on
