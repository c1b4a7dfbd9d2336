// The small templates of `util_type.cuh`, and the traits by which a radix sort orders numbers.
#pragma once

#include "../hide_macros.inc"

#include "operators.h"

struct __half;
struct __nv_bfloat16;
struct hip_bfloat16;

namespace __GPU_CUB {

template <int Number>
struct Int2Type {
  enum { VALUE = Number };
};

template <bool Condition, class IfTrue, class IfFalse>
struct If {
  using Type = detail::select<Condition, IfTrue, IfFalse>;
};

template <class First, class Second>
struct Equals {
  enum { VALUE = __is_same(First, Second), NEGATE = !__is_same(First, Second) };
};

// Rounds up.
template <int Number>
struct Log2 {
  enum { VALUE = Number <= 1 ? 0 : 32 - __builtin_clz(Number - 1) };
};

template <int Number>
struct PowerOfTwo {
  enum { VALUE = detail::is_power_of_two(Number) };
};

template <class T>
struct DoubleBuffer {
  T* d_buffers[2];
  int selector = 0;

  __GPU_HOST_INLINE DoubleBuffer() : d_buffers{} {}
  __GPU_HOST_INLINE DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  __GPU_HOST_INLINE T* Current() { return d_buffers[selector]; }
  __GPU_HOST_INLINE T* Alternate() { return d_buffers[selector ^ 1]; }
};

template <class T, class Iterator = T*>
struct FutureValue {
  using value_type = T;
  using iterator_type = Iterator;

  __GPU_HOST_INLINE explicit FutureValue(Iterator place) : place(place) {}
  __GPU_HOST_INLINE operator T() { return *place; }

 private:
  Iterator place;
};

template <class Number, class Divisor>
__GPU_HOST_INLINE constexpr Number DivideAndRoundUp(Number number, Divisor divisor) {
  return static_cast<Number>(number / divisor + (number % divisor != 0));
}

enum Category { NOT_A_NUMBER, SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING_POINT };

template <class T>
struct FpLimits {
  static __GPU_HOST_INLINE T Max() { return ::std::numeric_limits<T>::max(); }
  static __GPU_HOST_INLINE T Lowest() { return ::std::numeric_limits<T>::lowest(); }
};

namespace detail {
template <class T, unsigned short Largest>
struct Limits16 {
  template <class Same = T>
  static __GPU_HOST_INLINE Same Max() {
    return __builtin_bit_cast(Same, Largest);
  }
  template <class Same = T>
  static __GPU_HOST_INLINE Same Lowest() {
    return __builtin_bit_cast(Same, (unsigned short)(Largest | 0x8000));
  }
};
}  // namespace detail

template <>
struct FpLimits<__half> : detail::Limits16<__half, 0x7bff> {};
template <>
struct FpLimits<__nv_bfloat16> : detail::Limits16<__nv_bfloat16, 0x7f7f> {};
template <>
struct FpLimits<hip_bfloat16> : detail::Limits16<hip_bfloat16, 0x7f7f> {};

// `TwiddleIn` maps a number's bits to an unsigned integer with the same order.
template <Category Kind, bool IsPrimitive, bool IsNull, class Bits, class T>
struct BaseTraits {
  using UnsignedBits = Bits;

  static constexpr Category CATEGORY = Kind;
  enum { PRIMITIVE = IsPrimitive, NULL_TYPE = IsNull };
  static constexpr Bits HIGH_BIT = Bits(1) << (sizeof(Bits) * 8 - 1);
  static constexpr Bits LOWEST_KEY = Kind == UNSIGNED_INTEGER ? Bits(0)
                                     : Kind == SIGNED_INTEGER ? HIGH_BIT
                                                              : Bits(-1);
  static constexpr Bits MAX_KEY = Kind == UNSIGNED_INTEGER ? Bits(-1) : Bits(~HIGH_BIT);

  static __GPU_HOST_INLINE Bits TwiddleIn(Bits bits) { return bits ^ flipped(bits & HIGH_BIT); }
  static __GPU_HOST_INLINE Bits TwiddleOut(Bits bits) { return bits ^ flipped(!(bits & HIGH_BIT)); }

  static __GPU_HOST_INLINE T Max() {
    if constexpr (Kind == FLOATING_POINT)
      return FpLimits<T>::Max();
    else if constexpr (__is_same(T, bool))
      return true;
    else
      return __builtin_bit_cast(T, MAX_KEY);
  }
  static __GPU_HOST_INLINE T Lowest() {
    if constexpr (Kind == FLOATING_POINT)
      return FpLimits<T>::Lowest();
    else
      return __builtin_bit_cast(T, LOWEST_KEY);
  }

 private:
  static __GPU_HOST_INLINE Bits flipped(bool is_negative) {
    if (Kind == UNSIGNED_INTEGER) return 0;
    return Kind == FLOATING_POINT && is_negative ? Bits(-1) : HIGH_BIT;
  }
};

template <bool IsPrimitive, bool IsNull, class Bits, class T>
struct BaseTraits<NOT_A_NUMBER, IsPrimitive, IsNull, Bits, T> {
  static constexpr Category CATEGORY = NOT_A_NUMBER;
  enum { PRIMITIVE = IsPrimitive, NULL_TYPE = IsNull };
};

namespace detail {
template <class T, bool IsNumber = __is_arithmetic(T)>
struct BuiltInTraits : BaseTraits<NOT_A_NUMBER, false, __is_same(T, NullType), T, T> {};
template <class T>
struct BuiltInTraits<T, true>
    : BaseTraits<__is_floating_point(T) ? FLOATING_POINT
                 : T(-1) < T(0)         ? SIGNED_INTEGER
                                        : UNSIGNED_INTEGER,
                 true, false,
                 select<sizeof(T) == 16, unsigned __int128,
                        typename __gpu::UnsignedOfSize<smaller<int>(sizeof(T), 8)>::type>,
                 T> {};
}  // namespace detail

// A file may specialise this for a number type of its own.
template <class T>
struct NumericTraits : detail::BuiltInTraits<T> {};
template <>
struct NumericTraits<__half> : BaseTraits<FLOATING_POINT, true, false, unsigned short, __half> {};
template <>
struct NumericTraits<__nv_bfloat16>
    : BaseTraits<FLOATING_POINT, true, false, unsigned short, __nv_bfloat16> {};
template <>
struct NumericTraits<hip_bfloat16>
    : BaseTraits<FLOATING_POINT, true, false, unsigned short, hip_bfloat16> {};

template <class T>
struct Traits : NumericTraits<__remove_cv(T)> {};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
