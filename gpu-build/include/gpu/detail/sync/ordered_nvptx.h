// Ordered atomic operations for NVIDIA. They are written out, since LLVM drops orders and scopes.
//
// From sm_70 on the instructions carry their order, and only `seq_cst` needs a fence before them.
// Earlier ones are relaxed, and stand between fences.
#pragma once

#define __GPU_IN_SCOPE(head, tail, ...)                      \
  if constexpr (Within == Scope::block)                      \
    asm volatile(head ".cta" tail : __VA_ARGS__ : "memory"); \
  else if constexpr (Within == Scope::device)                \
    asm volatile(head ".gpu" tail : __VA_ARGS__ : "memory"); \
  else                                                       \
    asm volatile(head ".sys" tail : __VA_ARGS__ : "memory")

#if __GPU_SM__ >= 700
#define __GPU_EITHER_ORDER(is_strong, opcode, strong, ...) \
  if (is_strong) {                                         \
    __GPU_IN_SCOPE(opcode strong, __VA_ARGS__);            \
  } else {                                                 \
    __GPU_IN_SCOPE(opcode ".relaxed", __VA_ARGS__);        \
  }
#define __GPU_ATOM(...)                                                            \
  if (order == __ATOMIC_ACQ_REL) {                                                 \
    __GPU_IN_SCOPE("atom.acq_rel", __VA_ARGS__);                                   \
  } else if (order == __ATOMIC_RELEASE) {                                          \
    __GPU_IN_SCOPE("atom.release", __VA_ARGS__);                                   \
  } else {                                                                         \
    __GPU_EITHER_ORDER(order != __ATOMIC_RELAXED, "atom", ".acquire", __VA_ARGS__) \
  }
#else
#define __GPU_EITHER_ORDER(is_strong, opcode, strong, tail, ...) \
  asm volatile(opcode ".volatile" tail : __VA_ARGS__ : "memory");
#define __GPU_ATOM(...) __GPU_IN_SCOPE("atom", __VA_ARGS__);
#endif

