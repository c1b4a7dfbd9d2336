// What the handle of a texture or a surface points to, on the targets that sample in software.
//
// Like all of this folder, it is plain C++, and a test checks it against the gpu-abi crate.
#pragma once

#include "../base.h"

namespace __gpu {

constexpr u32 max_texture_levels = 16;

enum class Geometry : u32 { buffer, line, plane, volume, cube, lines, planes, cubes };

// How one channel is stored, and what a read makes of it.
enum class TexelFormat : u32 {
  uint8,
  sint8,
  uint16,
  sint16,
  int32,
  unorm8,
  snorm8,
  unorm16,
  snorm16,
  float16,
  float32,
};

enum class AddressMode : u32 { wrap, clamp, mirror, border };

struct TextureLevel {
  u64 texels;
  u64 row_bytes;
  // The last counts layers and faces too.
  u32 size[3];
  u32 texel_bytes;
};

struct TextureRecord {
  Geometry geometry;
  TexelFormat format;
  u32 last_level;
  AddressMode address[3];
  u32 has_normalized_coordinates;
  u32 blends_texels;
  u32 blends_levels;
  // The size of a texel where a read only clamps its coordinates and loads one. Otherwise 0.
  u32 direct_bytes;
  TextureLevel levels[max_texture_levels];
};

}  // namespace __gpu
