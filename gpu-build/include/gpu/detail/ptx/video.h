// The video instructions. Each works out its result in more bits than its operands have.
#pragma once

#include "convert.h"

namespace __gpu::ptx {

enum class Video { add, sub, avrg, absdiff, min, max };

template <Video Op>
__GPU_INLINE s64 widely(s64 a, s64 b) {
  if constexpr (Op == Video::add) return a + b;
  if constexpr (Op == Video::sub) return a - b;
  // Halves round away from zero.
  if constexpr (Op == Video::avrg) return (a + b + (a + b >= 0)) >> 1;
  if constexpr (Op == Video::absdiff) return a < b ? b - a : a - b;
  if constexpr (Op == Video::min) return a < b ? a : b;
  if constexpr (Op == Video::max) return a < b ? b : a;
}

__GPU_PTX(u32 Bits) u32 narrowed(s64 result) {
  return __GPU_PTX_HAS("sat") ? clamp<Bits, __is_signed(TypeOf<F>)>(result) : result;
}

// On each half or byte. With `.add`, the results are added to `c`.
__GPU_PTX(Video Op, u32 Bits) b32 in_parts(b32 a, b32 b, b32 c) {
  b32 packed = 0;
  repeat<32 / Bits>([&](int i) __GPU_LAMBDA {
    const u32 above = 32 - Bits * (i + 1), rest = 32 - Bits;
    const u32 part = narrowed<F, Bits>(
        widely<Op>(TypeOf<F, 1>(a << above) >> rest, TypeOf<F, 2>(b << above) >> rest));
    c += part, packed |= part << rest >> above;
  });
  return __GPU_PTX_HAS("add") ? c : packed;
}

#define __GPU_PTX_VIDEO(name)                              \
  __GPU_PTX() u32 op_v##name(s64 a, s64 b, u32 c = 0) {    \
    return narrowed<F, 32>(widely<Video::name>(a, b)) + c; \
  }                                                        \
  __GPU_PTX() b32 op_v##name##2(b32 a, b32 b, b32 c) {     \
    return in_parts<F, Video::name, 16>(a, b, c);          \
  }                                                        \
  __GPU_PTX() b32 op_v##name##4(b32 a, b32 b, b32 c) {     \
    return in_parts<F, Video::name, 8>(a, b, c);           \
  }
__GPU_PTX_VIDEO(add)
__GPU_PTX_VIDEO(sub)
__GPU_PTX_VIDEO(avrg)
__GPU_PTX_VIDEO(absdiff)
__GPU_PTX_VIDEO(min)
__GPU_PTX_VIDEO(max)
#undef __GPU_PTX_VIDEO

__GPU_PTX() u32 video_count(u32 count) {
  return __GPU_PTX_HAS("wrap") ? count % 32 : count < 32 ? count : 32;
}
__GPU_PTX() u32 op_vshl(u64 a, u32 count, u32 c = 0) { return (a << video_count<F>(count)) + c; }
__GPU_PTX() u32 op_vshr(s64 a, u32 count, u32 c = 0) { return (a >> video_count<F>(count)) + c; }

}  // namespace __gpu::ptx
