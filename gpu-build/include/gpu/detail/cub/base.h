// What all the collectives need: a thread's rank, and storage that no constructor touches.
#pragma once

#include "../hide_macros.inc"

#define __GPU_UNROLL _Pragma("unroll")

namespace __GPU_CUB {

// The value type of a sort that has only keys.
struct NullType {
  using value_type = NullType;
  NullType() = default;
  template <class T>
  __GPU_HOST_INLINE explicit NullType(const T&) {}
  template <class T>
  __GPU_HOST_INLINE NullType& operator=(const T&) {
    return *this;
  }
  __GPU_HOST_INLINE bool operator==(const NullType&) const { return true; }
  __GPU_HOST_INLINE bool operator!=(const NullType&) const { return false; }
};

// Room for a `T`, which can be `__shared__` or in a union whatever `T`'s constructors are.
template <class T>
struct Uninitialized {
  alignas(T) unsigned char storage[sizeof(T)];
  __GPU_HOST_INLINE T& Alias() { return reinterpret_cast<T&>(*this); }
};

namespace detail {

// The threads of the warps into which a block is divided. The CPU's wave of 64 holds two.
#if defined(__GPU_SOURCE_HIP__) && defined(__GPU_WAVE_SIZE__)
constexpr int warp_threads = __GPU_WAVE_SIZE__;
#else
constexpr int warp_threads = 32;
#endif

template <bool Condition, class IfTrue, class IfFalse>
using select = typename ::std::conditional<Condition, IfTrue, IfFalse>::type;

constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }
constexpr bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }

template <class T>
__GPU_HOST_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

// The threads of a block, in the order in which x counts fastest.
template <int DimX, int DimY, int DimZ>
struct Block {
  static constexpr int size = DimX * DimY * DimZ;
  static constexpr int most = size;

  static __GPU_INLINE unsigned count() { return size; }
  static __GPU_INLINE unsigned rank() {
    return (DimZ == 1 ? 0 : __gpu::thread_idx<2>() * (DimX * DimY)) +
           (DimY == 1 ? 0 : __gpu::thread_idx<1>() * DimX) + __gpu::thread_idx<0>();
  }
  static __GPU_INLINE void sync() { __gpu::barrier(); }
};

// What a collective uses when its constructor is given no storage.
template <class Storage>
__GPU_INLINE Storage& private_storage() {
  __shared__ Storage storage;
  return storage;
}

// An array in shared memory.
template <class T, int Length>
struct Slots {
  Uninitialized<T> slots[Length];
  __GPU_INLINE T& operator[](unsigned index) { return slots[index].Alias(); }
};

struct Empty {};

}  // namespace detail
}  // namespace __GPU_CUB

#include "../restore_macros.inc"
