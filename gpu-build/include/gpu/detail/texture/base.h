// What NVIDIA's texture instructions and the software that stands for them have in common.
#pragma once

#include "../abi/texture.h"

namespace __gpu::texture {

// Four channels, each widened to a `float` or to 32 bits.
using Words = u32 __attribute__((ext_vector_type(4)));

// Coordinates that the geometry lacks are 0.
struct Point {
  float x, y, z;
  int layer;
};

// In a surface. `x` counts bytes, and `z` is the depth, the layer or the face.
struct Place {
  int x, y, z;
};

// The values of `cudaSurfaceBoundaryMode`.
enum Boundary { zero, clamp, trap };

// Where a call was written, as a last parameter that nobody passes.
struct Caller {
  const char* file;
  const char* function;
  u32 line;

  __GPU_INLINE explicit Caller(const char* file = __builtin_FILE(),
                               const char* function = __builtin_FUNCTION(),
                               u32 line = __builtin_LINE())
      : file(file), function(function), line(line) {}
};

template <class T, class = int>
struct Texel {
  using Channel = T;
  static constexpr int channels = 1;
};
template <class T>
struct Texel<T, enable_if<(vector_length<T> > 0)>> {
  using Channel = decltype(T::x);
  static constexpr int channels = vector_length<T>;
};

template <class T>
using channel_of = typename Texel<__remove_cv(T)>::Channel;
template <class T>
constexpr int channels_of = Texel<__remove_cv(T)>::channels;

template <class T>
constexpr bool is_float = __is_same(channel_of<T>, float);
template <class T>
constexpr bool has_integers = __is_integral(channel_of<T>) && !__is_same(channel_of<T>, bool);

// What nvcc lets a kernel read from a texture, which includes `long` but not `long long`.
template <class T>
constexpr bool is_texel = channels_of<T> != 3 && (is_float<T> || has_integers<T>) &&
                          !__is_same(channel_of<T>, i64) && !__is_same(channel_of<T>, u64);

template <class T>
constexpr bool is_surface_element = channels_of<T> != 3 && (is_float<T> || has_integers<T>);

template <class Channel>
__GPU_INLINE Channel to_channel(u32 word) {
  if constexpr (__is_same(Channel, float))
    return bit_cast<float>(word);
  else if constexpr (__is_signed(Channel))
    return Channel(i32(word));
  else
    return Channel(word);
}

template <class T>
__GPU_INLINE T to_texel(Words words) {
  using Channel = channel_of<T>;
  if constexpr (channels_of<T> == 1)
    return T{to_channel<Channel>(words.x)};
  else if constexpr (channels_of<T> == 2)
    return T{to_channel<Channel>(words.x), to_channel<Channel>(words.y)};
  else
    return T{to_channel<Channel>(words.x), to_channel<Channel>(words.y),
             to_channel<Channel>(words.z), to_channel<Channel>(words.w)};
}

// What a surface access of this many bytes moves.
template <int Bytes>
using Bits = __type_pack_element<__builtin_ctz(Bytes), u8, u16, u32,
                                 u32 __attribute__((ext_vector_type(2))), Words>;

}  // namespace __gpu::texture
