// Which texels and levels a point names, and in what shares, as NVIDIA's texture units find them.
#pragma once

#include "base.h"

namespace __gpu::texture {

// A weight has 8 bits after the point.
constexpr int weight_bits = 8;
constexpr int whole = 1 << weight_bits;

// Stands for an index whose texel is the border's.
constexpr int outside = -1;

// Two neighbours along one axis, and the weight of the second.
struct Taps {
  int first, second, weight;
};

__GPU_INLINE int clamped(int x, int last) { return x < 0 ? 0 : x > last ? last : x; }

__GPU_INLINE float clamped(float x, float first, float last) {
  return __builtin_fminf(__builtin_fmaxf(x, first), last);
}

// Takes NaN and subnormal numbers for 0.
__GPU_INLINE float tidied(float x) { return __builtin_fabsf(x) >= 0x1p-126f ? x : 0; }

// Rounds down to a multiple of 2^-bits, and counts those.
__GPU_INLINE int to_fixed(float x, int bits) { return int(__builtin_floorf(x * (1 << bits))); }

// In 512ths of a texel. A repeating texture is taken at most twice.
__GPU_INLINE int position(float x, int axis, int size, AddressMode mode, bool is_normalized) {
  x = tidied(x);
  if (!is_normalized) return to_fixed(clamped(x, -1, size + 1), weight_bits + 1);
  // The coordinate is cut to so many bits before it is scaled.
  const int bits = size > (axis == 2 ? 2048 : 8192) ? 22 : 21;
  int fixed;
  if (mode == AddressMode::clamp || mode == AddressMode::border) {
    fixed = to_fixed(clamped(x, -1, 2), bits);
  } else {
    x = clamped(x, -0x1p24f, 0x1p24f);
    const int period = (mode == AddressMode::mirror ? 2 : 1) << bits;
    fixed = to_fixed(x - 2 * __builtin_truncf(x / 2), bits) & (period - 1);
  }
  return i64(fixed) * size >> (bits - weight_bits - 1);
}

// Where the texture repeats, the index is from -1 to twice the size.
__GPU_INLINE int resolve(int index, int size, AddressMode mode) {
  if (u32(index) < u32(size)) return index;
  if (mode == AddressMode::border) return outside;
  if (mode == AddressMode::clamp) return clamped(index, size - 1);
  if (mode == AddressMode::wrap) return index < 0 ? size - 1 : 0;
  return clamped(index < 0 ? 0 : 2 * size - 1 - index, size - 1);
}

__GPU_INLINE Taps taps(const TextureRecord& record, const TextureLevel& level, int axis, float x,
                       bool blends) {
  const int size = level.size[axis];
  const AddressMode mode = record.address[axis];
  const int halves = position(x, axis, size, mode, record.has_normalized_coordinates);
  const int fixed = blends ? ((halves + 1) >> 1) - whole / 2 : halves >> 1 & -whole;
  const int index = fixed >> weight_bits;
  const bool is_held = mode == AddressMode::clamp && u32(index) >= u32(size - 1);
  return {resolve(index, size, mode), resolve(index + 1, size, mode),
          is_held ? 0 : fixed & (whole - 1)};
}

// Each product of weights is rounded to 8 bits again, so that the shares always add up.
__GPU_INLINE int share(int total, int weight) {
  return (total * weight + whole / 2) >> weight_bits;
}

// Scales a direction so that it ends on the cube from -1 to 1.
__GPU_INLINE Point on_cube(Point at) {
  const float x = __builtin_fabsf(at.x), y = __builtin_fabsf(at.y), z = __builtin_fabsf(at.z);
  const float scale = tidied(1 / __builtin_fmaxf(__builtin_fmaxf(x, y), z));
  return {at.x * scale, at.y * scale, at.z * scale, at.layer};
}

// Turns a direction into normalised coordinates, with the face as `z`.
__GPU_INLINE Point on_face(Point at) {
#pragma clang fp contract(off)
  at = on_cube(at);
  const auto length = [](float x) __GPU_LAMBDA { return __builtin_fmaxf(__builtin_fabsf(x), -1); };
  const float x = length(at.x), y = length(at.y), z = length(at.z);
  Point face;
  if (z >= x && z >= y)
    face = at.z < 0 ? Point{-at.x, -at.y, 5} : Point{at.x, -at.y, 4};
  else if (y >= x)
    face = at.y < 0 ? Point{at.x, -at.z, 3} : Point{at.x, at.z, 2};
  else
    face = at.x < 0 ? Point{at.z, -at.y, 1} : Point{-at.z, -at.y, 0};
  const auto unit = [](float s) __GPU_LAMBDA {
    return float(to_fixed(clamped(tidied(s), -1, 1), 22) + (1 << 22)) * 0x1p-23f;
  };
  return {unit(face.x), unit(face.y), face.z, at.layer};
}

// The level that suits two steps, each in texels of the first level.
//
// The hardware takes the longest of them and of their two diagonals. It estimates lengths to about
// 5%, and so does this, which is within 1/100 of a level of it.
__GPU_INLINE float level_for(Point dx, Point dy) {
#pragma clang fp contract(off)
  const auto cut = [](float x) __GPU_LAMBDA {
    return bit_cast<float>(bit_cast<u32>(tidied(x)) & ~0u << 14);
  };
  const auto length = [&](float x, float y, float z) __GPU_LAMBDA {
    x = __builtin_fabsf(cut(x)), y = __builtin_fabsf(cut(y)), z = __builtin_fabsf(cut(z));
    const float low = __builtin_fminf(x, y), high = __builtin_fmaxf(x, y);
    return __builtin_fmaxf(high, z) + clamped(z, low, high) * (11.f / 32) +
           __builtin_fminf(low, z) / 4;
  };
  dx = {cut(dx.x), cut(dx.y), cut(dx.z)};
  dy = {cut(dy.x), cut(dy.y), cut(dy.z)};
  const float side = __builtin_fmaxf(length(dx.x, dx.y, dx.z), length(dy.x, dy.y, dy.z));
  const float diagonal = __builtin_fmaxf(length(dx.x + dy.x, dx.y + dy.y, dx.z + dy.z),
                                         length(dx.x - dy.x, dx.y - dy.y, dx.z - dy.z));
  const float longest = clamped(__builtin_fmaxf(side, diagonal * (11.f / 16)), 1, 0x1p20f);

  // The logarithm of the middle of the step that its first 8 bits give, but exact for a power of 2.
  const u32 bits = bit_cast<u32>(longest), step = bits >> 15 & 255;
  const int fraction = step ? int(log2f(1 + (step + 0.5f) / 256) * whole + 0.5f) : 0;
  return int(bits >> 23) - 127 + float(clamped(fraction, whole - 1)) / whole;
}

}  // namespace __gpu::texture
