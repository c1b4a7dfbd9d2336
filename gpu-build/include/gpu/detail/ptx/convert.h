// Conversions. Here `.ftz` concerns floats of 32 bits alone.
#pragma once

#include "real.h"

namespace __gpu::ptx {

template <class T>
constexpr bool is_float8 = sizeof(Number<T>) == 1 && !is_integer<T>;

__GPU_PTX(class T) T flush32(T x) {
  if constexpr (__is_same(T, f32)) return flush<F>(x);
  return x;
}

// To an integer of `Bits` bits.
template <u32 Bits, bool IsSigned, class From>
__GPU_INLINE From clamp(From x) {
  constexpr u64 highest = ~0ull >> (64 - Bits + IsSigned);
  constexpr s64 lowest = IsSigned ? ~highest : 0;
  return x < 0 ? (s64(x) < lowest ? lowest : x) : u64(x) > highest ? highest : x;
}

template <Rounding R, class T>
__GPU_INLINE T to_whole(T x) {
  if constexpr (R == Rounding::nearest) return __builtin_elementwise_rint(x);
  if constexpr (R == Rounding::zero) return __builtin_elementwise_trunc(x);
  if constexpr (R == Rounding::up) return __builtin_elementwise_ceil(x);
  if constexpr (R == Rounding::down) return __builtin_elementwise_floor(x);
}

// A tf32 is a float whose low 13 bits are zeros. `.rna` rounds ties away from zero, and treats a
// NaN's bits as it does an infinity's.
__GPU_PTX() tf32 to_tf32(f32 x) {
  constexpr u32 unit = 1 << 13, infinity = infinity_bits<f32>;
  const u32 half = __GPU_PTX_HAS("rna")  ? unit / 2
                   : __GPU_PTX_HAS("rn") ? unit / 2 - !(bits(x) & unit)
                                         : 0;
  const u32 rounded = magnitude(x) < infinity ? (bits(x) + half) & -unit : bits(x);
  if constexpr (!F::has("rna")) return tf32(bits(finish<F>(from_bits<f32>(rounded))) & -unit);
  const bool saturates = __GPU_PTX_HAS("satfinite") && (rounded & infinity) == infinity;
  return tf32((rounded & -unit) - saturates * unit);
}

// A double's NaN keeps its sign and the top of its payload.
template <class To>
__GPU_INLINE To narrow_nan(f64 x) {
  constexpr u64 exponent = infinity_bits<To>;
  constexpr u32 fraction = __builtin_ctzll(exponent);
  const u64 payload = (bits(x) | 1ull << 51) << 12 >> (64 - fraction);
  return from_bits<To>(bits(x) >> 63 << (width<To> - 1) | exponent | payload);
}

__GPU_PTX(class To, class From) To convert_real(From x) {
  constexpr Rounding R = rounding_of<F>;
  if constexpr (sizeof(From) == 8 && sizeof(To) < 8 && !F::has("sat"))
    if (is_nan(x)) return narrow_nan<To>(x);
  // These only move bits.
  if constexpr (__is_same(To, f32) && (__is_same(From, f32) || __is_same(From, bf16)) &&
                !F::has("ftz") && !F::has("sat"))
    return real(x);
  // On the way to a half, the hardware does not flush.
  const auto operand = real(__is_same(To, f16) ? x : flush32<F>(x));
  if constexpr (__is_same(To, f32) && sizeof(From) == 8)
    return finish<F>(
        flush_result<F>(round_to<To, R>(x), [=]() __GPU_LAMBDA { return round_to<To, R>(2 * x); }));
  return finish<F>(flush32<F>(round_to<To, R>(operand)));
}

__GPU_PTX(class To, class From) To convert(From x) {
  constexpr Rounding R = rounding_of<F>;
  if constexpr (is_integer<From> && is_integer<To>)
    return __GPU_PTX_HAS("sat") ? clamp<width<To>, __is_signed(To)>(x) : x;
  else if constexpr (is_integer<From> && sizeof(To) == 2)
    return finish<F>(To(integer_to16<Format16<To>, R>(x)));
  else if constexpr (is_integer<From>)
    return finish<F>(to_real<To, R>(x));
  else if constexpr (is_integer<To>)
    return to_integer<To, R>(real(flush32<F>(x)));
  else if constexpr (__is_same(To, tf32))
    return to_tf32<F>(x);
  else if constexpr (F::has("rni") || F::has("rzi") || F::has("rpi") || F::has("rmi"))
    return finish<F>(round_to<To>(to_whole<R>(real(flush32<F>(x)))));
  else
    return convert_real<F, To>(x);
}

__GPU_PTX(class From, enable_if<!is_pair<From>> = 0) TypeOf<F> op_cvt(From x) {
  return convert<F, TypeOf<F>>(x);
}

// The first operand goes in the upper half. The simulator looks into a function that takes
// references, and so knows which half is undefined.
__GPU_PTX(enable_if<!is_float8<TypeOf<F>>> = 0) TypeOf<F> op_cvt(const f32& a, const f32& b) {
  using To = TypeOf<F>;
  return pair_of<To>(convert<F, Number<To>>(b), convert<F, Number<To>>(a));
}

// `cvt.pack`. The bits that are left over come from the low end of `rest`.
__GPU_PTX() b32 op_cvt(s32 a, s32 b, b32 rest = 0) {
  constexpr u32 size = F::has("u2") || F::has("s2")   ? 2
                       : F::has("u4") || F::has("s4") ? 4
                                                      : width<TypeOf<F>>;
  constexpr bool is_signed = F::has("s2") || F::has("s4") || __is_signed(TypeOf<F>);
  constexpr u32 mask = (1 << size) - 1;
  return (rest << size | (clamp<size, is_signed>(a) & mask)) << size |
         (clamp<size, is_signed>(b) & mask);
}

}  // namespace __gpu::ptx
