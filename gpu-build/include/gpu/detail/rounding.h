// Arithmetic with a chosen rounding, such as `__fadd_rd`. None of it is fused with its neighbours.
//
// Only NVIDIA has a rounding mode per instruction. Elsewhere the result is rounded to nearest, and
// then moved by one step if the exact residual says that it lies on the wrong side.
#pragma once

namespace __gpu {

// Leaves the rounded sum in `a`, and exactly what that lost in `b`.
template <class Real>
__GPU_HOST_INLINE void two_sum(Real& a, Real& b) {
#pragma clang fp contract(off) reassociate(off)
  const Real sum = a + b;
  const Real b_part = sum - a;
  b = (a - (sum - b_part)) + (b - b_part);
  a = sum;
}

#ifndef __GPU_TARGET_NVPTX__

// The sign of a * b + c - r, exactly. All are finite, and r is near a * b + c or is zero.
__device__ inline __attribute__((nodebug)) int residual_sign(double a, double b, double c,
                                                             double r) {
#pragma clang fp contract(off) reassociate(off)
  if (a == 0 || b == 0) return compare(c, r);
  // Scaling the product to about 1 keeps its low half from underflowing.
  int a_exponent, b_exponent;
  a = frexp(a, &a_exponent);
  b = frexp(b, &b_exponent);
  const int scale = -a_exponent - b_exponent;
  const double product = a * b;
  double addend = ldexp(c, scale);
  if (__builtin_fabs(addend) > 0x1p200) return compare(product, 0.0);
  if (c != 0 && __builtin_fabs(addend) < 0x1p-200) addend = __builtin_copysign(0x1p-200, c);

  // The terms become an expansion: parts that do not overlap, from the smallest to the largest.
  double parts[] = {__builtin_fma(a, b, -product), product, addend, -ldexp(r, scale)};
  for (int last = 2; last < 4; ++last)
    for (int i = 0; i < last; ++i) two_sum(parts[last], parts[i]);
  int sign = 0;
  for (const double part : parts) sign = part != 0 ? compare(part, 0.0) : sign;
  return sign;
}

template <Rounding R>
__GPU_INLINE double rounded_fma(double a, double b, double c) {
  // An exact zero is negative when rounding down.
  if constexpr (R == Rounding::down) return -rounded_fma<Rounding::up>(-a, b, -c);
  const double r = __builtin_fma(a, b, c);
  if (!__builtin_isfinite(a) || !__builtin_isfinite(b) || !__builtin_isfinite(c)) return r;
  if (__builtin_isinf(r)) return redirect<R>(r, 1);
  const int sign = residual_sign(a, b, c, r);
  return redirect<R>(r, __builtin_signbit(r) ? sign : -sign);
}

template <Rounding R>
__GPU_INLINE double rounded_add(double a, double b) {
  return rounded_fma<R>(a, 1, b);
}

// The zero that is added leaves the sign of a zero product alone.
template <Rounding R>
__GPU_INLINE double rounded_mul(double a, double b) {
  return rounded_fma<R>(a, b, R == Rounding::down ? 0.0 : -0.0);
}

template <Rounding R>
__GPU_INLINE double rounded_div(double a, double b) {
  const double q = a / b;
  if (!__builtin_isfinite(a) || !__builtin_isfinite(b) || b == 0) return q;
  if (__builtin_isinf(q)) return redirect<R>(q, 1);
  return redirect<R>(q, residual_sign(__builtin_fabs(q), __builtin_fabs(b), 0, __builtin_fabs(a)));
}

template <Rounding R>
__GPU_INLINE double rounded_sqrt(double x) {
  const double root = __builtin_sqrt(x);
  return __builtin_isfinite(root) ? redirect<R>(root, residual_sign(root, root, 0, x)) : root;
}

#endif

template <class T>
__GPU_HOST_INLINE T unfused_add(T a, T b) {
#pragma clang fp contract(off) reassociate(off)
  return a + b;
}

template <class T>
__GPU_HOST_INLINE T unfused_mul(T a, T b) {
#pragma clang fp contract(off) reassociate(off)
  return a * b;
}

}  // namespace __gpu

