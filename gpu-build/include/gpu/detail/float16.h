// 16-bit floats, as operations on their bits: a `u16` holds one number and a `u32` a pair.
// <cuda_fp16.h> and <cuda_bf16.h> put their types and names on top.
#pragma once

namespace __gpu {

__GPU_HOST_INLINE constexpr u32 pack(u16 low, u16 high) { return u32(high) << 16 | low; }

// Applies an operation on single numbers to each number of its operands.
template <class Operation, class Bits, class... More>
__GPU_HOST_INLINE Bits each_half(Operation operation, Bits first, More... more) {
  if constexpr (sizeof(Bits) == 2)
    return operation(first, more...);
  else
    return pack(operation(u16(first), u16(more)...),
                operation(u16(first >> 16), u16(more >> 16)...));
}

// The sum, rounded so that its last bit tells whether any was lost. It must not overflow.
__GPU_HOST_INLINE float sum_to_odd(float sum, float lost) {
  two_sum(sum, lost);
  const u32 nearest = bit_cast<u32>(sum), is_too_far = (nearest ^ bit_cast<u32>(lost)) >> 31;
  // Beside an infinite sum, `lost` is a NaN.
  return __builtin_fabsf(lost) > 0 ? bit_cast<float>((nearest - is_too_far) | 1) : sum;
}

struct Half;

// Operations done in wider arithmetic. A float has enough bits that rounding twice is harmless.
template <class Format>
struct Emulated16 {
#define __GPU_THROUGH_FLOAT(name, op)                                            \
  template <class Bits>                                                          \
  static __GPU_HOST_INLINE Bits name(Bits a, Bits b) {                           \
    return each_half(                                                            \
        [](u16 x, u16 y) __GPU_LAMBDA {                                          \
          return Format::from_float(Format::to_float(x) op Format::to_float(y)); \
        },                                                                       \
        a, b);                                                                   \
  }
  __GPU_THROUGH_FLOAT(add, +)
  __GPU_THROUGH_FLOAT(sub, -)
  __GPU_THROUGH_FLOAT(mul, *)
  __GPU_THROUGH_FLOAT(div, /)
  __GPU_THROUGH_FLOAT(unfused_add, +)
  __GPU_THROUGH_FLOAT(unfused_mul, *)
#undef __GPU_THROUGH_FLOAT

  static __GPU_HOST_INLINE constexpr u16 from_double(double x) {
    return Format::from_float(narrow<Rounding::odd>(x));
  }
  static __GPU_HOST_INLINE u32 from_floats(float low, float high) {
    return pack(Format::from_float(low), Format::from_float(high));
  }

  static __GPU_HOST_INLINE u16 fma_one(u16 x, u16 y, u16 z) {
    const float a = Format::to_float(x), b = Format::to_float(y), c = Format::to_float(z);
#ifndef __GPU_TARGET_CPU__
    // Only a float that lies halfway between two results can round the wrong way.
    const float quick = __builtin_fmaf(a, b, c);
    if (!Format::may_be_tie(quick)) return Format::from_float(quick);
#endif
    // A float holds the product of two halves exactly, which makes far less code than doubles do.
    if constexpr (__is_same(Format, Half)) return Format::from_float(sum_to_odd(a * b, c));
    double sum = double(a) * b, lost = c;
    two_sum(sum, lost);
    return from_double(redirect<Rounding::odd>(sum, compare(0.0, sum < 0 ? -lost : lost)));
  }
  template <class Bits>
  static __GPU_HOST_INLINE Bits fma(Bits a, Bits b, Bits c) {
    return each_half([](u16 x, u16 y, u16 z) __GPU_LAMBDA { return fma_one(x, y, z); }, a, b, c);
  }

  // A NaN loses to a number, and -0 is below +0.
  template <bool Larger, class Bits>
  static __GPU_HOST_INLINE Bits extreme(Bits a, Bits b) {
    return each_half(
        [](u16 x, u16 y) __GPU_LAMBDA -> u16 {
          const float p = Format::to_float(x), q = Format::to_float(y);
          if (p == q) return Larger ? x & y : x | y;
          return (Larger ? p > q : p < q) || q != q ? x : y;
        },
        a, b);
  }
};

#ifndef __GPU_TARGET_CPU__
// Operations done by the hardware on `Scalar`, and on pairs of it.
template <class Format, class Scalar>
struct Native16 : Emulated16<Format> {
  typedef Scalar Pair __attribute__((ext_vector_type(2)));

  static __GPU_HOST_INLINE Scalar native(u16 bits) { return bit_cast<Scalar>(bits); }
  static __GPU_HOST_INLINE Pair native(u32 bits) { return bit_cast<Pair>(bits); }

#define __GPU_NATIVE(name, ...)                        \
  template <class Bits>                                \
  static __GPU_HOST_INLINE Bits name(Bits x, Bits y) { \
    const auto a = native(x), b = native(y);           \
    return bit_cast<Bits>(__VA_ARGS__);                \
  }
  __GPU_NATIVE(add, a + b)
  __GPU_NATIVE(sub, a - b)
  __GPU_NATIVE(mul, a* b)
#undef __GPU_NATIVE

  template <class Bits>
  static __GPU_HOST_INLINE Bits fma(Bits a, Bits b, Bits c) {
    return bit_cast<Bits>(__builtin_elementwise_fma(native(a), native(b), native(c)));
  }