namespace __gpu::ordered {

template <Scope Within>
__GPU_INLINE void fence(int order) {
#if __GPU_SM__ >= 700
  if (order == __ATOMIC_SEQ_CST) {
    __GPU_IN_SCOPE("fence.sc", ";", :);
  } else if (order != __ATOMIC_RELAXED) {
    __GPU_IN_SCOPE("fence.acq_rel", ";", :);
  }
#else
  if (order != __ATOMIC_RELAXED) __gpu::fence<Within>();
#endif
}

// These stand before and after each instruction. The first gives the order that is left for it.
#if __GPU_SM__ >= 700
template <Scope Within>
__GPU_INLINE int lead(int order) {
  if (order != __ATOMIC_SEQ_CST) return order;
  return fence<Within>(order), __ATOMIC_ACQUIRE;
}
template <Scope Within>
__GPU_INLINE void trail(int) {}
#else
template <Scope Within>
__GPU_INLINE int lead(int order) {
  if (is_release(order)) fence<Within>(order);
  return order;
}
template <Scope Within>
__GPU_INLINE void trail(int order) {
  if (is_acquire(order)) fence<Within>(order);
}
#endif

// No atomic instruction reaches a thread's own memory, and none is needed there.
__GPU_INLINE bool is_local(const void* address) { return __nvvm_isspacep_local(address); }

template <Scope Within, class Bits>
__GPU_INLINE Bits load(const Bits* address, int order) {
  if (is_local(address)) return *address;
  order = lead<Within>(order);
  u32 word;
  u64 wide;
#define __GPU_LOAD(size, type, result)                                         \
  if constexpr (sizeof(Bits) == size) {                                        \
    __GPU_EITHER_ORDER(is_acquire(order), "ld", ".acquire", type " %0, [%1];", \
                       result : "l"(address))                                  \
  }
  __GPU_LOAD(1, ".u8", "=r"(word))
  __GPU_LOAD(2, ".u16", "=r"(word))
  __GPU_LOAD(4, ".b32", "=r"(word))
  __GPU_LOAD(8, ".b64", "=l"(wide))
#undef __GPU_LOAD
  trail<Within>(order);
  return sizeof(Bits) == 8 ? Bits(wide) : Bits(word);
}

template <Scope Within, class Bits>
__GPU_INLINE void store(Bits* address, Bits value, int order) {
  if (is_local(address)) return void(*address = value);
  order = lead<Within>(order);
#define __GPU_STORE(size, type, operand)                                                       \
  if constexpr (sizeof(Bits) == size) {                                                        \
    __GPU_EITHER_ORDER(is_release(order), "st", ".release", type " [%0], %1;", : "l"(address), \
                       operand)                                                                \
  }
  __GPU_STORE(1, ".u8", "r"(u32(value)))
  __GPU_STORE(2, ".u16", "r"(u32(value)))
  __GPU_STORE(4, ".b32", "r"(u32(value)))
  __GPU_STORE(8, ".b64", "l"(u64(value)))
#undef __GPU_STORE
}

// Leaves in `expected` what the memory held.
template <Scope Within, class Bits>
__GPU_INLINE bool compare_exchange(Bits* address, Bits& expected, Bits desired, int success,
                                   int failure) {
  Bits old;
  if (is_local(address)) {
    old = *address;
    if (old == expected) *address = desired;
  } else if constexpr (sizeof(Bits) < 4) {
    // Swaps the word around it, again if only the neighbours have changed.
    u32* word = reinterpret_cast<u32*>(__builtin_align_down(reinterpret_cast<u8*>(address), 4));
    const u32 shift = usize(address) % 4 * 8, others = ~(u32(Bits(~0u)) << shift);
    u32 seen = load<Within>(word, __ATOMIC_RELAXED), assumed;
    do {
      seen = assumed = (seen & others) | u32(expected) << shift;
      compare_exchange<Within>(word, seen, (assumed & others) | u32(desired) << shift, success,
                               failure);
    } while (seen != assumed && Bits(seen >> shift) == expected);
    old = Bits(seen >> shift);
  } else {
    const int order = lead<Within>(stronger(success, failure));
    if constexpr (sizeof(Bits) == 4) {
      __GPU_ATOM(".cas.b32 %0, [%1], %2, %3;", "=r"(old) : "l"(address), "r"(expected),
                 "r"(desired))
    } else {
      __GPU_ATOM(".cas.b64 %0, [%1], %2, %3;", "=l"(old) : "l"(address), "l"(expected),
                 "l"(desired))
    }
    trail<Within>(order);
  }
  const bool is_swapped = old == expected;
  expected = old;
  return is_swapped;
}

// For integers, and for the sum of floats or doubles. Returns the old value.
template <Atomic Op, Scope Within, class T>
__GPU_INLINE T fetch(T* address, T value, int order) {
  const auto next = [=](T old) __GPU_LAMBDA -> T {
    if constexpr (Op == Atomic::exchange)
      return value;
    else if constexpr (Op == Atomic::min || Op == Atomic::max)
      return (old < value) == (Op == Atomic::min) ? old : value;
    else
      return combine<Op>(old, value);
  };
  if constexpr (sizeof(T) < 4) {
    using Bits = bits_of<T>;
    return T(update<Within>(reinterpret_cast<Bits*>(address), order,
                            [=](Bits old) __GPU_LAMBDA { return next(T(old)); }));
  } else {
    T old;
    if (is_local(address)) return old = *address, *address = next(old), old;
    order = lead<Within>(order);
#define __GPU_FETCH(condition, operation, reg)                                      \
  if constexpr (condition) {                                                        \
    __GPU_ATOM(operation " %0, [%1], %2;", "=" reg(old) : "l"(address), reg(value)) \
  }
#define __GPU_INTEGER_FETCH(condition, operation)                                     \
  __GPU_FETCH((condition) && __is_integral(T) && sizeof(T) == 4, operation "32", "r") \
  __GPU_FETCH((condition) && __is_integral(T) && sizeof(T) == 8, operation "64", "l")
    __GPU_FETCH(__is_same(T, float), ".add.f32", "f")
    __GPU_FETCH(__is_same(T, double), ".add.f64", "d")
    __GPU_INTEGER_FETCH(Op == Atomic::add, ".add.u")
    __GPU_INTEGER_FETCH(Op == Atomic::exchange, ".exch.b")
    __GPU_INTEGER_FETCH(Op == Atomic::min && __is_signed(T), ".min.s")
    __GPU_INTEGER_FETCH(Op == Atomic::max && __is_signed(T), ".max.s")
    __GPU_INTEGER_FETCH(Op == Atomic::min && !__is_signed(T), ".min.u")
    __GPU_INTEGER_FETCH(Op == Atomic::max && !__is_signed(T), ".max.u")
    __GPU_INTEGER_FETCH(Op == Atomic::bit_and, ".and.b")
    __GPU_INTEGER_FETCH(Op == Atomic::bit_or, ".or.b")
    __GPU_INTEGER_FETCH(Op == Atomic::bit_xor, ".xor.b")
#undef __GPU_INTEGER_FETCH
#undef __GPU_FETCH
    trail<Within>(order);
    return old;
  }
}

}  // namespace __gpu::ordered

#undef __GPU_ATOM
#undef __GPU_EITHER_ORDER
#undef __GPU_IN_SCOPE
