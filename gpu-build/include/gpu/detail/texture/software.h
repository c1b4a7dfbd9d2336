// Textures and surfaces as plain loads and stores. A handle is the address of a `TextureRecord`.
#pragma once

#include "coordinates.h"

// One copy serves all of a module's calls. The simulator leaves only cold functions apart.
#ifdef __GPU_SIM__
#define __GPU_SAMPLER __GPU_OUTLINED
#else
#define __GPU_SAMPLER __device__ inline __attribute__((noinline, nodebug))
#endif

namespace __gpu::texture {

template <Geometry G>
constexpr bool is_cube = G == Geometry::cube || G == Geometry::cubes;
template <Geometry G>
constexpr int axes = G == Geometry::volume                         ? 3
                     : G == Geometry::line || G == Geometry::lines ? 1
                                                                   : 2;

__GPU_INLINE const TextureRecord& record_of(u64 handle) { return *(const TextureRecord*)handle; }

__GPU_INLINE char* row_of(const TextureLevel& level, u32 y, u32 z) {
  return (char*)level.texels + (u64(z) * level.size[1] + y) * level.row_bytes;
}

__GPU_INLINE u32 read_channel(TexelFormat format, const char* texel, u32 channel) {
  const auto word = [](float value) __GPU_LAMBDA { return bit_cast<u32>(value); };
  switch (format) {
    case TexelFormat::uint8:
      return ((const u8*)texel)[channel];
    case TexelFormat::sint8:
      return ((const signed char*)texel)[channel];
    case TexelFormat::uint16:
      return ((const u16*)texel)[channel];
    case TexelFormat::sint16:
      return ((const short*)texel)[channel];
    case TexelFormat::unorm8:
      return word(((const u8*)texel)[channel] / 255.f);
    case TexelFormat::snorm8:
      return word(__builtin_fmaxf(((const signed char*)texel)[channel] / 127.f, -1));
    case TexelFormat::unorm16:
      return word(((const u16*)texel)[channel] / 65535.f);
    case TexelFormat::snorm16:
      return word(__builtin_fmaxf(((const short*)texel)[channel] / 32767.f, -1));
    case TexelFormat::float16:
      return word(Half::to_float(((const u16*)texel)[channel]));
    default:
      return ((const u32*)texel)[channel];
  }
}

__GPU_INLINE u32 read(const TextureRecord& record, const TextureLevel& level, int x, int y, int z,
                      u32 channel) {
  if ((x | y | z) < 0) return record.border[channel];
  if (channel >= record.channels) return 0;
  return read_channel(record.format, row_of(level, y, z) + u64(x) * level.texel_bytes, channel);
}

template <Geometry G>
__GPU_INLINE void locate(const TextureRecord& record, const TextureLevel& level, Point at,
                         bool blends, Taps (&along)[3]) {
  const u32 faces = is_cube<G> ? 6 : 1, layers = level.size[2] / faces;
  int slice = (u32(at.layer) < layers ? at.layer : layers - 1) * faces;
  if constexpr (is_cube<G>) {
    at = on_face(at);
    slice += at.layer;
  }
  const float coordinates[3] = {at.x, at.y, at.z};
  along[1] = {};
  along[2] = {{slice, slice}};
  for (int axis = 0; axis < axes<G>; ++axis)
    along[axis] = taps(coordinates[axis], level.size[axis], record.address[axis],
                       is_cube<G> || record.has_normalized_coordinates, blends);
}

template <Geometry G, int Channels>
__GPU_SAMPLER Words sample_level(u64 handle, Point at, u32 index) {
  const TextureRecord& record = record_of(handle);
  const TextureLevel& level = record.levels[index];
  Taps along[3];
  locate<G>(record, level, at, record.blends_texels, along);
  Words words = {};
  for (int channel = 0; channel < Channels; ++channel) {
    if (!record.blends_texels) {
      words[channel] =
          read(record, level, along[0].index[0], along[1].index[0], along[2].index[0], channel);
      continue;
    }
    float sum = 0;
    for (int corner = 0; corner < 1 << axes<G>; ++corner) {
      float weight = 1;
      for (int axis = 0; axis < axes<G>; ++axis)
        weight *=
            float(corner >> axis & 1 ? along[axis].weight : whole - along[axis].weight) / whole;
      if (weight != 0)
        sum += weight * bit_cast<float>(read(record, level, along[0].index[corner & 1],
                                             along[1].index[corner >> 1 & 1],
                                             along[2].index[corner >> 2], channel));
    }
    words[channel] = bit_cast<u32>(sum);
  }
  return words;
}

template <class T>
__GPU_INLINE Words fetch(u64 handle, int index, Caller) {
  const TextureRecord& record = record_of(handle);
  Words words = {};
  if (u32(index) < record.levels[0].size[0])
    for (int channel = 0; channel < channels_of<T>; ++channel)
      words[channel] = read(record, record.levels[0], index, 0, 0, channel);
  return words;
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, Caller) {
  return sample_level<G, channels_of<T>>(handle, at, 0);
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, float level, Caller) {
  const TextureRecord& record = record_of(handle);
  level = __builtin_fminf(__builtin_fmaxf(level, 0), record.last_level);
  const u32 fixed = level * whole + (record.blends_levels ? 0 : whole / 2);
  Words words = sample_level<G, channels_of<T>>(handle, at, fixed / whole);
  if (record.blends_levels && fixed % whole) {
    const Words next = sample_level<G, channels_of<T>>(handle, at, fixed / whole + 1);
    const float weight = float(fixed % whole) / whole;
    for (int channel = 0; channel < channels_of<T>; ++channel)
      words[channel] = bit_cast<u32>((1 - weight) * bit_cast<float>(u32(words[channel])) +
                                     weight * bit_cast<float>(u32(next[channel])));
  }
  return words;
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, Point dx, Point dy, Caller caller) {
  const u32(&size)[3] = record_of(handle).levels[0].size;
  const auto length = [&](Point d) __GPU_LAMBDA {
    const float x = d.x * size[0], y = d.y * size[1], z = d.z * size[2];
    return x * x + y * y + z * z;
  };
  return sample<G, T>(handle, at, log2f(__builtin_fmaxf(length(dx), length(dy))) / 2, caller);
}

template <class T>
__GPU_INLINE Words gather(u64 handle, Point at, int channel, Caller) {
  const TextureRecord& record = record_of(handle);
  Taps along[3];
  locate<Geometry::plane>(record, record.levels[0], at, true, along);
  const auto corner = [&](int x, int y) __GPU_LAMBDA {
    return read(record, record.levels[0], along[0].index[x], along[1].index[y], 0,
                u32(channel) < 4 ? channel : 0);
  };
  return Words{corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)};
}

