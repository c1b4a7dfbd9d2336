// `malloc` and `free` for the targets whose driver has none.
//
// No kernel includes this file: the build links it into the modules that call them.
#pragma once

#define __GPU_ENTRY(Result, name) \
  extern "C" __device__ __attribute__((always_inline, nodebug)) Result __gpu_heap_##name

#ifdef __GPU_SIM__

// The simulator keeps the heap itself. An allocation has an object, which its pointer must stay in.
extern "C" {
__device__ __gpu::u64 __gpu_sim_marks_tell_allocate(__gpu::u64 size, __gpu::u64 alignment);
__device__ void* __gpu_sim_marks_tell_start_of(__gpu::u64 object);
__device__ void __gpu_sim_marks_tell_free(void* pointer);
}

__GPU_ENTRY(void*, aligned)(size_t size, size_t alignment) {
  if (__builtin_popcountll(alignment) != 1) return nullptr;
  return __gpu_sim_marks_tell_start_of(__gpu_sim_marks_tell_allocate(size, alignment));
}
__GPU_ENTRY(void*, malloc)(size_t size) {
  return __gpu_sim_marks_tell_start_of(__gpu_sim_marks_tell_allocate(size, 1));
}
__GPU_ENTRY(void, free)(void* pointer) { __gpu_sim_marks_tell_free(pointer); }

#else

#include "allocator.h"

// The runtime sets it before the first launch of a kernel that needs it.
extern "C" {
__device__ __gpu::Heap* __gpu_heap;
}

__GPU_ENTRY(void*, aligned)(size_t size, size_t alignment) {
  if (__builtin_popcountll(alignment) != 1) return nullptr;
  return __gpu::heap::allocate(*__gpu_heap, size, alignment);
}
__GPU_ENTRY(void*, malloc)(size_t size) { return __gpu::heap::allocate(*__gpu_heap, size, 1); }
__GPU_ENTRY(void, free)(void* pointer) { __gpu::heap::release(*__gpu_heap, pointer); }

#endif
