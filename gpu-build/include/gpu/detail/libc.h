// Device versions of the C library's functions. They overload the host's, which come after them
// so that `std::` gets both.
#pragma once

#define __GPU_CHECK_PRINT_COUNT(count)                             \
  __attribute__((diagnose_if(count > ::__gpu::max_print_arguments, \
                             "a kernel can print at most 256 values in one call", "error")))

// Like CUDA's, it returns the number of arguments.
template <class... T>
__attribute__((format(printf, 1, 2))) __GPU_INLINE int printf(const char* format, T... arguments)
    __GPU_CHECK_PRINT_COUNT(sizeof...(T)) {
  __gpu::Value values[] = {__gpu::to_value(format), __gpu::to_value(arguments)...};
  __gpu::write_message(__gpu::channel(), __gpu::Message::printf, values, 1 + sizeof...(T));
  return sizeof...(T);
}

// clang's own would take another way to the output, which only NVIDIA's driver has.
#define __builtin_printf printf

// Earlier versions pass variadic arguments in a buffer too, but refuse to read them.
#if __clang_major__ < 22
namespace __gpu {
template <class T>
__GPU_HOST_INLINE T next_argument(__builtin_va_list& list) {
#ifdef __GPU_TARGET_AMDGCN__
  constexpr usize alignment = 4;
#else
  constexpr usize alignment = alignof(T);
#endif
  char* place = __builtin_align_up(static_cast<char*>(list), alignment);
  list = place + sizeof(T);
  struct __attribute__((packed, aligned(alignment))) Slot {
    T value;
  };
  return reinterpret_cast<Slot*>(place)->value;
}
}  // namespace __gpu
#define __builtin_va_arg(list, ...) ::__gpu::next_argument<__VA_ARGS__>(list)
#endif

// What the C library's `assert` calls.
[[noreturn]] static __GPU_INLINE void __assert_fail(const char* expression, const char* file,
                                                    unsigned int line, const char* function) {
  __gpu::fail(__gpu::Failure::assertion, file, line, function, expression);
}

[[noreturn]] __GPU_INLINE void __trap(const char* file = __builtin_FILE(),
                                      unsigned int line = __builtin_LINE(),
                                      const char* function = __builtin_FUNCTION()) {
  __gpu::fail(__gpu::Failure::trap, file, line, function, nullptr);
}
[[noreturn]] static __GPU_INLINE void abort() { __trap(nullptr, 0, nullptr); }
[[noreturn]] __GPU_INLINE void __brkpt() { __trap(nullptr, 0, nullptr); }

static __GPU_INLINE void* memcpy(void* to, const void* from, __gpu::usize size) {
  return __builtin_memcpy(to, from, size);
}
static __GPU_INLINE void* memset(void* to, int byte, __gpu::usize size) {
  return __builtin_memset(to, byte, size);
}

// NVIDIA's driver provides these, and the build does for the other targets.
extern "C" {
__device__ void* malloc(__gpu::usize size) noexcept;
__device__ void free(void* pointer) noexcept;
__device__ void* __cuda_syscall_aligned_malloc(__gpu::usize size, __gpu::usize alignment) noexcept;
}
__GPU_FUNCTION void* __nv_aligned_device_malloc(__gpu::usize size, __gpu::usize alignment) {
  return __cuda_syscall_aligned_malloc(size, alignment);
}

// The math library has read <cstdlib> already.
namespace std {
using ::abort;
using ::free;
using ::malloc;
}  // namespace std

// From version 14 on, libstdc++'s checks call these even in constexpr functions. Later versions of
// clang have device forms of their own, which win over templates.
namespace std {
template <class = void>
__GPU_INLINE void __glibcxx_assert_fail() {}
template <class = void>
[[noreturn]] __GPU_INLINE void __glibcxx_assert_fail(const char* file, int line,
                                                     const char* function, const char* condition) {
  __gpu::fail(__gpu::Failure::assertion, file, line, function, condition);
}
}  // namespace std

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

// clang's <new> has no device forms for the types that need more alignment than `malloc` gives.
#ifdef __cpp_aligned_new
#define __GPU_ALIGNED_NEW(brackets, ...)                                                 \
  __device__ inline void* operator new brackets(size_t size, std::align_val_t alignment, \
                                                ##__VA_ARGS__) {                         \
    return __cuda_syscall_aligned_malloc(size ? size : 1, size_t(alignment));            \
  }                                                                                      \
  __device__ inline void operator delete brackets(void* pointer, std::align_val_t,       \
                                                  ##__VA_ARGS__) noexcept {              \
    free(pointer);                                                                       \
  }
__GPU_ALIGNED_NEW()
__GPU_ALIGNED_NEW([])
__GPU_ALIGNED_NEW(, const std::nothrow_t&)
__GPU_ALIGNED_NEW([], const std::nothrow_t&)
#undef __GPU_ALIGNED_NEW
__device__ inline void operator delete(void* pointer, size_t, std::align_val_t) noexcept {
  free(pointer);
}
__device__ inline void operator delete[](void* pointer, size_t, std::align_val_t) noexcept {
  free(pointer);
}
#endif

// Files count on libstdc++'s <cmath> to bring `std::min` and `std::max`.
#if __has_include(<bits/stl_algobase.h>)
#include <bits/stl_algobase.h>
#endif
