// The brain float format. It is not in the prelude, which must be the same from sm_80 to sm_90:
// a file without it is parsed once for all of those.
#pragma once

namespace __gpu {

struct BFloat;

#if __GPU_SM__ >= 800
using BFloatArithmetic = Native16<BFloat, __bf16>;
#else
using BFloatArithmetic = Emulated16<BFloat>;
#endif

struct BFloat : BFloatArithmetic {
  static constexpr u16 one = 0x3f80;
  static constexpr u16 infinity = 0x7f80;
#if __GPU_SM__ >= 900
  static constexpr bool has_atomic_add = true;
#else
  static constexpr bool has_atomic_add = false;
#endif

  static __GPU_HOST_INLINE constexpr float to_float(u16 bits) {
    return __builtin_bit_cast(float, u32(bits) << 16);
  }
  static __GPU_HOST_INLINE constexpr u16 from_float(float x) {
#if __GPU_SM__ >= 800
    return __builtin_bit_cast(u16, __bf16(x));
#else
    const u32 bits = __builtin_bit_cast(u32, x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
  }
#if __GPU_SM__ >= 800
  static __GPU_HOST_INLINE u32 from_floats(float low, float high) {
    return __builtin_bit_cast(u32, __nvvm_ff2bf16x2_rn(high, low));
  }
#endif
#if __GPU_SM__ >= 800 && __GPU_SM__ < 900
  // These GPUs have only the multiply-add.
  template <class Bits>
  static __GPU_HOST_INLINE Bits add(Bits a, Bits b) {
    return unfused_add(a, b);
  }
  template <class Bits>
  static __GPU_HOST_INLINE Bits sub(Bits a, Bits b) {
    return fma(b, opaque(Bits(0xbf80bf80)), a);
  }
  template <class Bits>
  static __GPU_HOST_INLINE Bits mul(Bits a, Bits b) {
    return unfused_mul(a, b);
  }
#endif
  static __GPU_HOST_INLINE bool may_be_tie(float x) {
    return u16(__builtin_bit_cast(u32, x)) == 0x8000;
  }
};

}  // namespace __gpu
