// The names that kernels call: CUDA's C functions, and their C++ overloads here and in std.
//
// This comes before <cmath>. Its constexpr overloads would otherwise count as device functions,
// and compile to calls into a libm that no GPU has.
#pragma once
// clang lets <cmath> overload device functions only if they come from a system header.
#pragma clang system_header

namespace __gpu::math {

// The implementation that the module's options select for the inexact functions.
namespace selected {
#if defined(__GPU_VENDOR_MATH__) && !defined(__GPU_TARGET_CPU__)
namespace accurate = vendor;
#else
namespace accurate = math;
#endif
#ifdef __GPU_FAST_MATH__
namespace single = fast;
#else
namespace single = accurate;
#endif
}  // namespace selected

// C++ computes in double when the arguments are integers or of mixed types.
template <bool allowed, class Result>
struct Promoted {};
template <class Result>
struct Promoted<true, Result> {
  using Type = Result;
};
template <class Result, class... Arguments>
using IfArithmetic = typename Promoted<(__is_arithmetic(Arguments) && ...), Result>::Type;
template <class Result, class Argument>
using IfInteger = typename Promoted<__is_integral(Argument), Result>::Type;

}  // namespace __gpu::math

#define __GPU_EXACT __gpu::math
#define __GPU_ACCURATE __gpu::math::selected::accurate
#define __GPU_MAYBE_FAST __gpu::math::selected::single

// namef(float), name(float) and name(double).
#define __GPU_OVERLOADS_AS(kind, name, parameters, for_float, for_double, ...) \
  kind float name##f(parameters(float)) { return for_float(__VA_ARGS__); }     \
  kind float name(parameters(float)) { return for_float(__VA_ARGS__); }        \
  kind double name(parameters(double)) { return for_double(__VA_ARGS__); }
#define __GPU_OVERLOADS(...) __GPU_OVERLOADS_AS(__GPU_INLINE, __VA_ARGS__)
// Equal calls of such a function become one before they are inlined. Afterwards branches hide them.
#define __GPU_CONST __GPU_INLINE __attribute__((const))
#define __GPU_X(T) T x
#define __GPU_XY(T) T x, T y
#define __GPU_XYZ(T) T x, T y, T z
#define __GPU_XYZW(T) T x, T y, T z, T w
#define __GPU_X_INT(T) T x, int n
#define __GPU_X_LONG(T) T x, long n
#define __GPU_INT_X(T) int n, T x
#define __GPU_X_INT_OUT(T) T x, int *out
#define __GPU_X_OUT(T) T x, T *out
#define __GPU_XY_INT_OUT(T) T x, T y, int *out

#define __GPU_STD(name) \
  namespace std {       \
  using ::name;         \
  }

#define __GPU_UNARY_FROM(name, for_float, for_double)                      \
  __GPU_OVERLOADS_AS(__GPU_CONST, name, __GPU_X, for_float, for_double, x) \
  template <class T>                                                       \
  __GPU_CONST __gpu::math::IfInteger<double, T> name(T x) {                \
    return name(double(x));                                                \
  }

#define __GPU_BINARY_FROM(name, for_float, for_double)                         \
  __GPU_OVERLOADS_AS(__GPU_CONST, name, __GPU_XY, for_float, for_double, x, y) \
  template <class X, class Y>                                                  \
  __GPU_CONST __gpu::math::IfArithmetic<double, X, Y> name(X x, Y y) {         \
    return name(double(x), double(y));                                         \
  }

