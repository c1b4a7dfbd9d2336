// The product of two matrices that a wave holds, a tile of 16 by 8 at a time.
//
// It is written with `mma.sync`, so it runs on whatever that instruction runs on for the target.
#pragma once

#include "../../../cuda_fp16.h"
#include "../../../hip/hip_bfloat16.h"
#include "wave_matrix.h"

namespace __gpu::wave_matrix {

template <class Element>
constexpr bool is_half = __is_same(Element, _Float16) || __is_same(Element, __half);

// What products are added in.
template <class Element>
using Sum = __type_pack_element<__is_integral(Element) + 2 * __is_same(Element, double), float, int,
                                double>;

// PTX has no instruction for floats, and NVIDIA's older GPUs lack others.
template <class Element>
constexpr bool has_instruction =
#if __GPU_SM__ == 0 || __GPU_SM__ >= 800
    !__is_same(Element, float);
constexpr bool has_deep_halves = true;
#elif __GPU_SM__ >= 750
    is_half<Element>;
constexpr bool has_deep_halves = false;
#else
    false;
constexpr bool has_deep_halves = false;
#endif

// Register `index` of a lane's elements along the depth. Zeros follow the last.
template <u32 Depth, class Element>
__GPU_INLINE u32 word(const Element* own, u32 index) {
  constexpr u32 per_word = 4 / sizeof(Element);
  u32 packed = 0;
  each < own_depth<Depth><per_word ? own_depth<Depth> : per_word>([&](u32 i) __GPU_LAMBDA {
    packed |= u32(bit_cast<bits_of<Element>>(own[index * per_word + i])) << 8 * sizeof(Element) * i;
  });
  return packed;
}

#define __GPU_MMA(shape, types, constraint, operands, ...)                                \
  asm volatile("mma.sync.aligned." shape ".row.col." types " {%0, %1, %2, %3}, " operands \
               ", {%0, %1, %2, %3};"                                                      \
               : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]),           \
                 constraint(sums[3])                                                      \
               : __VA_ARGS__)
#define __GPU_MMA_SHALLOW(shape, types, constraint)                                    \
  __GPU_MMA(shape, types, constraint, "{%4, %5}, {%6}", "r"(word<Depth>(upper, step)), \
            "r"(word<Depth>(lower, step)), "r"(word<Depth>(right, step)))
#define __GPU_MMA_DEEP(types)                                                             \
  __GPU_MMA("m16n8k16", types, "+f", "{%4, %5, %6, %7}, {%8, %9}",                        \
            "r"(word<Depth>(upper, 2 * step)), "r"(word<Depth>(lower, 2 * step)),         \
            "r"(word<Depth>(upper, 2 * step + 1)), "r"(word<Depth>(lower, 2 * step + 1)), \
            "r"(word<Depth>(right, 2 * step)), "r"(word<Depth>(right, 2 * step + 1)))

// `upper` and `lower` are the lane's elements in two rows, and `right` those in a column.
template <u32 Depth, class Element>
__GPU_INLINE void add_by_instruction(Sum<Element>* sums, const Element* upper, const Element* lower,
                                     const Element* right) {
  constexpr u32 words = (own_depth<Depth> * sizeof(Element) + 3) / 4;
  constexpr bool is_deep =
      sizeof(Element) == 8 || (sizeof(Element) == 2 && words > 1 && has_deep_halves);
  each<is_deep ? words / 2 : words>([&](u32 step) __GPU_LAMBDA {
    if constexpr (sizeof(Element) == 8)
      each<2>([&](u32 half) __GPU_LAMBDA {
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[2 * half]), "+d"(sums[2 * half + 1])
            : "d"((half ? lower : upper)[step]), "d"(right[step]));
      });
    else if constexpr (sizeof(Element) == 1)
      __GPU_MMA_SHALLOW("m16n8k16", "s32.s8.s8.s32", "+r");
    else if constexpr (is_deep && is_half<Element>)
      __GPU_MMA_DEEP("f32.f16.f16.f32");
    else if constexpr (is_deep)
      __GPU_MMA_DEEP("f32.bf16.bf16.f32");
    else if constexpr (is_half<Element>)
      __GPU_MMA_SHALLOW("m16n8k8", "f32.f16.f16.f32", "+f");
    else
      __GPU_MMA_SHALLOW("m16n8k8", "f32.bf16.bf16.f32", "+f");
  });
}

