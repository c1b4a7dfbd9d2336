// `mma` on AMD.
//
// Each shape is made of steps with the registers of `m16n8k16`: two words of each of two rows of A,
// and two of a column of B. The build turns a step into the architecture's matrix instructions, if
// it has any (`back/amdgcn/products/`). The order of k is free, as long as A and B agree on it.
#pragma once

#include "float8.h"

namespace __gpu::ptx {

template <class T>
using Four = T __attribute__((ext_vector_type(4)));

// A lane's part of a row or a column, for one step.
struct Words {
  u32 first, second;
};

#define __GPU_PTX_MULTIPLY(A, B, T)                                                             \
  extern "C" __device__ Four<T> __gpu_multiply_##A##_##B(u32, u32, u32, u32, u32, u32, T, T, T, \
                                                         T);                                    \
  __GPU_INLINE Four<T> multiply_step(A, B, Words upper, Words lower, Words column, Four<T> c) { \
    return __gpu_multiply_##A##_##B(upper.first, upper.second, lower.first, lower.second,       \
                                    column.first, column.second, c.x, c.y, c.z, c.w);           \
  }
__GPU_PTX_MULTIPLY(f16, f16, f32)
__GPU_PTX_MULTIPLY(bf16, bf16, f32)
__GPU_PTX_MULTIPLY(tf32, tf32, f32)
__GPU_PTX_MULTIPLY(f64, f64, f64)
__GPU_PTX_MULTIPLY(s8, s8, s32)
__GPU_PTX_MULTIPLY(s8, u8, s32)
__GPU_PTX_MULTIPLY(u8, s8, s32)
__GPU_PTX_MULTIPLY(u8, u8, s32)
#undef __GPU_PTX_MULTIPLY

template <class T>
constexpr bool is_nibble = __is_same(T, u4) || __is_same(T, s4);

// The type that a step has these numbers in. It holds each of them exactly.
template <class T>
using Stepped = __type_pack_element<is_nibble<T>   ? 1
                                    : is_float8<T> ? 2
                                                   : 0,
                                    T, s8, f16>;

// Whether one register is enough for a step.
template <class T>
constexpr bool fills_step = sizeof(T) == 8 || !__is_same(T, Stepped<T>);

// The even floats of 8 bits in a register, as two halves.
template <class T>
__GPU_INLINE u32 even_as_halves(u32 word) {
  if constexpr (__is_same(T, e5m2)) return word << 8 & 0xff00ff00;
  typedef _Float16 Pair __attribute__((ext_vector_type(2)));
  const u32 codes = word & 0x007f007f, nans = (codes + 0x00010001) & 0x00800080;
  // In a half's place the exponent's bias is 8 too large, for subnormal numbers too.
  const Pair small = bit_cast<Pair>((codes | nans) << 7 | (word & 0x00800080) << 8);
  return bit_cast<u32>(small * Pair(256));
}

// The even integers of 4 bits in a register, as four bytes.
template <class T>
__GPU_INLINE u32 even_as_bytes(u32 word) {
  const u32 nibbles = word & 0x0f0f0f0f;
  return __is_same(T, u4) ? nibbles : ((nibbles ^ 0x08080808) + 0x78787878) ^ 0x80808080;
}

// Of a line whose registers are `Stride` apart, and `Count` in all.
template <class T, int Count, int Stride, class Register>
__GPU_INLINE Words words_of_step(const Register* line, int step) {
  constexpr u32 kept = __is_same(T, tf32) ? ~0u << 13 : ~0u;
  const Register own = line[step * Stride];
  if constexpr (sizeof(T) == 8)
    return {u32(own), u32(own >> 32)};
  else if constexpr (is_nibble<T>)
    return {even_as_bytes<T>(own), even_as_bytes<T>(own >> 4)};
  else if constexpr (is_float8<T>)
    return {even_as_halves<T>(own), even_as_halves<T>(own >> 8)};
  else if constexpr (Count == 2)
    return {own & kept, line[Stride] & kept};
  else
    return {own & kept, 0};
}

// A times B, plus `sums`. A shape of 8 rows uses the first two.
__GPU_PTX(class Sum, class Register, int A, int B)
Four<Sum> multiply_in_steps(const Register (&a)[A], const Register (&b)[B], Four<Sum> sums) {
  using Left = TypeOf<F, 1>;
  using Right = TypeOf<F, 2>;
  constexpr int rows = A / B;
  // Where lanes are scheduled, this brings the warp together. It needs no fence.
  __gpu_wave_sync(to_wave_mask(whole_warp));
  repeat<fills_step<Left> ? B : 1>([&](int step) __GPU_LAMBDA {
    const Words upper = words_of_step<Left, B, rows>(a, step);
    const Words lower = rows == 2 ? words_of_step<Left, B, rows>(a + 1, step) : Words{};
    sums = multiply_step(Stepped<Left>(), Stepped<Right>(), upper, lower,
                         words_of_step<Right, B, 1>(b, step), sums);
  });
  return sums;
}

__GPU_PTX(class Sum, int N, class Register, int A, int B)
void multiply(Sum (&sums)[N], const Register (&a)[A], const Register (&b)[B]) {
  const Four<Sum> all = multiply_in_steps<F, Sum>(a, b, 0);
  repeat<N>([&](int i) __GPU_LAMBDA { sums[i] = all[i]; });
}

// Where C is simply added, the steps add it. The build can then join them to the next product's.
__GPU_PTX(class Register, int C, int A, int B)
void multiply_add(Register (&d)[C], const Register (&a)[A], const Register (&b)[B],
                  const Register (&c)[C]) {
  using Sum = TypeOf<F>;
  Four<Sum> all = 0;
  repeat<C>([&](int i) __GPU_LAMBDA { all[i] = from_bits<Sum>(c[i]); });
  all = multiply_in_steps<F, Sum>(a, b, all);
  repeat<C>([&](int i) __GPU_LAMBDA { d[i] = bits(Sum(all[i])); });
}

}  // namespace __gpu::ptx