// A function of standard C++, which is in std too.
#define __GPU_STANDARD(name, parameters, ...)                                          \
  __GPU_OVERLOADS(name, parameters, __GPU_EXACT::name, __GPU_EXACT::name, __VA_ARGS__) \
  __GPU_STD(name) __GPU_STD(name##f)
// On a GPU, a long double is a double.
#define __GPU_UNARY(name, single, wide)                                    \
  __GPU_UNARY_FROM(name, single::name, wide::name)                         \
  __GPU_INLINE long double name(long double x) { return name(double(x)); } \
  __GPU_STD(name) __GPU_STD(name##f)
#define __GPU_BINARY(name, single, wide)                        \
  __GPU_BINARY_FROM(name, single::name, wide::name)             \
  __GPU_INLINE long double name(long double x, long double y) { \
    return name(double(x), double(y));                          \
  }                                                             \
  __GPU_STD(name) __GPU_STD(name##f)

// A function that CUDA adds. Host code may call it too, so it needs a host declaration. As a
// template, that collides with neither a C library's nor the user's.
#define __GPU_ON_HOST(name, parameters)      \
  template <class = void>                    \
  __host__ float name##f(parameters(float)); \
  template <class = void>                    \
  __host__ double name(parameters(double));
#define __GPU_EXTRA_UNARY(name, single) \
  __GPU_UNARY_FROM(name, single::name, __GPU_ACCURATE::name) __GPU_ON_HOST(name, __GPU_X)
#define __GPU_EXTRA(name, parameters, ...)                                                    \
  __GPU_INLINE float name##f(parameters(float)) { return __GPU_ACCURATE::name(__VA_ARGS__); } \
  __GPU_INLINE double name(parameters(double)) { return __GPU_ACCURATE::name(__VA_ARGS__); }

// clang-format off
__GPU_UNARY(exp, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(log, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(log2, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(log10, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(sin, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(cos, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(tan, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(tanh, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(exp2, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_UNARY(expm1, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(log1p, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(asin, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(acos, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(atan, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(sinh, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(cosh, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(asinh, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(acosh, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(atanh, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(cbrt, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(erf, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(erfc, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(lgamma, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(tgamma, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_UNARY(sqrt, __gpu::math::fast, __GPU_EXACT)
__GPU_UNARY(fabs, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(floor, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(ceil, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(trunc, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(rint, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(nearbyint, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(round, __GPU_EXACT, __GPU_EXACT)
__GPU_UNARY(logb, __GPU_EXACT, __GPU_EXACT)

__GPU_BINARY(pow, __GPU_MAYBE_FAST, __GPU_ACCURATE)
__GPU_BINARY(atan2, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_BINARY(hypot, __GPU_ACCURATE, __GPU_ACCURATE)
__GPU_BINARY(fmin, __GPU_EXACT, __GPU_EXACT)
__GPU_BINARY(fmax, __GPU_EXACT, __GPU_EXACT)
__GPU_BINARY(fdim, __GPU_EXACT, __GPU_EXACT)
__GPU_BINARY(fmod, __GPU_EXACT, __GPU_EXACT)
__GPU_BINARY(remainder, __GPU_EXACT, __GPU_EXACT)
__GPU_BINARY(copysign, __GPU_EXACT, __GPU_EXACT)
__GPU_BINARY(nextafter, __GPU_EXACT, __GPU_EXACT)

__GPU_STANDARD(fma, __GPU_XYZ, x, y, z)
__GPU_STANDARD(ldexp, __GPU_X_INT, x, n)
__GPU_STANDARD(scalbn, __GPU_X_INT, x, n)
__GPU_STANDARD(scalbln, __GPU_X_LONG, x, n)
__GPU_STANDARD(frexp, __GPU_X_INT_OUT, x, out)
__GPU_STANDARD(modf, __GPU_X_OUT, x, out)
__GPU_STANDARD(remquo, __GPU_XY_INT_OUT, x, y, out)

__GPU_EXTRA_UNARY(exp10, __GPU_MAYBE_FAST)
__GPU_EXTRA_UNARY(rsqrt, __GPU_MAYBE_FAST)
__GPU_EXTRA_UNARY(rcbrt, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(sinpi, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(cospi, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(erfcx, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(erfinv, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(erfcinv, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(normcdf, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(normcdfinv, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(j0, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(j1, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(y0, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(y1, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(cyl_bessel_i0, __GPU_ACCURATE)
__GPU_EXTRA_UNARY(cyl_bessel_i1, __GPU_ACCURATE)

__GPU_EXTRA(rhypot, __GPU_XY, x, y)
__GPU_EXTRA(norm3d, __GPU_XYZ, x, y, z)
__GPU_EXTRA(rnorm3d, __GPU_XYZ, x, y, z)
__GPU_EXTRA(norm4d, __GPU_XYZW, x, y, z, w)
__GPU_EXTRA(rnorm4d, __GPU_XYZW, x, y, z, w)
__GPU_EXTRA(jn, __GPU_INT_X, n, x)
__GPU_EXTRA(yn, __GPU_INT_X, n, x)
// clang-format on

__GPU_INLINE float jn(int n, float x) { return jnf(n, x); }
__GPU_INLINE float yn(int n, float x) { return ynf(n, x); }
template <class T>
__GPU_INLINE __gpu::math::IfInteger<double, T> jn(int n, T x) {
  return jn(n, double(x));
}
template <class T>
__GPU_INLINE __gpu::math::IfInteger<double, T> yn(int n, T x) {
  return yn(n, double(x));
}

__GPU_INLINE float normf(int count, const float* values) {
  return __GPU_EXACT::norm(count, values);
}
__GPU_INLINE double norm(int count, const double* values) {
  return __GPU_EXACT::norm(count, values);
}
__GPU_INLINE float rnormf(int count, const float* values) {
  return __GPU_EXACT::rnorm(count, values);
}
__GPU_INLINE double rnorm(int count, const double* values) {
  return __GPU_EXACT::rnorm(count, values);
}

#define __GPU_SINE_AND_COSINE(name, single)                                                 \
  __GPU_INLINE void name##f(float x, float* sine, float* cosine) {                          \
    single::name(x, sine, cosine);                                                          \
  }                                                                                         \
  __GPU_INLINE void name(float x, float* sine, float* cosine) { name##f(x, sine, cosine); } \
  __GPU_INLINE void name(double x, double* sine, double* cosine) {                          \
    __GPU_ACCURATE::name(x, sine, cosine);                                                  \
  }                                                                                         \
  template <class = void>                                                                   \
  __host__ void name##f(float, float*, float*);                                             \
  template <class = void>                                                                   \
  __host__ void name(double, double*, double*);
__GPU_SINE_AND_COSINE(sincos, __GPU_MAYBE_FAST)
__GPU_SINE_AND_COSINE(sincospi, __GPU_ACCURATE)

#define __GPU_TO_INTEGER(Result, name, function)                            \
  __GPU_INLINE Result name##f(float x) { return __GPU_EXACT::function(x); } \
  __GPU_INLINE Result name(float x) { return __GPU_EXACT::function(x); }    \
  __GPU_INLINE Result name(double x) { return __GPU_EXACT::function(x); }   \
  template <class T>                                                        \
  __GPU_INLINE __gpu::math::IfInteger<Result, T> name(T x) {                \
    return name(double(x));                                                 \
  }                                                                         \
  __GPU_STD(name) __GPU_STD(name##f)
__GPU_TO_INTEGER(int, ilogb, ilogb)
__GPU_TO_INTEGER(long, lrint, rint)
__GPU_TO_INTEGER(long long, llrint, rint)
__GPU_TO_INTEGER(long, lround, round)
__GPU_TO_INTEGER(long long, llround, round)

template <class X, class Y, class Z>
__GPU_INLINE __gpu::math::IfArithmetic<double, X, Y, Z> fma(X x, Y y, Z z) {
  return fma(double(x), double(y), double(z));
}
template <class T>
__GPU_INLINE __gpu::math::IfInteger<double, T> ldexp(T x, int n) {
  return ldexp(double(x), n);
}
template <class T>
__GPU_INLINE __gpu::math::IfInteger<double, T> scalbn(T x, int n) {
  return ldexp(double(x), n);
}
template <class T>
__GPU_INLINE __gpu::math::IfInteger<double, T> scalbln(T x, long n) {
  return scalbln(double(x), n);
}
template <class T>
__GPU_INLINE __gpu::math::IfInteger<double, T> frexp(T x, int* out) {
  return frexp(double(x), out);
}

__GPU_INLINE float hypot(float x, float y, float z) { return norm3df(x, y, z); }
__GPU_INLINE double hypot(double x, double y, double z) { return norm3d(x, y, z); }

__GPU_INLINE float nanf(const char*) { return __gpu::math::not_a_number<float>; }
__GPU_INLINE double nan(const char*) { return __gpu::math::not_a_number<double>; }

__GPU_INLINE constexpr int abs(int x) { return x < 0 ? int(0u - x) : x; }
__GPU_INLINE constexpr long abs(long x) { return x < 0 ? long(0ul - x) : x; }
__GPU_INLINE constexpr long long abs(long long x) { return x < 0 ? (long long)(0ull - x) : x; }
__GPU_INLINE constexpr float abs(float x) { return __builtin_fabsf(x); }
__GPU_INLINE constexpr double abs(double x) { return __builtin_fabs(x); }
__GPU_INLINE long labs(long x) { return abs(x); }
__GPU_INLINE long long llabs(long long x) { return abs(x); }

#define __GPU_PREDICATE(name, alias)                                         \
  __GPU_INLINE constexpr bool name(float x) { return __builtin_##name(x); }  \
  __GPU_INLINE constexpr bool name(double x) { return __builtin_##name(x); } \
  template <class T>                                                         \
  __GPU_INLINE __gpu::math::IfInteger<bool, T> name(T x) {                   \
    return name(double(x));                                                  \
  }                                                                          \
  __GPU_INLINE int alias##f(float x) { return name(x); }                     \
  __GPU_INLINE int alias(double x) { return name(x); }                       \
  __GPU_STD(name)
__GPU_PREDICATE(isnan, __isnan)
__GPU_PREDICATE(isinf, __isinf)
__GPU_PREDICATE(isfinite, __finite)
__GPU_PREDICATE(signbit, __signbit)

namespace std {
using ::abs;
using ::fma;
using ::frexp;
using ::hypot;
using ::labs;
using ::ldexp;
using ::llabs;
using ::nan;
using ::nanf;
using ::scalbln;
using ::scalbn;
}  // namespace std

__GPU_INLINE float __expf(float x) { return __gpu::math::fast::exp(x); }
__GPU_INLINE float __exp10f(float x) { return __gpu::math::fast::exp10(x); }
__GPU_INLINE float __logf(float x) { return __gpu::math::fast::log(x); }
__GPU_INLINE float __log2f(float x) { return __gpu::math::fast::log2(x); }
__GPU_INLINE float __log10f(float x) { return __gpu::math::fast::log10(x); }
__GPU_INLINE float __sinf(float x) { return __gpu::math::fast::sin(x); }
__GPU_INLINE float __cosf(float x) { return __gpu::math::fast::cos(x); }
__GPU_INLINE float __tanf(float x) { return __gpu::math::fast::tan(x); }
__GPU_INLINE float __tanhf(float x) { return __gpu::math::fast::tanh(x); }
__GPU_INLINE void __sincosf(float x, float* sine, float* cosine) {
  __gpu::math::fast::sincos(x, sine, cosine);
}
#ifdef __GPU_SOURCE_HIP__
// In HIP these are no shortcuts: a negative base, a huge divisor and a NaN give what they should.
__GPU_INLINE float __powf(float x, float y) { return __GPU_ACCURATE::pow(x, y); }
__GPU_INLINE float __fdividef(float x, float y) { return x / y; }
__GPU_INLINE float __saturatef(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }

// A float to an integer's power stays a float. A huge exponent loses its last bit as a float.
__GPU_FUNCTION float powif(float x, int n) {
  const float power = powf(x, n);
  return n & 1 ? copysignf(power, x) : power;
}
__GPU_FUNCTION double powi(double x, int n) { return pow(x, double(n)); }
__GPU_INLINE float pow(float x, int n) { return powif(x, n); }
__GPU_STD(pow)
#else
__GPU_INLINE float __powf(float x, float y) { return __gpu::math::fast::pow(x, y); }
__GPU_INLINE float __fdividef(float x, float y) { return __gpu::math::fast::divide(x, y); }
__GPU_INLINE float __saturatef(float x) { return __gpu::math::saturate(x); }
#endif
// No float has a reciprocal root so close to a rounding boundary that a double would misplace it.
__GPU_INLINE float __frsqrt_rn(float x) { return __gpu::math::rsqrt(double(x)); }
__GPU_INLINE float fdividef(float x, float y) {
  return __gpu::math::fast::flush ? __fdividef(x, y) : x / y;
}
__GPU_INLINE double fdivide(double x, double y) { return x / y; }

#undef __GPU_EXACT
#undef __GPU_ACCURATE
#undef __GPU_MAYBE_FAST
#undef __GPU_OVERLOADS
#undef __GPU_X
#undef __GPU_XY
#undef __GPU_XYZ
#undef __GPU_XYZW
#undef __GPU_X_INT
#undef __GPU_X_LONG
#undef __GPU_INT_X
#undef __GPU_X_INT_OUT
#undef __GPU_X_OUT
#undef __GPU_XY_INT_OUT
#undef __GPU_STD
#undef __GPU_UNARY_FROM
#undef __GPU_BINARY_FROM
#undef __GPU_STANDARD
#undef __GPU_UNARY
#undef __GPU_BINARY
#undef __GPU_ON_HOST
#undef __GPU_EXTRA_UNARY
#undef __GPU_EXTRA
#undef __GPU_SINE_AND_COSINE
#undef __GPU_TO_INTEGER
#undef __GPU_PREDICATE