// `portable` names the macro that computes an operation where there is no instruction for it.
#define __GPU_ARITHMETIC(mode, ptx, R, T, t, fma_name, portable)                       \
  __GPU_FUNCTION T __##t##add_##mode(T a, T b) {                                       \
    return __GPU_NVPTX_OR(__nvvm_add_##ptx##_##t(a, b), portable(add, R, a, b));       \
  }                                                                                    \
  __GPU_FUNCTION T __##t##mul_##mode(T a, T b) {                                       \
    return __GPU_NVPTX_OR(__nvvm_mul_##ptx##_##t(a, b), portable(mul, R, a, b));       \
  }                                                                                    \
  __GPU_FUNCTION T __##t##div_##mode(T a, T b) {                                       \
    return __GPU_NVPTX_OR(__nvvm_div_##ptx##_##t(a, b), portable(div, R, a, b));       \
  }                                                                                    \
  __GPU_FUNCTION T __##t##rcp_##mode(T x) {                                            \
    return __GPU_NVPTX_OR(__nvvm_rcp_##ptx##_##t(x), portable(div, R, T(1), x));       \
  }                                                                                    \
  __GPU_FUNCTION T __##t##sqrt_##mode(T x) {                                           \
    return __GPU_NVPTX_OR(__nvvm_sqrt_##ptx##_##t(x), portable(sqrt, R, x));           \
  }                                                                                    \
  __GPU_FUNCTION T fma_name##_##mode(T a, T b, T c) {                                  \
    return __GPU_NVPTX_OR(__nvvm_fma_##ptx##_##t(a, b, c), portable(fma, R, a, b, c)); \
  }                                                                                    \
  __GPU_FUNCTION T __##t##sub_##mode(T a, T b) { return __##t##add_##mode(a, -b); }

#define __GPU_NEAREST(operation, R, ...) __GPU_NEAREST_##operation(__VA_ARGS__)
#define __GPU_NEAREST_add __gpu::unfused_add
#define __GPU_NEAREST_mul __gpu::unfused_mul
#define __GPU_NEAREST_div(a, b) (a / b)
#define __GPU_NEAREST_sqrt __builtin_elementwise_sqrt
#define __GPU_NEAREST_fma __builtin_elementwise_fma
#define __GPU_DIRECTED(operation, R, ...) __gpu::rounded_##operation<R>(__VA_ARGS__)
// Rounding twice in one direction is the same as rounding once.
#define __GPU_DIRECTED_FLOAT(operation, R, ...) \
  __gpu::narrow<R>(__GPU_DIRECTED(operation, R, __VA_ARGS__))

__GPU_ARITHMETIC(rn, rn, , float, f, __fmaf, __GPU_NEAREST)
__GPU_ARITHMETIC(rn, rn, , double, d, __fma, __GPU_NEAREST)
__GPU_DIRECTED_ROUNDINGS(__GPU_ARITHMETIC, float, f, __fmaf, __GPU_DIRECTED_FLOAT)
__GPU_DIRECTED_ROUNDINGS(__GPU_ARITHMETIC, double, d, __fma, __GPU_DIRECTED)

#define __GPU_IEEE_FMA(mode, ...)                                      \
  __GPU_FUNCTION float __fmaf_ieee_##mode(float a, float b, float c) { \
    return __fmaf_##mode(a, b, c);                                     \
  }
__GPU_ROUNDINGS(__GPU_IEEE_FMA)

#undef __GPU_IEEE_FMA
#undef __GPU_DIRECTED_FLOAT
#undef __GPU_DIRECTED
#undef __GPU_NEAREST_fma
#undef __GPU_NEAREST_sqrt
#undef __GPU_NEAREST_div
#undef __GPU_NEAREST_mul
#undef __GPU_NEAREST_add
#undef __GPU_NEAREST
#undef __GPU_ARITHMETIC