#undef __GPU_MMA_DEEP
#undef __GPU_MMA_SHALLOW
#undef __GPU_MMA

// Converts whether or not the file has switched off the conversions of `__half`.
template <class To, class From>
__GPU_INLINE To convert(From value) {
  if constexpr (__is_same(From, __half))
    return __half2float(value);
  else if constexpr (__is_same(To, __half))
    return __float2half(value);
  else
    return To(value);
}

// The elements of `Count` lanes in a row, of the same 32 as this one.
template <u32 Count, class Element>
__GPU_INLINE void gather(Sum<Element> (&to)[Count], Element own, u32 first) {
  const u32 warp = lane_id() & 32;
  const u64 lanes = low_lanes(32) << warp;
  const auto value = convert<Sum<Element>>(own);
  each<Count>([&](u32 i) __GPU_LAMBDA {
#ifdef __GPU_TARGET_CPU__
    // One wait serves any number of reads.
    if constexpr (sizeof value == 4)
      if (i > 0) return void(to[i] = bit_cast<Sum<Element>>(cpu_inbox(warp + first + i)));
#endif
    to[i] = read_value(lanes, value, warp + first + i);
  });
}

// Each lane fetches its rows and columns from the others.
template <u32 Depth, class Element>
__GPU_INLINE void add_by_exchange(Sum<Element>* sums, const Element* upper, const Element* lower,
                                  const Element* right) {
  each<own_depth<Depth>>([&](u32 index) __GPU_LAMBDA {
    Sum<Element> rows[2][4], columns[8];
    gather(rows[0], upper[index], 4 * quad());
    gather(rows[1], lower[index], 4 * quad());
    gather(columns, right[index], 8 * place_in_quad());
    each<4 * (Depth < 4 ? Depth : 4)>([&](u32 term) __GPU_LAMBDA {
      const u32 i = term % 4, owner = term / 4;
      const auto x = rows[i / 2][owner], y = columns[4 * (i % 2) + owner];
      if constexpr (__is_integral(Element))
        sums[i] = u32(sums[i]) + u32(x * y);
      else
        sums[i] += x * y;
    });
  });
}

// Sums of 16 bits are rounded once, at the end.
template <u32 Rows, u32 Columns, u32 Depth, class Element, class Total>
__GPU_INLINE void multiply(Total* d, const Element* a, const Element* b, const Total* c) {
  constexpr bool is_narrow = is_half<Element> || __is_same(Element, hip_bfloat16);
  static_assert(is_narrow || __is_same(Element, signed char) || __is_same(Element, float) ||
                    __is_same(Element, double),
                "matrices of this element type cannot be multiplied");
  static_assert(__is_same(Total, Sum<Element>) || (is_narrow && __is_same(Total, Element)),
                "an accumulator of this type cannot hold this product");
  each<Result<Rows, Columns>::count / 4>([&](u32 tile) __GPU_LAMBDA {
    const Element* upper = a + tile % (Rows / 16) * 2 * own_depth<Depth>;
    const Element* right = b + tile / (Rows / 16) * own_depth<Depth>;
    Sum<Element> sums[4];
    each<4>([&](u32 i) __GPU_LAMBDA { sums[i] = convert<Sum<Element>>(c[4 * tile + i]); });
    if constexpr (has_instruction<Element> && Depth >= 4)
      add_by_instruction<Depth>(sums, upper, upper + own_depth<Depth>, right);
    else
      add_by_exchange<Depth>(sums, upper, upper + own_depth<Depth>, right);
    each<4>([&](u32 i) __GPU_LAMBDA { d[4 * tile + i] = convert<Total>(sums[i]); });
  });
}

}  // namespace __gpu::wave_matrix
