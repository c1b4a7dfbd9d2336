// `tex2D`, `surf2Dwrite` and their kin, for texture and surface objects. All are templates, so a
// file that calls none pays for none, and may have a `tex2D` of its own.
#pragma once

#ifdef __GPU_TARGET_NVPTX__
#include "texture/hardware.h"
#else
#include "texture/software.h"
#endif

#define __GPU_LIST(...) __VA_ARGS__
// An error at the call, where a `static_assert` would point into this header.
#define __GPU_ONLY_IF(test, message) \
  __attribute__((diagnose_if(!__gpu::texture::test<T>, message, "error")))
#define __GPU_CALLER __gpu::texture::Caller caller = __gpu::texture::Caller()

// A read that gives a value, and the same through a pointer. `words` may name `T` and `caller`.
#define __GPU_TEXTURE_READ(name, parameters, ...)                                                  \
  template <class T>                                                                               \
  __GPU_INLINE T name(__gpu::u64 texture, __GPU_LIST parameters, __GPU_CALLER) __GPU_ONLY_IF(      \
      is_texel,                                                                                    \
      "a texture is read as 1, 2 or 4 floats, or integers of up to 32 bits; halves give floats") { \
    return __gpu::texture::to_texel<T>(__VA_ARGS__);                                               \
  }                                                                                                \
  template <class T, __gpu::enable_if<__gpu::texture::is_texel<T>> = 0>                            \
  __GPU_INLINE void name(T* texel, __gpu::u64 texture, __GPU_LIST parameters, __GPU_CALLER) {      \
    *texel = __gpu::texture::to_texel<T>(__VA_ARGS__);                                             \
  }

#define __GPU_SAMPLE(geometry, ...) \
  __gpu::texture::sample<__gpu::Geometry::geometry, T>(texture, __VA_ARGS__, caller)