// Null if the access is to be skipped.
template <int Bytes>
__GPU_INLINE Bits<Bytes>* element_at(u64 handle, Place at, int boundary, Caller caller) {
  const TextureLevel& level = record_of(handle).levels[0];
  const int last_x = int(level.row_bytes & -Bytes) - Bytes;
  if (at.x < 0 || at.x > last_x || u32(at.y) >= level.size[1] || u32(at.z) >= level.size[2]) {
    if (boundary == Boundary::trap)
      fail(Failure::assertion, caller.file, caller.line, caller.function,
           "the access is within the surface");
    if (boundary == Boundary::zero || last_x < 0) return nullptr;
    const auto clamped = [](int x, int last) __GPU_LAMBDA {
      return x < 0 ? 0 : x > last ? last : x;
    };
    at = {clamped(at.x, last_x), clamped(at.y, level.size[1] - 1),
          clamped(at.z, level.size[2] - 1)};
  }
  return (Bits<Bytes>*)(row_of(level, at.y, at.z) + (at.x & -Bytes));
}

template <Geometry G, int Bytes>
__GPU_INLINE Bits<Bytes> load(u64 handle, Place at, int boundary, Caller caller) {
  const auto* element = element_at<Bytes>(handle, at, boundary, caller);
  return element ? *element : Bits<Bytes>{};
}

template <Geometry G, int Bytes>
__GPU_INLINE void store(u64 handle, Place at, Bits<Bytes> bits, int boundary, Caller caller) {
  if (auto* element = element_at<Bytes>(handle, at, boundary, caller)) *element = bits;
}

}  // namespace __gpu::texture

#undef __GPU_SAMPLER
