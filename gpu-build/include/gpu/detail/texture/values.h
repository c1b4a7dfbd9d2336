// What a read makes of stored texels, as NVIDIA's texture units compute it.
#pragma once

#include "coordinates.h"

namespace __gpu::texture {

// One channel of a texel's bytes, extended by its sign. A channel that the texel lacks is 0.
__GPU_INLINE u32 channel_in(Words texel, int channel, TexelFormat format) {
  const u32 byte = texel.x >> 8 * channel,
            half = (channel < 2 ? texel.x : texel.y) >> channel % 2 * 16;
  switch (format) {
    case TexelFormat::uint8:
    case TexelFormat::unorm8:
      return u8(byte);
    case TexelFormat::sint8:
    case TexelFormat::snorm8:
      return static_cast<signed char>(byte);
    case TexelFormat::uint16:
    case TexelFormat::unorm16:
      return u16(half);
    case TexelFormat::sint16:
    case TexelFormat::snorm16:
      return short(half);
    case TexelFormat::float16:
      return bit_cast<u32>(Half::to_float(half));
    default:
      return channel < 2 ? (channel ? texel.y : texel.x) : channel == 2 ? texel.z : texel.w;
  }
}

// By way of `double`, the product rounds as a division would, and fast math does not change it.
__GPU_INLINE u32 normalized(int value, double step) {
  return bit_cast<u32>(__builtin_fmaxf(value * step, -1));
}

// Filters and gathers widen these to 16 bits, a little inexactly. `sum` counts 256ths.
__GPU_INLINE u32 from_snorm8(int sum) {
  return normalized(sum + (((sum >> 4) + (sum >> 12) + 4) >> 3), 1.0 / 32767);
}

// The value of one channel, with no filter.
__GPU_INLINE u32 value_in(Words texel, int channel, TexelFormat format) {
  const u32 value = channel_in(texel, channel, format);
  switch (format) {
    case TexelFormat::unorm8:
      return normalized(value, 1.0 / 255);
    case TexelFormat::snorm8:
      return normalized(value, 1.0 / 127);
    case TexelFormat::unorm16:
      return normalized(value, 1.0 / 65535);
    case TexelFormat::snorm16:
      return normalized(value, 1.0 / 32767);
    default:
      return value;
  }
}

// A weighted sum of one channel, which is taken four texels at a time.
//
// Integers are summed exactly, and give 16 bits. Floats are cut to a few more bits than the largest
// of their four has, and the sum is rounded to their own type, with ties away from zero.
class Blend {
 public:
  // A texel with no weight must be 0.
  __GPU_INLINE void add(const u32 (&values)[4], const int (&weights)[4], TexelFormat format) {
    if (format != TexelFormat::float16 && format != TexelFormat::float32) {
      for (int i = 0; i < 4; ++i) sum_ += int(values[i]) * weights[i];
      return;
    }
    const bool is_half = format == TexelFormat::float16;
    int largest = is_half ? least_half_exponent : 0;
    for (u32 value : values) largest = exponent(value) > largest ? exponent(value) : largest;
    i64 part = 0;
    for (int i = 0; i < 4; ++i) {
      const u32 value = values[i],
                significand = exponent(value) ? (value & 0x7fffff) | 0x800000 : 0;
      const int shift = largest - exponent(value) + (is_half ? bits_beyond_half : 0);
      const int aligned = significand << guard_bits >> clamped(shift, 31);
      part += i64(int(value) < 0 ? -aligned : aligned) * weights[i];
      if (exponent(value) == 255) unbounded_ += bit_cast<float>(value);
      if (weights[i]) sign_ &= value;
    }
    // The parts are aligned four bits at a time.
    const int top = (largest | 3) > top_ ? largest | 3 : top_;
    sum_ = (sum_ >> clamped(top - top_, 63)) + (part * 8 >> clamped(top - largest, 63));
    top_ = top;
  }

  __GPU_INLINE u32 result(TexelFormat format) const {
    const int sum = sum_;
    switch (format) {
      case TexelFormat::unorm8:
        return normalized(share(sum, 257), 1.0 / 65535);
      case TexelFormat::unorm16:
        return normalized(share(sum, 1), 1.0 / 65535);
      case TexelFormat::snorm8:
        return from_snorm8(sum);
      case TexelFormat::snorm16:
        return normalized(share(sum, 1), 1.0 / 32767);
      default:
        return rounded(format == TexelFormat::float16);
    }
  }

 private:
  static constexpr int guard_bits = 4;
  static constexpr int bits_beyond_half = 13;
  static constexpr int least_half_exponent = 127 - 14;

  static __GPU_INLINE int exponent(u32 value) { return value >> 23 & 255; }

  __GPU_INLINE u32 rounded(bool is_half) const {
    const int lost = is_half ? bits_beyond_half : 0;
    if (unbounded_ != 0)
      return unbounded_ != unbounded_ ? 0x7fffffffu >> lost << lost : bit_cast<u32>(unbounded_);
    if (sum_ == 0) return sign_;
    const int scale = top_ - 127 - 23 - guard_bits - weight_bits - 3 + lost;
    const double exact = __builtin_fabs(double(sum_)) * bit_cast<double>(u64(1023 + scale) << 52);
    const u64 unit = u64(1) << (29 + lost);
    double size = bit_cast<double>((bit_cast<u64>(exact) + unit / 2) & -unit);
    if (is_half && exact < 0x1p-14) size = int(exact * 0x1p24 + 0.5) * 0x1p-24;
    return (size < 0x1p-126 ? 0 : bit_cast<u32>(float(size))) | (sum_ < 0 ? 1u << 31 : 0);
  }

  i64 sum_ = 0;
  // The exponent that `sum_` is aligned to.
  int top_ = 0;
  // The sum of the infinities and NaNs.
  float unbounded_ = 0;
  // Set while every texel is negative.
  u32 sign_ = 1u << 31;
};

}  // namespace __gpu::texture
