// The floats of 4 and 6 bits, and a macro for the types that <cuda_fp4.h> and <cuda_fp6.h> name.
#pragma once

#include <cuda_fp8.h>

#include "hide_macros.inc"

namespace __gpu {

// These formats have neither an infinity nor a NaN.
struct TinyFloat {
  u32 exponent_bits, mantissa_bits;

  __GPU_HOST_INLINE constexpr u32 bias() const { return (1u << (exponent_bits - 1)) - 1; }
  __GPU_HOST_INLINE constexpr u32 sign() const { return 1u << (exponent_bits + mantissa_bits); }
  // The distance between two numbers in a vector: 4 bits or 8.
  __GPU_HOST_INLINE constexpr u32 stride() const { return sign() < 16 ? 4 : 8; }

  // Saturates, and takes a NaN for the largest positive number.
  __GPU_HOST_INLINE u32 encode(float x, bool truncate) const {
    const u32 largest = sign() - 1;
    if (x != x) return largest;
    const float size = __builtin_fabsf(x);
    u32 code;
    if (size < power_of_two(1 - bias())) {
      const float units = size * power_of_two(bias() - 1 + mantissa_bits);
      code = u32(truncate ? units : __builtin_rintf(units));
    } else {
      const u32 bits = bit_cast<u32>(size), dropped = 23 - mantissa_bits;
      const u32 nudge = truncate ? 0 : (1u << (dropped - 1)) - 1 + (bits >> dropped & 1);
      code = ((bits + nudge) >> dropped) - ((127 - bias()) << mantissa_bits);
    }
    return (code < largest ? code : largest) | (__builtin_signbit(x) ? sign() : 0);
  }

  template <class T>
  __GPU_HOST_INLINE u32 encode(T low, T high, bool truncate) const {
    return encode(widen8(low), truncate) | encode(widen8(high), truncate) << stride();
  }

  __GPU_HOST_INLINE float decode(u32 bits) const {
    const u32 code = bits & (sign() - 1);
    const float size =
        code >> mantissa_bits == 0
            ? code * power_of_two(1 - bias() - mantissa_bits)
            : bit_cast<float>((code << (23 - mantissa_bits)) + ((127 - bias()) << 23));
    return bits & sign() ? -size : size;
  }

  __GPU_HOST_INLINE float2 decode_two(u32 bits) const {
    return make_float2(decode(bits), decode(bits >> stride()));
  }
};

}  // namespace __gpu

// `Storage2` and `Storage4` hold two and four numbers. The arguments after them make the format.
#define __GPU_TINY_FLOAT_TYPES(One, Two, Four, Storage2, Storage4, ...)                            \
  struct One {                                                                                     \
    unsigned char __x;                                                                             \
                                                                                                   \
    static __GPU_HOST_INLINE constexpr __gpu::TinyFloat __format() { return {__VA_ARGS__}; }       \
    One() = default;                                                                               \
    template <class T, class = decltype(__gpu::widen8(__gpu::declared<T>()))>                      \
    __GPU_HOST_INLINE explicit One(T x) : __x(__format().encode(__gpu::widen8(x), false)) {}       \
    __GPU_HOST_INLINE explicit operator float() const { return __format().decode(__x); }           \
    __GPU_HOST_INLINE explicit operator double() const { return operator float(); }                \
    __GPU_HOST_INLINE explicit operator __half() const { return __float2half(operator float()); }  \
    __GPU_HOST_INLINE explicit operator __nv_bfloat16() const {                                    \
      return __float2bfloat16(operator float());                                                   \
    }                                                                                              \
  };                                                                                               \
                                                                                                   \
  struct Two {                                                                                     \
    Storage2 __x;                                                                                  \
                                                                                                   \
    Two() = default;                                                                               \
    template <class Pair, class = decltype(__gpu::widen8(Pair::y))>                                \
    __GPU_HOST_INLINE explicit Two(Pair v) : __x(One::__format().encode(v.x, v.y, false)) {}       \
    __GPU_HOST_INLINE explicit operator float2() const { return One::__format().decode_two(__x); } \
    __GPU_HOST_INLINE explicit operator __half2() const {                                          \
      return __float22half2_rn(operator float2());                                                 \
    }                                                                                              \
  };                                                                                               \
                                                                                                   \
  struct Four {                                                                                    \
    Storage4 __x;                                                                                  \
                                                                                                   \
    Four() = default;                                                                              \
    template <class Quad, class = decltype(__gpu::widen8(Quad::w))>                                \
    __GPU_HOST_INLINE explicit Four(Quad v)                                                        \
        : __x(Two(v).__x | One::__format().encode(v.z, v.w, false) << 8 * sizeof(Two)) {}          \
    template <class Pair, class = decltype(__gpu::widen8(Pair::y))>                                \
    __GPU_HOST_INLINE explicit Four(Pair low, Pair high)                                           \
        : __x(Two(low).__x | __gpu::u32(Two(high).__x) << 8 * sizeof(Two)) {}                      \
    __GPU_HOST_INLINE explicit operator float4() const {                                           \
      const float2 low = One::__format().decode_two(__x),                                          \
                   high = One::__format().decode_two(__x >> 8 * sizeof(Two));                      \
      return make_float4(low.x, low.y, high.x, high.y);                                            \
    }                                                                                              \
  };

// The conversion functions of `family`, which is fp4 or fp6. `format` is a function of `kind`.
#define __GPU_TINY_FLOAT_FUNCTIONS(family, format)                                              \
  __GPU_TINY_FLOAT_ENCODERS(family, format, float, float, float2, float2, float)                \
  __GPU_TINY_FLOAT_ENCODERS(family, format, double, double, double2, double2, double)           \
  __GPU_TINY_FLOAT_ENCODERS(family, format, halfraw, __half_raw, halfraw2, __half2_raw, __half) \
  __GPU_TINY_FLOAT_ENCODERS(family, format, bfloat16raw, __nv_bfloat16_raw, bfloat16raw2,       \
                            __nv_bfloat162_raw, __nv_bfloat16)                                  \
  __GPU_HOST_FUNCTION __half_raw __nv_cvt_##family##_to_halfraw(                                \
      unsigned char x, __nv_##family##_interpretation_t kind) {                                 \
    return __float2half(format.decode(x));                                                      \
  }                                                                                             \
  __GPU_HOST_FUNCTION __half2_raw __nv_cvt_##family##x2_to_halfraw2(                            \
      __nv_##family##x2_storage_t x, __nv_##family##_interpretation_t kind) {                   \
    return __float22half2_rn(format.decode_two(x));                                             \
  }

#define __GPU_TINY_FLOAT_ENCODERS(family, format, one, One, two, Two, T)                      \
  __GPU_HOST_FUNCTION unsigned char __nv_cvt_##one##_to_##family(                             \
      One x, __nv_##family##_interpretation_t kind, cudaRoundMode rounding) {                 \
    return format.encode(__gpu::widen8(__gpu::bit_cast<T>(x)), rounding != cudaRoundNearest); \
  }                                                                                           \
  __GPU_HOST_FUNCTION __nv_##family##x2_storage_t __nv_cvt_##two##_to_##family##x2(           \
      Two v, __nv_##family##_interpretation_t kind, cudaRoundMode rounding) {                 \
    return format.encode(__gpu::bit_cast<T>(v.x), __gpu::bit_cast<T>(v.y),                    \
                         rounding != cudaRoundNearest);                                       \
  }

#include "restore_macros.inc"
