// Which texels a coordinate names, and in what shares.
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
  int index[2];
  int weight;
};

// For an index from -1 to twice the size.
__GPU_INLINE int resolve(int index, int size, AddressMode mode) {
  if (u32(index) < u32(size)) return index;
  if (mode == AddressMode::border) return outside;
  if (mode == AddressMode::clamp) return index < 0 ? 0 : size - 1;
  if (mode == AddressMode::wrap) return index < 0 ? size - 1 : index - size;
  return index < 0 || index == 2 * size ? 0 : 2 * size - 1 - index;
}

__GPU_INLINE Taps taps(float x, int size, AddressMode mode, bool is_normalized, bool blends) {
#pragma clang fp contract(off)
  if (mode == AddressMode::wrap) x -= __builtin_floorf(x);
  if (mode == AddressMode::mirror) x -= 2 * __builtin_floorf(x / 2);
  if (is_normalized) x *= size;
  x = x != x ? 0 : __builtin_fminf(__builtin_fmaxf(x, -1), 2 * size);
  const int fixed = blends ? int(__builtin_floorf(x * whole + 0.5f)) - whole / 2
                           : int(__builtin_floorf(x)) * whole;
  const int first = fixed >> weight_bits;
  return {{resolve(first, size, mode), resolve(first + 1, size, mode)}, fixed & (whole - 1)};
}

// Turns a direction into a face, which it gives as the layer, and normalised coordinates on it.
__GPU_INLINE Point on_face(Point at) {
  const float x = __builtin_fabsf(at.x), y = __builtin_fabsf(at.y), z = __builtin_fabsf(at.z);
  Point face;
  if (z >= x && z >= y)
    face = at.z < 0 ? Point{-at.x, -at.y, z, 5} : Point{at.x, -at.y, z, 4};
  else if (y >= x)
    face = at.y < 0 ? Point{at.x, -at.z, y, 3} : Point{at.x, at.z, y, 2};
  else
    face = at.x < 0 ? Point{at.z, -at.y, x, 1} : Point{-at.z, -at.y, x, 0};
  return {(face.x / face.z + 1) / 2, (face.y / face.z + 1) / 2, 0, face.layer};
}

}  // namespace __gpu::texture
