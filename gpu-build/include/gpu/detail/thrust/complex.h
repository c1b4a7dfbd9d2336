// `complex`, with its arithmetic.
#pragma once

#include "../hide_macros.inc"

#include "base.h"

namespace thrust {

template <class T>
struct complex;

namespace detail {

template <class T>
struct Parts {
  using type = T;
  static constexpr bool is_complex = false;
};
template <class T>
struct Parts<complex<T>> {
  using type = T;
  static constexpr bool is_complex = true;
};

// The result for two operands, of which at least one is complex and the other may be a number.
template <class Left, class Right,
          __gpu::enable_if<Parts<Left>::is_complex || Parts<Right>::is_complex> = 0>
using promoted = complex<
    typename ::std::common_type<typename Parts<Left>::type, typename Parts<Right>::type>::type>;

// `std::complex` is known by its shape, since its header takes long to parse.
template <class Other, class T>
using if_other_complex =
    __gpu::enable_if<!Parts<Other>::is_complex &&
                     sizeof(Other) == 2 * sizeof(typename Other::value_type) &&
                     __is_convertible(decltype(__gpu::declared<const Other&>().imag()), T)>;

}  // namespace detail

template <class T>
struct alignas(2 * alignof(T)) complex {
  using value_type = T;

  complex() = default;
  __GPU_HOST_INLINE constexpr complex(const T& real) : re(real), im() {}
  __GPU_HOST_INLINE constexpr complex(const T& real, const T& imag) : re(real), im(imag) {}
  template <class Other>
  __GPU_HOST_INLINE constexpr complex(const complex<Other>& z) : re(T(z.real())), im(T(z.imag())) {}
  template <class Other, detail::if_other_complex<Other, T> = 0>
  __GPU_HOST_INLINE constexpr complex(const Other& z) : re(T(z.real())), im(T(z.imag())) {}
  template <template <class> class Other, detail::if_other_complex<Other<T>, T> = 0>
  __GPU_HOST_INLINE constexpr operator Other<T>() const {
    return Other<T>(re, im);
  }

  __GPU_HOST_INLINE constexpr T real() const { return re; }
  __GPU_HOST_INLINE constexpr T imag() const { return im; }
  __GPU_HOST_INLINE T real() const volatile { return re; }
  __GPU_HOST_INLINE T imag() const volatile { return im; }
  __GPU_HOST_INLINE constexpr void real(T value) { re = value; }
  __GPU_HOST_INLINE constexpr void imag(T value) { im = value; }
  __GPU_HOST_INLINE void real(T value) volatile { re = value; }
  __GPU_HOST_INLINE void imag(T value) volatile { im = value; }

#define __GPU_ASSIGNMENT(sign)                                                  \
  template <class Other>                                                        \
  __GPU_HOST_INLINE constexpr complex& operator sign## = (const Other& other) { \
    return *this = *this sign other;                                            \
  }
  __GPU_ASSIGNMENT(+)
  __GPU_ASSIGNMENT(-)
  __GPU_ASSIGNMENT(*)
  __GPU_ASSIGNMENT(/)
#undef __GPU_ASSIGNMENT

 private:
  T re, im;
};

// `z` and `w` stand for complex operands, and `x` for a real one.
#define __GPU_OPERATOR(sign, Left, left, Right, right, ...)                                \
  template <class First, class Second, class Result = detail::promoted<Left, Right>>       \
  __GPU_HOST_INLINE constexpr Result operator sign(const Left& left, const Right& right) { \
    return Result(__VA_ARGS__);                                                            \
  }
#define __GPU_BOTH(sign, ...) \
  __GPU_OPERATOR(sign, complex<First>, z, complex<Second>, w, __VA_ARGS__)
#define __GPU_LEFT(sign, ...) __GPU_OPERATOR(sign, complex<First>, z, Second, x, __VA_ARGS__)
#define __GPU_RIGHT(sign, ...) __GPU_OPERATOR(sign, First, x, complex<Second>, z, __VA_ARGS__)
__GPU_BOTH(+, z.real() + w.real(), z.imag() + w.imag())
__GPU_LEFT(+, z.real() + x, z.imag())
__GPU_RIGHT(+, x + z.real(), z.imag())
__GPU_BOTH(-, z.real() - w.real(), z.imag() - w.imag())
__GPU_LEFT(-, z.real() - x, z.imag())
__GPU_RIGHT(-, x - z.real(), -z.imag())
__GPU_BOTH(*, z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real())
__GPU_LEFT(*, z.real() * x, z.imag() * x)
__GPU_RIGHT(*, x* z.real(), x* z.imag())

namespace detail {
// Scaled, so that the divisor's square stays in range.
template <class T>
__GPU_HOST_INLINE constexpr complex<T> divide(complex<T> z, complex<T> w) {
  const T zero = T(), size = (w.real() < zero ? -w.real() : w.real()) +
                             (w.imag() < zero ? -w.imag() : w.imag());
  const T a = z.real() / size, b = z.imag() / size, c = w.real() / size, d = w.imag() / size;
  const T norm = c * c + d * d;
  return {(a * c + b * d) / norm, (b * c - a * d) / norm};
}
}  // namespace detail

__GPU_BOTH(/, detail::divide(Result(z), Result(w)))
__GPU_LEFT(/, z.real() / x, z.imag() / x)
__GPU_RIGHT(/, detail::divide(Result(x), Result(z)))
#undef __GPU_RIGHT
#undef __GPU_LEFT
#undef __GPU_BOTH
#undef __GPU_OPERATOR

template <class T>
__GPU_HOST_INLINE constexpr complex<T> operator+(const complex<T>& z) {
  return z;
}
template <class T>
__GPU_HOST_INLINE constexpr complex<T> operator-(const complex<T>& z) {
  return {-z.real(), -z.imag()};
}

template <class Left, class Right, class Common = detail::promoted<Left, Right>>
__GPU_HOST_INLINE constexpr bool operator==(const Left& a, const Right& b) {
  return Common(a).real() == Common(b).real() && Common(a).imag() == Common(b).imag();
}
template <class Left, class Right, class = detail::promoted<Left, Right>>
__GPU_HOST_INLINE constexpr bool operator!=(const Left& a, const Right& b) {
  return !(a == b);
}

template <class T>
__GPU_HOST_INLINE constexpr complex<T> conj(const complex<T>& z) {
  return {z.real(), -z.imag()};
}
template <class T>
__GPU_HOST_INLINE constexpr T norm(const complex<T>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

}  // namespace thrust

#include "../restore_macros.inc"
