// Textures and surfaces as plain loads and stores. A handle is the address of a `TextureRecord`.
#pragma once

#include "values.h"

// One copy serves all of a module's calls. The simulator leaves only cold functions apart.
#ifdef __GPU_SIM__
#define __GPU_SAMPLER __GPU_OUTLINED
// Shows the simulator a read that would not see this launch's writes.
extern "C" __device__ void __gpu_sim_marks_tell_sample(const void* texel, __gpu::u64 bytes);
#else
#define __GPU_SAMPLER __device__ inline __attribute__((noinline, nodebug))
#endif

namespace __gpu::texture {

__GPU_HOST_INLINE constexpr bool is_cube(Geometry geometry) {
  return geometry == Geometry::cube || geometry == Geometry::cubes;
}

template <Geometry... Members>
constexpr u32 set_of = (0 | ... | (1 << u32(Members)));

// What the functions for a geometry can sample. As on NVIDIA, anything else gives zeros.
template <Geometry G>
constexpr u32 sampled_by =
    G == Geometry::line || G == Geometry::plane || G == Geometry::planes
        ? set_of<Geometry::line, Geometry::plane, Geometry::planes>
    : G == Geometry::cube || G == Geometry::cubes ? set_of<Geometry::cube, Geometry::cubes>
                                                  : set_of<G>;

// The surfaces that they can reach.
template <Geometry G>
constexpr u32 reached_by =
                  G == Geometry::line || G == Geometry::lines || G == Geometry::volume ? set_of<G>
                  : set_of < G == Geometry::plane ? Geometry::volume
                                                  : G,
              Geometry::plane, Geometry::planes, Geometry::cube, Geometry::cubes > ;

__GPU_INLINE const TextureRecord& record_of(u64 handle) { return *(const TextureRecord*)handle; }

__GPU_INLINE bool is_among(u64 handle, u32 geometries) {
  return handle && geometries >> u32(record_of(handle).geometry) & 1;
}

__GPU_INLINE void require(bool condition, const char* rule, Caller caller) {
  if (__builtin_expect(!condition, false))
    fail(Failure::assertion, caller.file, caller.line, caller.function, rule);
}

__GPU_INLINE void require_among(u64 handle, u32 geometries, Caller caller) {
  require(handle, "the handle is not null", caller);
  require(is_among(handle, geometries), "the function suits the image's shape", caller);
}

// The hardware answers these mistakes with zeros, or with the bits of another type.
template <Geometry G, class T>
__GPU_INLINE void check_in_simulator(u64 handle, Caller caller) {
#ifdef __GPU_SIM__
  require_among(handle, sampled_by<G>, caller);
  const TexelFormat format = record_of(handle).format;
  if constexpr (is_float<T>)
    require(format >= TexelFormat::int32, "the texture gives floats, as normalised reads do",
            caller);
  else
    require(format <= TexelFormat::int32 || format == TexelFormat::float32,
            "the texture gives integers", caller);
#endif
}

__GPU_INLINE char* row_of(const TextureLevel& level, u32 y, u32 z) {
  return (char*)level.texels + (u64(z) * level.size[1] + y) * level.row_bytes;
}

// Its bytes, and then zeros.
__GPU_INLINE Words texel_at(const TextureLevel& level, int x, int y, int z) {
  if ((x | y | z) < 0) return {};
  const char* texel = row_of(level, y, z) + u64(x) * level.texel_bytes;
#ifdef __GPU_SIM__
  __gpu_sim_marks_tell_sample(texel, level.texel_bytes);
#endif
  const u32* words = (const u32*)texel;
  switch (level.texel_bytes) {
    case 1:
      return Words{*(const u8*)texel, 0, 0, 0};
    case 2:
      return Words{*(const u16*)texel, 0, 0, 0};
    case 4:
      return Words{words[0], 0, 0, 0};
    case 8:
      return Words{words[0], words[1], 0, 0};
    default:
      return Words{words[0], words[1], words[2], words[3]};
  }
}

template <int Channels>
__GPU_INLINE Words values_in(Words texel, TexelFormat format) {
  Words values = {};
#pragma unroll
  for (int channel = 0; channel < Channels; ++channel)
    values[channel] = value_in(texel, channel, format);
  return values;
}

// The neighbours in depth, or else the one slice that the layer and the face name.
__GPU_INLINE Taps slices(const TextureRecord& record, const TextureLevel& level, float z,
                         u32 layer) {
  if (record.geometry == Geometry::volume) return taps(record, level, 2, z, record.blends_texels);
  const bool has_faces = is_cube(record.geometry);
  const u32 last = (has_faces ? level.size[2] / 6 : level.size[2]) - 1;
  layer = layer < last ? layer : last;
  return {int(has_faces ? 6 * layer + int(z) : layer)};
}

// `level` counts 256ths.
template <int Channels>
__GPU_SAMPLER Words blend(const TextureRecord& record, float x, float y, float z, int layer,
                          int level) {
  Blend sums[Channels];
  const TexelFormat format = record.format;
#pragma nounroll
  for (int coarser = 0; coarser < 2; ++coarser) {
    const int total = coarser ? level % whole : whole - level % whole;
    if (total == 0) break;
    const TextureLevel& image = record.levels[level / whole + coarser];
    const Taps across = taps(record, image, 0, x, record.blends_texels);
    const Taps down = taps(record, image, 1, y, record.blends_texels);
    const Taps deep = slices(record, image, z, layer);
    const int behind = total - share(total, whole - deep.weight);
#pragma nounroll
    for (int is_behind = 0; is_behind < 2; ++is_behind) {
      const int part = is_behind ? behind : total - behind,
                slice = is_behind ? deep.second : deep.first;
      if (part == 0) continue;
      const int right = share(part, across.weight), left = part - right;
      const int upper_left = share(left, whole - down.weight),
                lower_right = share(right, down.weight);
      const int weights[4] = {upper_left, right - lower_right, left - upper_left, lower_right};
      Words texels[4] = {};
#pragma unroll
      for (int i = 0; i < 4; ++i)
        if (weights[i])
          texels[i] = texel_at(image, i % 2 ? across.second : across.first,
                               i / 2 ? down.second : down.first, slice);
#pragma unroll
      for (int channel = 0; channel < Channels; ++channel) {
        const auto in = [&](int i) __GPU_LAMBDA { return channel_in(texels[i], channel, format); };
        sums[channel].add({in(0), in(1), in(2), in(3)}, weights, format);
      }
    }
  }
  Words values = {};
#pragma unroll
  for (int channel = 0; channel < Channels; ++channel)
    values[channel] = sums[channel].result(format);
  return values;
}

template <int Channels>
__GPU_SAMPLER Words sample_among(u64 handle, u32 geometries, float x, float y, float z, int layer,
                                 float level) {
  if (!is_among(handle, geometries)) return {};
  const TextureRecord& record = record_of(handle);
  int fixed = to_fixed(clamped(level, 0, record.last_level), weight_bits);
  if (!record.blends_levels) fixed = (fixed + whole / 2) & -whole;
  if (record.blends_texels || record.blends_levels)
    return blend<Channels>(record, x, y, z, layer, fixed);
  const TextureLevel& image = record.levels[fixed / whole];
  const Words texel =
      texel_at(image, taps(record, image, 0, x, false).first,
               taps(record, image, 1, y, false).first, slices(record, image, z, layer).first);
  return values_in<Channels>(texel, record.format);
}

template <int = 0>
__GPU_SAMPLER Words gather_from(u64 handle, float x, float y, int channel) {
  if (!is_among(handle, sampled_by<Geometry::plane>)) return {};
  const TextureRecord& record = record_of(handle);
  const TextureLevel& image = record.levels[0];
  const Taps across = taps(record, image, 0, x, true), down = taps(record, image, 1, y, true);
  if (u32(channel) > 3) channel = 0;
  const auto at = [&](int column, int row) __GPU_LAMBDA {
    const Words texel = texel_at(image, column, row, 0);
    if (record.format != TexelFormat::snorm8) return value_in(texel, channel, record.format);
    return from_snorm8(channel_in(texel, channel, record.format) * whole);
  };
  return Words{at(across.first, down.second), at(across.second, down.second),
               at(across.second, down.first), at(across.first, down.first)};
}

template <int Channels>
__GPU_SAMPLER Words fetch_from(u64 handle, int index) {
  if (!is_among(handle, sampled_by<Geometry::buffer>)) return {};
  const TextureRecord& record = record_of(handle);
  const TextureLevel& buffer = record.levels[0];
  const Words texel = texel_at(buffer, u32(index) < buffer.size[0] ? index : outside, 0, 0);
  return values_in<Channels>(texel, record.format);
}

// Most reads only want a texel as it is stored, which needs no call.
template <Geometry G, class T>
__GPU_INLINE bool is_direct(u64 handle) {
#ifndef __GPU_SIM__
  using Channel = channel_of<T>;
  constexpr TexelFormat format =
      is_float<T>            ? TexelFormat::float32
      : sizeof(Channel) == 4 ? TexelFormat::int32
      : sizeof(Channel) == 2 ? (__is_signed(Channel) ? TexelFormat::sint16 : TexelFormat::uint16)
                             : (__is_signed(Channel) ? TexelFormat::sint8 : TexelFormat::uint8);
  if (sizeof(Channel) <= 4 && handle) {
    const TextureRecord& record = record_of(handle);
    return (record.geometry == G) & (record.format == format) & (record.direct_bytes == sizeof(T));
  }
#endif
  return false;
}

template <class T>
__GPU_INLINE Words direct(const char* row, u32 x) {
  const auto* channels = (const channel_of<T>*)((const T*)row + x);
  Words values = {};
#pragma unroll
  for (int channel = 0; channel < channels_of<T>; ++channel)
    values[channel] = is_float<T> ? ((const u32*)channels)[channel] : u32(channels[channel]);
  return values;
}

template <class T>
__GPU_INLINE Words fetch(u64 handle, int index, Caller caller) {
  check_in_simulator<Geometry::buffer, T>(handle, caller);
  if (!is_direct<Geometry::buffer, T>(handle)) return fetch_from<channels_of<T>>(handle, index);
  const TextureLevel& buffer = record_of(handle).levels[0];
  return u32(index) < buffer.size[0] ? direct<T>(row_of(buffer, 0, 0), index) : Words{};
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, float level, Caller caller) {
  check_in_simulator<G, T>(handle, caller);
  if constexpr (is_cube(G)) at = on_face(at);
  return sample_among<channels_of<T>>(handle, sampled_by<G>, at.x, at.y, at.z, at.layer, level);
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, Caller caller) {
  if constexpr (G == Geometry::line || G == Geometry::plane || G == Geometry::volume)
    if (is_direct<G, T>(handle)) {
      const TextureLevel& image = record_of(handle).levels[0];
      const auto index = [&](float x, int axis)
                             __GPU_LAMBDA { return int(clamped(x, 0, int(image.size[axis]) - 1)); };
      const int y = G == Geometry::line ? 0 : index(at.y, 1),
                z = G == Geometry::volume ? index(at.z, 2) : 0;
      return direct<T>(row_of(image, y, z), index(at.x, 0));
    }
  return sample<G, T>(handle, at, 0.f, caller);
}

// In three dimensions, the hardware is given the points that the steps lead to, and not the steps.
template <Geometry G>
__GPU_SAMPLER float level_of(u64 handle, Point at, Point dx, Point dy) {
#pragma clang fp contract(off)
  if (!handle) return 0;
  const u32(&size)[3] = record_of(handle).levels[0].size;
  const auto in_texels = [&](Point step) __GPU_LAMBDA {
    Point from = at, to = {at.x + step.x, at.y + step.y, at.z + step.z};
    if constexpr (G == Geometry::cube) from = on_cube(from), to = on_cube(to);
    if constexpr (G != Geometry::plane) step = {to.x - from.x, to.y - from.y, to.z - from.z};
    const float half_side = size[0] / 2.f;
    return G == Geometry::cube ? Point{step.x * half_side, step.y * half_side, step.z * half_side}
                               : Point{step.x * size[0], step.y * size[1], step.z * size[2]};
  };
  return level_for(in_texels(dx), in_texels(dy));
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, Point dx, Point dy, Caller caller) {
  constexpr Geometry kind = is_cube(G)              ? Geometry::cube
                            : G == Geometry::volume ? G
                                                    : Geometry::plane;
  return sample<G, T>(handle, at, level_of<kind>(handle, at, dx, dy), caller);
}

template <class T>
__GPU_INLINE Words gather(u64 handle, Point at, int channel, Caller caller) {
  check_in_simulator<Geometry::plane, T>(handle, caller);
  return gather_from(handle, at.x, at.y, channel);
}

// Null if the access is to be skipped.
template <Geometry G, int Bytes>
__GPU_INLINE char* element_at(u64 handle, Place at, int boundary, Caller caller) {
  require_among(handle, reached_by<G>, caller);
  require(at.x % Bytes == 0, "x counts bytes, and is a multiple of the value's size", caller);
  // A layer has 16 bits.
  if constexpr (G != Geometry::volume) at.z = u16(at.z);
  const TextureLevel& level = record_of(handle).levels[0];
  const int last_x = int(level.row_bytes & -Bytes) - Bytes;
  if (at.x < 0 || at.x > last_x || u32(at.y) >= level.size[1] || u32(at.z) >= level.size[2]) {
    require(boundary != Boundary::trap, "the access is within the surface", caller);
    if (boundary == Boundary::zero || last_x < 0) return nullptr;
    at = {clamped(at.x, last_x), clamped(at.y, level.size[1] - 1),
          clamped(at.z, level.size[2] - 1)};
  }
  return row_of(level, at.y, at.z) + at.x;
}

// A row is aligned only as its texels are, which may be smaller than the access.
template <Geometry G, int Bytes>
__GPU_INLINE Bits<Bytes> load(u64 handle, Place at, int boundary, Caller caller) {
  Bits<Bytes> bits = {};
  if (const char* element = element_at<G, Bytes>(handle, at, boundary, caller))
    __builtin_memcpy(&bits, element, Bytes);
  return bits;
}

template <Geometry G, int Bytes>
__GPU_INLINE void store(u64 handle, Place at, Bits<Bytes> bits, int boundary, Caller caller) {
  if (char* element = element_at<G, Bytes>(handle, at, boundary, caller))
    __builtin_memcpy(element, &bits, Bytes);
}

}  // namespace __gpu::texture

#undef __GPU_SAMPLER
