// The e8m0 format, a power of two that scales a block of small floats: `__nv_fp8_e8m0` and its
// vectors.
#pragma once

#include "float8.h"

namespace __gpu {

// Ignores the sign. Code c is 2^(c - 127), and 255 is NaN.
template <class T>
__GPU_HOST_INLINE u8 encode_scale(T number, bool saturate = true, bool upwards = true) {
  const float x = widen8(number);
  if (x != x) return 0xff;
  const u32 size = bit_cast<u32>(x) & 0x7fffffff;
  // The smallest power is a subnormal float.
  const u32 code = upwards && size > 0x400000 ? (size + 0x7fffff) >> 23 : size >> 23;
  return saturate && code == 0xff ? 0xfe : code;
}

template <class T>
__GPU_HOST_INLINE u16 encode_scales(T low, T high, bool saturate = true, bool upwards = true) {
  return encode_scale(low, saturate, upwards) | encode_scale(high, saturate, upwards) << 8;
}

// The bits of the brain float with the same value.
__GPU_HOST_INLINE u16 decode_scale(u8 code) {
  return code == 0 ? 0x40 : code == 0xff ? 0x7fff : code << 7;
}

__GPU_HOST_INLINE float scale_to_float(u8 code) { return BFloat::to_float(decode_scale(code)); }

}  // namespace __gpu

struct __nv_fp8_e8m0 {
  unsigned char __x;

  __nv_fp8_e8m0() = default;
  template <class T, class = decltype(__gpu::widen8(__gpu::declared<T>()))>
  __GPU_HOST_INLINE explicit __nv_fp8_e8m0(T x) {
    // An integer just above a power of two must not be rounded to that power first.
    if constexpr (__is_integral(T))
      __x = __gpu::encode_scale(__gpu::to_real<float, __gpu::Rounding::odd>(+x));
    else
      __x = __gpu::encode_scale(x);
  }
  __GPU_HOST_INLINE explicit operator float() const { return __gpu::scale_to_float(__x); }
  __GPU_HOST_INLINE explicit operator double() const { return operator float(); }
  __GPU_HOST_INLINE explicit operator bool() const { return true; }
  __GPU_HOST_INLINE explicit operator __half() const { return __float2half(operator float()); }
  __GPU_HOST_INLINE explicit operator __nv_bfloat16() const {
    return __float2bfloat16(operator float());
  }
  template <class T, __gpu::enable_if<__is_integral(T)> = 0>
  __GPU_HOST_INLINE explicit operator T() const {
    return __gpu::to_integer<T, __gpu::Rounding::zero>(operator float());
  }
};

struct __nv_fp8x2_e8m0 {
  unsigned short __x;

  __nv_fp8x2_e8m0() = default;
  template <class Pair, class = decltype(__gpu::widen8(Pair::y))>
  __GPU_HOST_INLINE explicit __nv_fp8x2_e8m0(Pair v) : __x(__gpu::encode_scales(v.x, v.y)) {}
  __GPU_HOST_INLINE explicit operator float2() const {
    return {__gpu::scale_to_float(__x), __gpu::scale_to_float(__x >> 8)};
  }
  __GPU_HOST_INLINE explicit operator __half2() const {
    return __float22half2_rn(operator float2());
  }
  __GPU_HOST_INLINE explicit operator __nv_bfloat162() const {
    return __float22bfloat162_rn(operator float2());
  }
};

struct __nv_fp8x4_e8m0 {
  unsigned int __x;

  __nv_fp8x4_e8m0() = default;
  template <class Quad, class = decltype(__gpu::widen8(Quad::w))>
  __GPU_HOST_INLINE explicit __nv_fp8x4_e8m0(Quad v)
      : __x(__gpu::pack(__gpu::encode_scales(v.x, v.y), __gpu::encode_scales(v.z, v.w))) {}
  template <class Pair, class = decltype(__gpu::widen8(Pair::y))>
  __GPU_HOST_INLINE explicit __nv_fp8x4_e8m0(Pair low, Pair high)
      : __x(__gpu::pack(__gpu::encode_scales(low.x, low.y), __gpu::encode_scales(high.x, high.y))) {
  }
  __GPU_HOST_INLINE explicit operator float4() const {
    return {__gpu::scale_to_float(__x), __gpu::scale_to_float(__x >> 8),
            __gpu::scale_to_float(__x >> 16), __gpu::scale_to_float(__x >> 24)};
  }
};

#define __GPU_SCALE_ENCODERS(one, One, two, Two, T)                                                \
  __GPU_HOST_FUNCTION unsigned char __nv_cvt_##one##_to_e8m0(One x, __nv_saturation_t saturate,    \
                                                             cudaRoundMode rounding) {             \
    return __gpu::encode_scale(__gpu::bit_cast<T>(x), saturate, rounding == cudaRoundPosInf);      \
  }                                                                                                \
  __GPU_HOST_FUNCTION unsigned short __nv_cvt_##two##_to_e8m0x2(Two v, __nv_saturation_t saturate, \
                                                                cudaRoundMode rounding) {          \
    return __gpu::encode_scales(__gpu::bit_cast<T>(v.x), __gpu::bit_cast<T>(v.y), saturate,        \
                                rounding == cudaRoundPosInf);                                      \
  }
__GPU_SCALE_ENCODERS(float, float, float2, float2, float)
__GPU_SCALE_ENCODERS(double, double, double2, double2, double)
__GPU_SCALE_ENCODERS(bfloat16raw, __nv_bfloat16_raw, bfloat162raw, __nv_bfloat162_raw,
                     __nv_bfloat16)
#undef __GPU_SCALE_ENCODERS

__GPU_HOST_FUNCTION __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(unsigned char x) {
  return __gpu::bit_cast<__nv_bfloat16_raw>(__gpu::decode_scale(x));
}
__GPU_HOST_FUNCTION __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(unsigned short x) {
  return __gpu::bit_cast<__nv_bfloat162_raw>(
      __gpu::pack(__gpu::decode_scale(x), __gpu::decode_scale(x >> 8)));
}
