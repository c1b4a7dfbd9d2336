// Ordered atomic operations for AMD and the CPU, whose back ends keep orders and scopes.
#pragma once

namespace __gpu::ordered {

template <Scope Within>
__GPU_INLINE void mark(const void* address, u32 access, int order) {
  marks::end_atomic();
  marks::order<Within>(address, access | (is_acquire(order) ? marks::acquires : 0) |
                                    (is_release(order) ? marks::releases : 0));
}

template <Scope Within>
__GPU_INLINE void fence(int order) {
  if (order == __ATOMIC_RELAXED) return;
#if defined(__GPU_SIM__)
  mark<Within>(nullptr, 0, order);
#elif defined(__GPU_TARGET_CPU__)
  // One host thread runs the whole block.
  Within == Scope::block ? __atomic_signal_fence(order) : __atomic_thread_fence(order);
#else
#define __GPU_FENCE(order)                                                          \
  if constexpr (Within == Scope::block) __builtin_amdgcn_fence(order, "workgroup"); \
  if constexpr (Within == Scope::device) __builtin_amdgcn_fence(order, "agent");    \
  if constexpr (Within == Scope::system) __builtin_amdgcn_fence(order, "")
  if (order == __ATOMIC_SEQ_CST) {
    __GPU_FENCE(__ATOMIC_SEQ_CST);
  } else if (order == __ATOMIC_ACQ_REL) {
    __GPU_FENCE(__ATOMIC_ACQ_REL);
  } else if (order == __ATOMIC_RELEASE) {
    __GPU_FENCE(__ATOMIC_RELEASE);
  } else {
    __GPU_FENCE(__ATOMIC_ACQUIRE);
  }
#undef __GPU_FENCE
#endif
}

// The simulator runs on one host thread, and learns the order from the marks.
#ifdef __GPU_SIM__
#define __GPU_ORDER(order) __ATOMIC_RELAXED
#else
#define __GPU_ORDER(order) order
#endif

template <Scope Within, class Bits>
__GPU_INLINE Bits load(const Bits* address, int order) {
  marks::begin_atomic<Within>();
  const Bits value =
      __scoped_atomic_load_n(address, __GPU_ORDER(without_release(order)), memory_scope<Within>);
  mark<Within>(address, marks::reads, order);
  return value;
}

template <Scope Within, class Bits>
__GPU_INLINE void store(Bits* address, Bits value, int order) {
  marks::begin_atomic<Within>();
  __scoped_atomic_store_n(address, value,
                          __GPU_ORDER(order == __ATOMIC_ACQ_REL ? __ATOMIC_RELEASE : order),
                          memory_scope<Within>);
  mark<Within>(address, marks::writes, order);
}

// Leaves in `expected` what the memory held.
template <Scope Within, class Bits>
__GPU_INLINE bool compare_exchange(Bits* address, Bits& expected, Bits desired, int success,
                                   int failure) {
  marks::begin_atomic<Within>();
  const bool is_swapped =
      __scoped_atomic_compare_exchange_n(address, &expected, desired, false, __GPU_ORDER(success),
                                         __GPU_ORDER(failure), memory_scope<Within>);
  mark<Within>(address, marks::reads | (is_swapped ? marks::writes : 0),
               is_swapped ? success : failure);
  return is_swapped;
}

// For integers, and for the sum of floats or doubles. Returns the old value.
template <Atomic Op, Scope Within, class T>
__GPU_INLINE T fetch(T* address, T value, int order) {
  T old;
  marks::begin_atomic<Within>();
#define __GPU_FETCH(name, builtin)  \
  if constexpr (Op == Atomic::name) \
  old = __scoped_atomic_##builtin(address, value, __GPU_ORDER(order), memory_scope<Within>)
  __GPU_FETCH(add, fetch_add);
  __GPU_FETCH(exchange, exchange_n);
  __GPU_FETCH(min, fetch_min);
  __GPU_FETCH(max, fetch_max);
  __GPU_FETCH(bit_and, fetch_and);
  __GPU_FETCH(bit_or, fetch_or);
  __GPU_FETCH(bit_xor, fetch_xor);
#undef __GPU_FETCH
  mark<Within>(address, marks::reads | marks::writes, order);
  return old;
}

#undef __GPU_ORDER

}  // namespace __gpu::ordered
