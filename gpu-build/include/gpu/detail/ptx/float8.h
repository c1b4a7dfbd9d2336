// Conversions to and from floats of 8 bits.
#pragma once

#include "../float8.h"
#include "convert.h"

namespace __gpu::ptx {

template <class T>
constexpr Float8 format_of = __is_same(T, e4m3) ? Float8::e4m3 : Float8::e5m2;

__GPU_PTX(class To) To to_float8(f32 x) {
  const bool is_cut = __GPU_PTX_HAS("relu") && !is_nan(x) && bits(x) & sign_bit<f32>;
  return To(is_cut ? 0 : encode8_portably(x, true, format_of<To>));
}

__GPU_PTX(enable_if<is_float8<TypeOf<F>>, long> = 0) TypeOf<F> op_cvt(const f32& a, const f32& b) {
  using To = TypeOf<F>;
  return pair_of<To>(to_float8<F, Number<To>>(b), to_float8<F, Number<To>>(a));
}

__GPU_PTX() TypeOf<F> op_cvt(f16x2 x) { return op_cvt<F>(real(high(x)), real(low(x))); }

__GPU_PTX(class From, enable_if<is_float8<From>, long> = 0) f16x2 op_cvt(From x) {
  constexpr Float8 format = format_of<Number<From>>;
  return op_cvt<F>(decode8_portably(bits(high(x)), format), decode8_portably(bits(low(x)), format));
}

}  // namespace __gpu::ptx