// The plain, `Lod` and `Grad` forms. `before` is evaluated first, and `rest` ends the parameters.
#define __GPU_TEXTURE_FORMS(name, geometry, parameters, point, Slope, before, ...)           \
  __GPU_TEXTURE_READ(name, (__GPU_LIST parameters, ##__VA_ARGS__),                           \
                     (before, __GPU_SAMPLE(geometry, {__GPU_LIST point})))                   \
  __GPU_TEXTURE_READ(name##Lod, (__GPU_LIST parameters, float level, ##__VA_ARGS__),         \
                     (before, __GPU_SAMPLE(geometry, {__GPU_LIST point}, level)))            \
  __GPU_TEXTURE_READ(name##Grad, (__GPU_LIST parameters, Slope dx, Slope dy, ##__VA_ARGS__), \
                     (before, __GPU_SAMPLE(geometry, {__GPU_LIST point},                     \
                                           __gpu::texture::slope(dx), __gpu::texture::slope(dy))))
#define __GPU_TEXTURE(...) __GPU_TEXTURE_FORMS(__VA_ARGS__, void())
// With the forms for sparse textures too. Every texel of ours is resident.
#define __GPU_SPARSE_TEXTURE(...) \
  __GPU_TEXTURE(__VA_ARGS__)      \
  __GPU_TEXTURE_FORMS(__VA_ARGS__, *is_resident = true, bool* is_resident)

namespace __gpu::texture {
__GPU_INLINE Point slope(float d) { return {d}; }
__GPU_INLINE Point slope(float2 d) { return {d.x, d.y}; }
__GPU_INLINE Point slope(float4 d) { return {d.x, d.y, d.z}; }
}  // namespace __gpu::texture

__GPU_TEXTURE_READ(tex1Dfetch, (int x), __gpu::texture::fetch<T>(texture, x, caller))
__GPU_TEXTURE(tex1D, line, (float x), (x), float)
__GPU_SPARSE_TEXTURE(tex2D, plane, (float x, float y), (x, y), float2)
__GPU_SPARSE_TEXTURE(tex3D, volume, (float x, float y, float z), (x, y, z), float4)
__GPU_TEXTURE(texCubemap, cube, (float x, float y, float z), (x, y, z), float4)
__GPU_TEXTURE(tex1DLayered, lines, (float x, int layer), (x, 0, 0, layer), float)
__GPU_SPARSE_TEXTURE(tex2DLayered, planes, (float x, float y, int layer), (x, y, 0, layer), float2)
__GPU_TEXTURE(texCubemapLayered, cubes, (float x, float y, float z, int layer), (x, y, z, layer),
              float4)
__GPU_TEXTURE_READ(tex2Dgather, (float x, float y, int channel = 0),
                   __gpu::texture::gather<T>(texture, {x, y}, channel, caller))
__GPU_TEXTURE_READ(tex2Dgather, (float x, float y, bool* is_resident, int channel = 0),
                   (*is_resident = true,
                    __gpu::texture::gather<T>(texture, {x, y}, channel, caller)))

#ifdef __GPU_SOURCE_HIP__
#define __GPU_BOUNDARY int boundary = __gpu::texture::Boundary::zero
#else
#define __GPU_BOUNDARY int boundary = __gpu::texture::Boundary::trap
#endif

#define __GPU_SURFACE(name, geometry, parameters, ...)                                             \
  template <class T>                                                                               \
  __GPU_INLINE T name##read(__gpu::u64 surface, __GPU_LIST parameters, __GPU_BOUNDARY,             \
                            __GPU_CALLER)                                                          \
      __GPU_ONLY_IF(is_surface_element, "a surface is read as 1, 2 or 4 floats or integers") {     \
    return __gpu::bit_cast<T>(__gpu::texture::load<__gpu::Geometry::geometry, sizeof(T)>(          \
        surface, {__VA_ARGS__}, boundary, caller));                                                \
  }                                                                                                \
  template <class T, __gpu::enable_if<__gpu::texture::is_surface_element<T>> = 0>                  \
  __GPU_INLINE void name##read(T* value, __gpu::u64 surface, __GPU_LIST parameters,                \
                               __GPU_BOUNDARY, __GPU_CALLER) {                                     \
    *value = __gpu::bit_cast<T>(__gpu::texture::load<__gpu::Geometry::geometry, sizeof(T)>(        \
        surface, {__VA_ARGS__}, boundary, caller));                                                \
  }                                                                                                \
  template <class T, __gpu::enable_if<__gpu::texture::is_surface_element<T>> = 0>                  \
  __GPU_INLINE void name##write(T value, __gpu::u64 surface, __GPU_LIST parameters,                \
                                __GPU_BOUNDARY, __GPU_CALLER) {                                    \
    __gpu::texture::store<__gpu::Geometry::geometry, sizeof(T)>(                                   \
        surface, {__VA_ARGS__}, __gpu::bit_cast<__gpu::texture::Bits<sizeof(T)>>(value), boundary, \
        caller);                                                                                   \
  }

__GPU_SURFACE(surf1D, line, (int x), x)
__GPU_SURFACE(surf2D, plane, (int x, int y), x, y)
__GPU_SURFACE(surf3D, volume, (int x, int y, int z), x, y, z)
__GPU_SURFACE(surfCubemap, cube, (int x, int y, int face), x, y, face)
__GPU_SURFACE(surf1DLayered, lines, (int x, int layer), x, 0, layer)
__GPU_SURFACE(surf2DLayered, planes, (int x, int y, int layer), x, y, layer)
#ifdef __GPU_SOURCE_HIP__
__GPU_SURFACE(surfCubemapLayered, cubes, (int x, int y, int face, int layer), x, y,
              6 * layer + face)
#else
__GPU_SURFACE(surfCubemapLayered, cubes, (int x, int y, int layer_face), x, y, layer_face)
#endif

#undef __GPU_SURFACE
#undef __GPU_BOUNDARY
#undef __GPU_SPARSE_TEXTURE
#undef __GPU_TEXTURE
#undef __GPU_TEXTURE_FORMS
#undef __GPU_SAMPLE
#undef __GPU_TEXTURE_READ
#undef __GPU_CALLER
#undef __GPU_ONLY_IF
#undef __GPU_LIST
