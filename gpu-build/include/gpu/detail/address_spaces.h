// Which memory a pointer leads to, and addresses that count within one kind of memory.
#pragma once

#ifdef __GPU_TARGET_NVPTX__

#define __GPU_ADDRESS_SPACE(name, Name, ptx, number)                                  \
  __GPU_FUNCTION unsigned int __is##Name(const void* pointer) {                       \
    return __nvvm_isspacep_##ptx(pointer);                                            \
  }                                                                                   \
  __GPU_FUNCTION __gpu::usize __cvta_generic_to_##name(const void* pointer) {         \
    return (__gpu::usize)(const __attribute__((address_space(number))) void*)pointer; \
  }                                                                                   \
  __GPU_FUNCTION void* __cvta_##name##_to_generic(__gpu::usize address) {             \
    return (void*)(__attribute__((address_space(number))) void*)address;              \
  }

__GPU_FUNCTION __gpu::usize __cvta_generic_to_grid_constant(const void* pointer) {
  __gpu::usize address;
  asm("cvta.to.param.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return address;
}
__GPU_FUNCTION void* __cvta_grid_constant_to_generic(__gpu::usize address) {
  void* pointer;
  asm("cvta.param.u64 %0, %1;" : "=l"(pointer) : "l"(address));
  return pointer;
}

#else

namespace __gpu {

// The build defines these from the module's `__constant__` variables. The first gives 0 for a
// pointer that is neither in one nor within `slack` bytes after it.
extern "C" __device__ u32 __gpu_constant_address(const void* pointer, u64 slack);
extern "C" __device__ void* __gpu_constant_pointer(u32 address);

__GPU_INLINE bool is_constant(const void* pointer) { return __gpu_constant_address(pointer, 0); }
__GPU_INLINE u32 constant_address(const void* pointer) {
  // The end of one variable may be the start of another.
  return __gpu_constant_address(pointer, !is_constant(pointer));
}
__GPU_INLINE void* constant_pointer(u32 address) { return __gpu_constant_pointer(address); }

#ifdef __GPU_TARGET_AMDGCN__

__GPU_INLINE bool is_local(const void* pointer) {
  return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)pointer);
}
__GPU_INLINE u32 local_address(const void* pointer) {
  return usize((const __attribute__((address_space(5))) void*)pointer);
}
__GPU_INLINE void* local_pointer(u32 address) {
  return (void*)(__attribute__((address_space(5))) void*)usize(address);
}

#else

// A local variable lies in the block's frame, or on the host's stack.
extern "C" {
__device__ usize __gpu_cpu_frame_bytes();
__device__ usize __gpu_cpu_stack_top();
__device__ usize __gpu_cpu_stack_pointer();
}

// A function may use a little of the stack below its pointer.
constexpr usize stack_slack = 256;

__GPU_INLINE usize frame_start() { return usize(__gpu_cpu_block()->frame); }
__GPU_INLINE bool is_local(const void* pointer) {
  const usize at = usize(pointer);
  return (at - frame_start() < __gpu_cpu_frame_bytes()) |
         ((at < __gpu_cpu_stack_top()) & (at >= __gpu_cpu_stack_pointer() - stack_slack));
}

// Addresses count up from the frame's start, and down from above the stack's top.
__GPU_INLINE usize stack_origin() { return (__gpu_cpu_stack_top() + (1 << 20)) & -4096ull; }
__GPU_INLINE u32 local_address(const void* pointer) {
  const usize offset = usize(pointer) - frame_start();
  return offset < __gpu_cpu_frame_bytes() + !!__gpu_cpu_frame_bytes()
             ? offset
             : usize(pointer) - stack_origin();
}
__GPU_INLINE void* local_pointer(u32 address) {
  return (void*)((i32(address) < 0 ? stack_origin() : frame_start()) + i32(address));
}

#endif

__GPU_INLINE bool is_global(const void* pointer) {
  return !is_shared(pointer) & !is_local(pointer) & !is_constant(pointer);
}
__GPU_INLINE usize global_address(const void* pointer) { return usize(pointer); }
__GPU_INLINE void* global_pointer(usize address) { return (void*)address; }

}  // namespace __gpu

#define __GPU_ADDRESS_SPACE(name, Name, ptx, number)                          \
  __GPU_FUNCTION unsigned int __is##Name(const void* pointer) {               \
    return __gpu::is_##name(pointer);                                         \
  }                                                                           \
  __GPU_FUNCTION __gpu::usize __cvta_generic_to_##name(const void* pointer) { \
    return __gpu::name##_address(pointer);                                    \
  }                                                                           \
  __GPU_FUNCTION void* __cvta_##name##_to_generic(__gpu::usize address) {     \
    return __gpu::name##_pointer(address);                                    \
  }

// A thread has a copy of such a parameter.
__GPU_FUNCTION __gpu::usize __cvta_generic_to_grid_constant(const void* pointer) {
  return __gpu::local_address(pointer);
}
__GPU_FUNCTION void* __cvta_grid_constant_to_generic(__gpu::usize address) {
  return __gpu::local_pointer(address);
}

#endif

__GPU_ADDRESS_SPACE(global, Global, global, 1)
__GPU_ADDRESS_SPACE(shared, Shared, shared, 3)
__GPU_ADDRESS_SPACE(constant, Constant, const, 4)
__GPU_ADDRESS_SPACE(local, Local, local, 5)
#undef __GPU_ADDRESS_SPACE
