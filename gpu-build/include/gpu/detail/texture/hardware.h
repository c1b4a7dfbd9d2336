// Textures and surfaces on NVIDIA's texture units.
#pragma once

#include "base.h"

namespace __gpu::texture {

// %0 to %3 are the result, and %4 is the handle.
#define __GPU_TEX_AS(head, type, tail, ...)             \
  asm(head ".v4." type tail ";"                         \
      : "=r"(red), "=r"(green), "=r"(blue), "=r"(alpha) \
      : "l"(handle), __VA_ARGS__)
#define __GPU_TEX(head, index, address, rest, ...)                                                \
  do {                                                                                            \
    u32 red, green, blue, alpha;                                                                  \
    if constexpr (is_float<T>)                                                                    \
      __GPU_TEX_AS(head, "f32.", index " {%0, %1, %2, %3}, [%4, " address "]" rest, __VA_ARGS__); \
    else if constexpr (__is_signed(channel_of<T>))                                                \
      __GPU_TEX_AS(head, "s32.", index " {%0, %1, %2, %3}, [%4, " address "]" rest, __VA_ARGS__); \
    else                                                                                          \
      __GPU_TEX_AS(head, "u32.", index " {%0, %1, %2, %3}, [%4, " address "]" rest, __VA_ARGS__); \
    return Words{red, green, blue, alpha};                                                        \
  } while (false)

// %5 to %8 are the point. The three strings end the instruction for 1, 2 and 3 coordinates.
#define __GPU_TEX_AT(head, address, rest, ...)                                          \
  __GPU_TEX(head, "f32", address, rest, "f"(at.x), "f"(at.y), "f"(at.z), "r"(at.layer), \
            ##__VA_ARGS__)
#define __GPU_TEX_IN_GEOMETRY(head, one, two, three, ...)                 \
  if constexpr (G == Geometry::line)                                      \
    __GPU_TEX_AT(head ".1d", "{%5}", one, ##__VA_ARGS__);                 \
  else if constexpr (G == Geometry::plane)                                \
    __GPU_TEX_AT(head ".2d", "{%5, %6}", two, ##__VA_ARGS__);             \
  else if constexpr (G == Geometry::volume)                               \
    __GPU_TEX_AT(head ".3d", "{%5, %6, %7, %7}", three, ##__VA_ARGS__);   \
  else if constexpr (G == Geometry::cube)                                 \
    __GPU_TEX_AT(head ".cube", "{%5, %6, %7, %7}", three, ##__VA_ARGS__); \
  else if constexpr (G == Geometry::lines)                                \
    __GPU_TEX_AT(head ".a1d", "{%8, %5}", one, ##__VA_ARGS__);            \
  else if constexpr (G == Geometry::planes)                               \
    __GPU_TEX_AT(head ".a2d", "{%8, %5, %6, %6}", two, ##__VA_ARGS__);    \
  else                                                                    \
    __GPU_TEX_AT(head ".acube", "{%8, %5, %6, %7}", three, ##__VA_ARGS__)

template <class T>
__GPU_INLINE Words fetch(u64 handle, int index, Caller) {
  __GPU_TEX("tex.1d", "s32", "{%5}", "", "r"(index));
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, Caller) {
  __GPU_TEX_IN_GEOMETRY("tex", "", "", "");
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, float level, Caller) {
  __GPU_TEX_IN_GEOMETRY("tex.level", ", %9", ", %9", ", %9", "f"(level));
}

template <Geometry G, class T>
__GPU_INLINE Words sample(u64 handle, Point at, Point dx, Point dy, Caller) {
  __GPU_TEX_IN_GEOMETRY("tex.grad", ", {%9}, {%12}", ", {%9, %10}, {%12, %13}",
                        ", {%9, %10, %11, %11}, {%12, %13, %14, %14}", "f"(dx.x), "f"(dx.y),
                        "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z));
}

template <class T>
__GPU_INLINE Words gather(u64 handle, Point at, int channel, Caller) {
  if (channel == 1) __GPU_TEX_AT("tld4.g.2d", "{%5, %6}", "");
  if (channel == 2) __GPU_TEX_AT("tld4.b.2d", "{%5, %6}", "");
  if (channel == 3) __GPU_TEX_AT("tld4.a.2d", "{%5, %6}", "");
  __GPU_TEX_AT("tld4.r.2d", "{%5, %6}", "");
}

#undef __GPU_TEX_IN_GEOMETRY
#undef __GPU_TEX_AT
#undef __GPU_TEX
#undef __GPU_TEX_AS

// Calls `instruction` with the modifiers before and after the type, and the address, which is made
// of operands with these names.
#define __GPU_SURF_WITH_BOUNDARY(instruction, geometry, address) \
  if (boundary == Boundary::zero)                                \
    instruction(geometry, ".zero", "[%[s], " address "]");       \
  else if (boundary == Boundary::clamp)                          \
    instruction(geometry, ".clamp", "[%[s], " address "]");      \
  else                                                           \
    instruction(geometry, ".trap", "[%[s], " address "]")
#define __GPU_SURF(instruction)                                                \
  if constexpr (G == Geometry::line) {                                         \
    __GPU_SURF_WITH_BOUNDARY(instruction, ".1d", "{%[x]}");                    \
  } else if constexpr (G == Geometry::plane) {                                 \
    __GPU_SURF_WITH_BOUNDARY(instruction, ".2d", "{%[x], %[y]}");              \
  } else if constexpr (G == Geometry::volume) {                                \
    __GPU_SURF_WITH_BOUNDARY(instruction, ".3d", "{%[x], %[y], %[z], %[z]}");  \
  } else if constexpr (G == Geometry::lines) {                                 \
    __GPU_SURF_WITH_BOUNDARY(instruction, ".a1d", "{%[z], %[x]}");             \
  } else {                                                                     \
    __GPU_SURF_WITH_BOUNDARY(instruction, ".a2d", "{%[z], %[x], %[y], %[y]}"); \
  }
#define __GPU_SURF_PLACE [s] "l"(handle), [x] "r"(at.x), [y] "r"(at.y), [z] "r"(at.z)

// These are volatile, since they reach memory that the compiler knows nothing of.
#define __GPU_SULD_AS(geometry, type, boundary, values, address, ...)      \
  asm volatile("suld.b" geometry type boundary " " values ", " address ";" \
               : __VA_ARGS__                                               \
               : __GPU_SURF_PLACE)
#define __GPU_SULD(geometry, boundary, address)                                                   \
  do {                                                                                            \
    if constexpr (Bytes == 1)                                                                     \
      __GPU_SULD_AS(geometry, ".b8", boundary, "{%0}", address, "=h"(narrow));                    \
    else if constexpr (Bytes == 2)                                                                \
      __GPU_SULD_AS(geometry, ".b16", boundary, "{%0}", address, "=h"(narrow));                   \
    else if constexpr (Bytes == 4)                                                                \
      __GPU_SULD_AS(geometry, ".b32", boundary, "{%0}", address, "=r"(a));                        \
    else if constexpr (Bytes == 8)                                                                \
      __GPU_SULD_AS(geometry, ".v2.b32", boundary, "{%0, %1}", address, "=r"(a), "=r"(b));        \
    else                                                                                          \
      __GPU_SULD_AS(geometry, ".v4.b32", boundary, "{%0, %1, %2, %3}", address, "=r"(a), "=r"(b), \
                    "=r"(c), "=r"(d));                                                            \
  } while (false)

#define __GPU_SUST_AS(geometry, type, boundary, values, address, ...)      \
  asm volatile("sust.b" geometry type boundary " " address ", " values ";" \
               :                                                           \
               : __VA_ARGS__, __GPU_SURF_PLACE)
#define __GPU_SUST(geometry, boundary, address)                                                    \
  do {                                                                                             \
    if constexpr (Bytes == 1)                                                                      \
      __GPU_SUST_AS(geometry, ".b8", boundary, "{%0}", address, "h"(u16(bits)));                   \
    else if constexpr (Bytes == 2)                                                                 \
      __GPU_SUST_AS(geometry, ".b16", boundary, "{%0}", address, "h"(bits));                       \
    else if constexpr (Bytes == 4)                                                                 \
      __GPU_SUST_AS(geometry, ".b32", boundary, "{%0}", address, "r"(bits));                       \
    else if constexpr (Bytes == 8)                                                                 \
      __GPU_SUST_AS(geometry, ".v2.b32", boundary, "{%0, %1}", address, "r"(bits.x), "r"(bits.y)); \
    else                                                                                           \
      __GPU_SUST_AS(geometry, ".v4.b32", boundary, "{%0, %1, %2, %3}", address, "r"(bits.x),       \
                    "r"(bits.y), "r"(bits.z), "r"(bits.w));                                        \
  } while (false)

template <Geometry G, int Bytes>
__GPU_INLINE Bits<Bytes> load(u64 handle, Place at, int boundary, Caller) {
  u16 narrow;
  u32 a, b, c, d;
  __GPU_SURF(__GPU_SULD)
  if constexpr (Bytes < 4)
    return narrow;
  else if constexpr (Bytes == 4)
    return a;
  else if constexpr (Bytes == 8)
    return Bits<Bytes>{a, b};
  else
    return Bits<Bytes>{a, b, c, d};
}

template <Geometry G, int Bytes>
__GPU_INLINE void store(u64 handle, Place at, Bits<Bytes> bits, int boundary, Caller) {
  __GPU_SURF(__GPU_SUST)
}

#undef __GPU_SUST
#undef __GPU_SUST_AS
#undef __GPU_SULD
#undef __GPU_SULD_AS
#undef __GPU_SURF_PLACE
#undef __GPU_SURF
#undef __GPU_SURF_WITH_BOUNDARY

}  // namespace __gpu::texture
