// The functions of a `complex`. On a branch cut, the sign of a zero picks the side.
#pragma once

#include "../hide_macros.inc"

#include "complex.h"

#define __GPU_COMPLEX_FUNCTION(name) \
  template <class T>                 \
  __GPU_HOST_INLINE complex<T> name(const complex<T>& z)

namespace thrust {
namespace detail {

__GPU_COMPLEX_FUNCTION(times_i) { return {-z.imag(), z.real()}; }
__GPU_COMPLEX_FUNCTION(over_i) { return {z.imag(), -z.real()}; }

// `factor * e^x`, also where the power alone would overflow.
template <class T>
__GPU_HOST_INLINE T times_exp(T factor, T x) {
  if (x < T(sizeof(T) == 4 ? 88 : 709)) return factor * ::std::exp(x);
  const T root = ::std::exp(x / 2);
  return factor == 0 ? factor : factor * root * root;
}

// The same for cosh and sinh.
template <class T>
__GPU_HOST_INLINE T times_cosh(T factor, T x) {
  return ::std::abs(x) < 40 ? factor * ::std::cosh(x) : times_exp(factor / 2, ::std::abs(x));
}
template <class T>
__GPU_HOST_INLINE T times_sinh(T factor, T x) {
  if (::std::abs(x) < 40) return factor * ::std::sinh(x);
  return times_exp(factor * ::std::copysign(T(0.5), x), ::std::abs(x));
}

}  // namespace detail

template <class T>
__GPU_HOST_INLINE T abs(const complex<T>& z) {
  return ::std::hypot(z.real(), z.imag());
}
template <class T>
__GPU_HOST_INLINE T arg(const complex<T>& z) {
  return ::std::atan2(z.imag(), z.real());
}
template <class Size, class Angle = Size, class T = typename ::std::common_type<Size, Angle>::type>
__GPU_HOST_INLINE complex<T> polar(const Size& size, const Angle& angle = Angle()) {
  return {size * ::std::cos(T(angle)), size * ::std::sin(T(angle))};
}

__GPU_COMPLEX_FUNCTION(proj) {
  if (!::std::isinf(z.real()) && !::std::isinf(z.imag())) return z;
  return {T(INFINITY), ::std::copysign(T(0), z.imag())};
}

__GPU_COMPLEX_FUNCTION(exp) {
  if (z.imag() == 0) return {::std::exp(z.real()), z.imag()};
  return {detail::times_exp(::std::cos(z.imag()), z.real()),
          detail::times_exp(::std::sin(z.imag()), z.real())};
}

__GPU_COMPLEX_FUNCTION(log) {
  const T x = ::std::abs(z.real()), y = ::std::abs(z.imag());
  const T large = x < y ? y : x, small = x < y ? x : y;
  // Near the unit circle, rounding the size would cost the logarithm its digits.
  if (large > T(0.5) && large < 2)
    return {::std::log1p((large - 1) * (large + 1) + small * small) / 2, thrust::arg(z)};
  if (large < 2) return {::std::log(thrust::abs(z)), thrust::arg(z)};
  return {::std::log(thrust::abs(z / T(2))) + T(M_LN2), thrust::arg(z)};
}

__GPU_COMPLEX_FUNCTION(log10) { return thrust::log(z) / T(M_LN10); }

__GPU_COMPLEX_FUNCTION(sqrt) {
  if (::std::isinf(z.imag())) return {T(INFINITY), z.imag()};
  if (z == T(0)) return {T(0), z.imag()};
  // Scaled by a square, so that the sum neither overflows nor loses digits.
  const T scale = ::std::abs(z.real()) > 1 || ::std::abs(z.imag()) > 1 ? T(0.5) : T(1 << 30);
  const complex<T> scaled = z * (scale * scale);
  const T large = ::std::sqrt((::std::abs(scaled.real()) + thrust::abs(scaled)) / 2) / scale;
  const T small = ::std::abs(z.imag()) / (2 * large);
  if (z.real() < 0) return {small, ::std::copysign(large, z.imag())};
  return {large, ::std::copysign(small, z.imag())};
}

template <class Base, class Exponent, class Result = detail::promoted<Base, Exponent>>
__GPU_HOST_INLINE Result pow(const Base& base, const Exponent& exponent) {
  if (Result(base) == 0) return Result(Result(exponent) == 0 ? 1 : 0);
  return thrust::exp(thrust::log(Result(base)) * exponent);
}

__GPU_COMPLEX_FUNCTION(cosh) {
  return {detail::times_cosh(::std::cos(z.imag()), z.real()),
          detail::times_sinh(::std::sin(z.imag()), z.real())};
}
__GPU_COMPLEX_FUNCTION(sinh) {
  return {detail::times_sinh(::std::cos(z.imag()), z.real()),
          detail::times_cosh(::std::sin(z.imag()), z.real())};
}
__GPU_COMPLEX_FUNCTION(tanh) {
  const T x = z.real(), sine = ::std::sin(z.imag()), cosine = ::std::cos(z.imag());
  if (::std::abs(x) > 22)
    return {::std::copysign(T(1), x), 4 * sine * cosine * ::std::exp(-2 * ::std::abs(x))};
  // A sum of squares, in which nothing cancels.
  const T rise = ::std::sinh(x), divisor = rise * rise + cosine * cosine;
  return {rise * ::std::cosh(x) / divisor, sine * cosine / divisor};
}

__GPU_COMPLEX_FUNCTION(cos) { return thrust::cosh(detail::times_i(z)); }
__GPU_COMPLEX_FUNCTION(sin) { return detail::over_i(thrust::sinh(detail::times_i(z))); }
__GPU_COMPLEX_FUNCTION(tan) { return detail::over_i(thrust::tanh(detail::times_i(z))); }

// These two follow Kahan's "Branch cuts for complex elementary functions".
__GPU_COMPLEX_FUNCTION(asin) {
  const complex<T> a = thrust::sqrt(T(1) - z), b = thrust::sqrt(T(1) + z);
  return {::std::atan2(z.real(), a.real() * b.real() - a.imag() * b.imag()),
          ::std::asinh(a.real() * b.imag() - a.imag() * b.real())};
}
__GPU_COMPLEX_FUNCTION(acos) {
  const complex<T> a = thrust::sqrt(T(1) - z), b = thrust::sqrt(T(1) + z);
  return {2 * ::std::atan2(a.real(), b.real()),
          ::std::asinh(b.real() * a.imag() - b.imag() * a.real())};
}

__GPU_COMPLEX_FUNCTION(asinh) { return detail::over_i(thrust::asin(detail::times_i(z))); }
__GPU_COMPLEX_FUNCTION(acosh) {
  const complex<T> angle = thrust::acos(z);
  return {::std::abs(angle.imag()), ::std::copysign(angle.real(), z.imag())};
}
__GPU_COMPLEX_FUNCTION(atanh) {
  const T x = ::std::abs(z.real()), y = z.imag();
  // Far out, the squares below would overflow.
  if (x > T(1e17) || ::std::abs(y) > T(1e17))
    return {(T(1) / z).real(), ::std::copysign(T(M_PI_2), y)};
  const T size = ::std::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {::std::copysign(size, z.real()), ::std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}
__GPU_COMPLEX_FUNCTION(atan) { return detail::over_i(thrust::atanh(detail::times_i(z))); }

}  // namespace thrust

#undef __GPU_COMPLEX_FUNCTION

#include "../restore_macros.inc"
