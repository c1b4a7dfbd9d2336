// Loaded ahead of the CUDA runtime, this holds a trial at the first launch of each kernel.
//
//   HUNT_CONTENDERS      the folder of the other builds
//   HUNT_RESULTS         the file that gets a line of JSON for each trial
//   HUNT_LOCK            a file whose lock lets one program at a time run kernels
//   HUNT_EVERY_INSTANCE  if set, each instance of a template counts as a kernel of its own
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>

#include <fstream>
#include <functional>
#include <map>

#include "memory.h"
#include "trial.h"

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace hunt {
namespace {

struct Program {
  std::map<CUdeviceptr, size_t> allocations;
  // By the addresses that stand for them on the host.
  std::map<const void*, Region> variables;
  // The kernels that still await a trial, with the threads of their largest launch so far.
  std::map<std::string, double> pending;
};

// Kernels are registered before this library's variables are constructed, and memory is freed
// after they are destroyed.
Program& program() {
  static Program* program = new Program;
  return *program;
}

std::string family_of(const std::string& name) {
  return getenv("HUNT_EVERY_INSTANCE") ? name : name.substr(0, name.find('<'));
}

std::vector<Region> regions() {
  std::vector<Region> regions;
  for (auto [address, bytes] : program().allocations) regions.push_back({address, bytes, ""});
  for (auto [symbol, region] : program().variables) {
    // nvcc registers even the variables that it has dropped.
    if (cudaGetSymbolAddress(reinterpret_cast<void**>(&region.address), symbol) == cudaSuccess)
      regions.push_back(region);
  }
  cudaGetLastError();
  return regions;
}

void consider(const Launch& launch) {
  const char* symbol;
  REQUIRE(cuFuncGetName(&symbol, launch.kernel));
  std::string name = source_name(symbol);
  auto& pending = program().pending;
  auto largest = pending.find(family_of(name));
  const dim3 &grid = launch.grid, &block = launch.block;
  double threads = 1.0 * grid.x * grid.y * grid.z * block.x * block.y * block.z;
  if (largest == pending.end() || threads <= 2 * largest->second) return;
  largest->second = threads;

  static std::vector<Contender> contenders = load_contenders(getenv("HUNT_CONTENDERS"));
  fprintf(stderr, "trying %s\n", name.c_str());
  REQUIRE(cuCtxSynchronize());
  Outcome outcome = run_trial(name, launch, regions(), contenders);
  std::ofstream(getenv("HUNT_RESULTS"), std::ios::app) << outcome.json << std::endl;
  if (outcome.settled) pending.erase(largest);
  // What is left of the program would only repeat its launches and check them.
  if (pending.empty()) _Exit(EXIT_SUCCESS);
}

// `find` gives the launch's kernel, and `proceed` makes the launch that the program asked for.
cudaError_t intercept(Launch launch, const std::function<int(CUfunction*)>& find,
                      const std::function<cudaError_t()>& proceed) {
  thread_local bool is_in_trial = false;
  if (is_in_trial) return proceed();
  static int lock = open(getenv("HUNT_LOCK"), O_RDWR | O_CREAT, 0600);
  // This makes a context current.
  REQUIRE(CUresult(REAL(cudaFree)(nullptr)));
  REQUIRE(CUresult(find(&launch.kernel)));
  flock(lock, LOCK_EX);
  is_in_trial = true;
  consider(launch);
  is_in_trial = false;
  cudaError_t result = proceed();
  REQUIRE(cuCtxSynchronize());
  flock(lock, LOCK_UN);
  return result;
}

cudaError_t note_allocation(cudaError_t result, void* const* address, size_t bytes) {
  if (result == cudaSuccess && bytes) program().allocations[CUdeviceptr(*address)] = bytes;
  return result;
}

}  // namespace
}  // namespace hunt

using namespace hunt;

extern "C" {

void __cudaRegisterFunction(void** binary, const char* stub, char* function, const char* symbol,
                            int limit, uint3* thread, uint3* block, dim3* threads, dim3* blocks,
                            int* warp) {
  // The namespace has this library's kernels, and those that make a program's inputs.
  if (std::string name = source_name(symbol); name.rfind("hunt::", 0))
    program().pending[family_of(name)] = 0;
  REAL(__cudaRegisterFunction)(binary, stub, function, symbol, limit, thread, block, threads,
                               blocks, warp);
}

void __cudaRegisterVar(void** binary, char* host, char* device, const char* symbol, int external,
                       size_t bytes, int constant, int global) {
  if (bytes) program().variables[host] = {0, bytes, source_name(symbol)};
  REAL(__cudaRegisterVar)(binary, host, device, symbol, external, bytes, constant, global);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return intercept(
      {nullptr, grid, block, arguments, shared_bytes},
      [&](CUfunction* function) { return cuKernelGetFunction(function, kernel); },
      [&] {
        return REAL(__cudaLaunchKernel)(kernel, grid, block, arguments, shared_bytes, stream);
      });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* shape, const void* stub,
                                void** arguments) {
  return intercept(
      {nullptr, shape->gridDim, shape->blockDim, arguments, shape->dynamicSmemBytes},
      [&](CUfunction* function) { return cudaGetFuncBySymbol(function, stub); },
      [&] { return REAL(cudaLaunchKernelExC)(shape, stub, arguments); });
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return note_allocation(REAL(cudaMalloc)(address, bytes), address, bytes);
}

cudaError_t cudaMallocAsync(void** address, size_t bytes, cudaStream_t) {
  return cudaMalloc(address, bytes);
}

cudaError_t cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  cudaError_t result = REAL(cudaMallocPitch)(address, pitch, width, height);
  return note_allocation(result, address, *pitch * height);
}

cudaError_t cudaFree(void* address) {
  program().allocations.erase(CUdeviceptr(address));
  return REAL(cudaFree)(address);
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t) { return cudaFree(address); }
}