  // A multiply-add is never fused with anything else. Its constant is hidden from the optimiser,
  // which would turn it back into a plain sum or product.
  template <class Bits>
  static __GPU_HOST_INLINE Bits unfused_add(Bits a, Bits b) {
    return fma(a, opaque(Bits(pack(Format::one, Format::one))), b);
  }
  template <class Bits>
  static __GPU_HOST_INLINE Bits unfused_mul(Bits a, Bits b) {
    return fma(a, b, opaque(Bits(0x80008000)));
  }
  template <class Bits>
  static __GPU_HOST_INLINE Bits opaque(Bits bits) {
    u32 word = bits;
    asm("" : __GPU_NVPTX_OR("+r", "+v")(word));
    return word;
  }

  template <bool Larger, class Bits>
  static __GPU_HOST_INLINE Bits extreme(Bits a, Bits b) {
    if constexpr (Larger)
      return bit_cast<Bits>(__builtin_elementwise_max(native(a), native(b)));
    else
      return bit_cast<Bits>(__builtin_elementwise_min(native(a), native(b)));
  }
};
#endif

#ifdef __GPU_TARGET_CPU__
using HalfArithmetic = Emulated16<Half>;
#else
using HalfArithmetic = Native16<Half, _Float16>;
#endif

struct Half : HalfArithmetic {
  static constexpr u16 one = 0x3c00;
  static constexpr u16 infinity = 0x7c00;
  static constexpr bool has_atomic_add = true;

  static __GPU_HOST_INLINE constexpr float to_float(u16 bits) {
    return __builtin_bit_cast(_Float16, bits);
  }
  static __GPU_HOST_INLINE constexpr u16 from_float(float x) {
    return __builtin_bit_cast(u16, _Float16(x));
  }
#if __GPU_SM__
  static __GPU_HOST_INLINE constexpr u16 from_double(double x) {
    return __builtin_bit_cast(u16, _Float16(x));
  }
#endif
#if __GPU_SM__ >= 800
  static __GPU_HOST_INLINE u32 from_floats(float low, float high) {
    return __builtin_bit_cast(u32, __nvvm_ff2f16x2_rn(high, low));
  }
#endif
};

template <class Format, Rounding R>
__GPU_HOST_INLINE constexpr u16 round_to16(float x) {
  const u16 nearest = Format::from_float(x);
  if constexpr (R == Rounding::nearest) return nearest;
  return redirect_bits<R>(nearest, compare_magnitudes(Format::to_float(nearest), x));
}

template <class Format, Rounding R, class Integer>
__GPU_HOST_INLINE constexpr u16 integer_to16(Integer x) {
  // An integer that a float cannot hold exactly is far beyond the largest half.
  constexpr Rounding first = __is_same(Format, Half) ? Rounding::nearest : Rounding::odd;
  return round_to16<Format, R>(to_real<float, first>(x));
}

template <class Format>
__GPU_HOST_INLINE bool is_nan16(u16 bits) {
  return (bits & 0x7fff) > Format::infinity;
}

// Clamps to [0, 1]. CUDA makes +0 of a NaN and of -0, and HIP leaves both alone.
template <class Format, class Bits>
__GPU_HOST_INLINE Bits saturate16(Bits x) {
  if constexpr (is_hip)
    return each_half(
        [](u16 bits) __GPU_LAMBDA -> u16 {
          const float value = Format::to_float(bits);
          return value < 0 ? 0 : value > 1 ? Format::one : bits;
        },
        x);
  const Bits positive = Format::template extreme<true>(x, Bits(0));
  return Format::template extreme<false>(positive, Bits(pack(Format::one, Format::one)));
}

// A NaN wins over a number.
template <class Format, bool Larger, class Bits>
__GPU_HOST_INLINE Bits extreme_or_nan16(Bits a, Bits b) {
  return each_half(
      [](u16 x, u16 y, u16 extreme) __GPU_LAMBDA -> u16 {
        return is_nan16<Format>(x) || is_nan16<Format>(y) ? 0x7fff : extreme;
      },
      a, b, Format::template extreme<Larger>(a, b));
}

template <class Format, class Bits>
__GPU_INLINE Bits atomic_add16(Bits* address, Bits value) {
#if __GPU_SM__ >= 700
  constexpr bool is_half = __is_same(Format, Half);
#define __GPU_ATOMIC_ADD(condition, type, reg)           \
  if constexpr (condition) {                             \
    asm volatile("atom.add.noftz." type " %0, [%1], %2;" \
                 : "=" reg(value)                        \
                 : "l"(address), reg(value)              \
                 : "memory");                            \
    return value;                                        \
  }
  __GPU_ATOMIC_ADD(is_half && sizeof(Bits) == 2, "f16", "h")
  __GPU_ATOMIC_ADD(is_half && sizeof(Bits) == 4, "f16x2", "r")
  __GPU_ATOMIC_ADD(!is_half && Format::has_atomic_add && sizeof(Bits) == 2, "bf16", "h")
  __GPU_ATOMIC_ADD(!is_half && Format::has_atomic_add && sizeof(Bits) == 4, "bf16x2", "r")
#undef __GPU_ATOMIC_ADD
#endif
  return atomic_update<Scope::device>(
      address, [=](Bits old) __GPU_LAMBDA { return Format::add(old, value); });
}

}  // namespace __gpu
