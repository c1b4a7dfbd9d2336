// Moves, logic, shifts and bit fields.
//
// Most of it has no branch, so that the simulator follows each undefined bit by itself.
#pragma once

#include "form.h"

namespace __gpu::ptx {

__GPU_PTX(class T) T op_mov(const T& a) { return a; }
__GPU_PTX(class Part, int N) TypeOf<F> op_mov(const Part (&parts)[N]) {
  return __builtin_bit_cast(TypeOf<F>, parts);
}
__GPU_PTX(class Part, int N) void op_mov(Part (&parts)[N], TypeOf<F> a) {
  __builtin_memcpy(parts, &a, sizeof a);
}
__GPU_PTX(class T, int N) void op_mov(T (&to)[N], const T (&from)[N]) {
  __builtin_memcpy(to, from, sizeof to);
}

__GPU_PTX(class T) T op_and(T a, T b) { return a & b; }
__GPU_PTX(class T) T op_or(T a, T b) { return a | b; }
__GPU_PTX(class T) T op_xor(T a, T b) { return a ^ b; }
__GPU_PTX(class T) T op_not(T a) { return a ^ T(-1); }
__GPU_PTX(class T) T op_cnot(T a) { return a == 0; }

// Bit `4a + 2b + c` of the table is the result for those three bits.
__GPU_PTX() b32 op_lop3(b32 a, b32 b, b32 c, u32 table) {
  const auto choose = [](b32 by, b32 one, b32 zero)
                          __GPU_LAMBDA { return (by & one) | (~by & zero); };
  const auto by_c = [&](u32 at) __GPU_LAMBDA {
    return choose(c, -(table >> (at + 1) & 1), -(table >> at & 1));
  };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}
__GPU_PTX() b32 op_lop3(pred& p, b32 a, b32 b, b32 c, u32 table, pred q) {
  const b32 d = op_lop3<F>(a, b, c, table);
  p = __GPU_PTX_HAS("and") ? (d != 0) & q : (d != 0) | q;
  return d;
}

// A count may be as large as the operand is wide, or larger.
template <class T>
__GPU_INLINE T shift_left(T a, u32 count) {
  return bits(a) * 1u << count % width<T> & -T(count < width<T>);
}
template <class T>
__GPU_INLINE T shift_right(T a, u32 count) {
  if constexpr (__is_signed(T))
    return a >> __builtin_elementwise_min(count, width<T> - 1);
  else
    return a >> count % width<T> & -T(count < width<T>);
}
template <class T>
__GPU_INLINE T low_mask(u32 count) {
  return ~shift_left(T(-1), count);
}

__GPU_PTX(class T) T op_shl(T a, u32 count) { return shift_left(a, count); }
__GPU_PTX(class T) T op_shr(T a, u32 count) { return shift_right(a, count); }

__GPU_PTX() u32 limited(u32 count) {
  return __GPU_PTX_HAS("clamp") ? __builtin_elementwise_min(count, 32u) : count & 31;
}
__GPU_PTX() b32 op_shf(b32 low, b32 high, u32 count) {
  const u64 both = join(low, high);
  return __GPU_PTX_HAS("l") ? both << limited<F>(count) >> 32 : both >> limited<F>(count);
}

__GPU_PTX() b32 op_prmt(b32 a, b32 b, b32 c) {
  // For each mode, the four selectors that the low two bits of `c` choose among.
  constexpr u64 selectors = F::has("f4e")    ? 0x6543'5432'4321'3210
                            : F::has("b4e")  ? 0x0123'7012'6701'5670
                            : F::has("rc8")  ? 0x3333'2222'1111'0000
                            : F::has("ecl")  ? 0x3333'3222'3211'3210
                            : F::has("ecr")  ? 0x3210'2210'1110'0000
                            : F::has("rc16") ? 0x3232'1010'3232'1010
                                             : 0;
  if constexpr (selectors != 0) return __byte_perm(a, b, selectors >> 16 * (c & 3));
  // The top bit of a selector fills its byte with that byte's sign.
  const b32 bytes = __byte_perm(a, b, c);
  const b32 filled =
      ((c >> 3 & 1) | (c << 1 & 0x100) | (c << 5 & 0x10000) | (c << 9 & 0x1000000)) * 0xff;
  return (bytes & ~filled) | ((bytes >> 7 & 0x01010101) * 0xff & filled);
}

__GPU_PTX(class T) u32 op_popc(T a) { return __builtin_popcountg(a); }
__GPU_PTX(class T) u32 op_clz(T a) { return __builtin_clzg(a, int(width<T>)); }
__GPU_PTX(class T) T op_brev(T a) { return __builtin_elementwise_bitreverse(a); }

__GPU_PTX(class T) u32 op_bfind(T a) {
  const u32 zeros = op_clz<F>(bits(a < 0 ? T(~a) : a));
  return zeros == width<T> ? ~0u : __GPU_PTX_HAS("shiftamt") ? zeros : width<T> - 1 - zeros;
}

// The low `count` bits, with the top one of them repeated for a signed type.
template <class T>
__GPU_INLINE T extend(T a, u32 count) {
  const T mask = low_mask<T>(count);
  if constexpr (__is_signed(T))
    return (a & mask) | (-(shift_right(a, count - 1) & T(count != 0)) & ~mask);
  else
    return a & mask;
}

// PTX reads 8 bits of a field's start and of its length, but for 64 bits the hardware reads all.
template <class T>
constexpr u32 place_bits = sizeof(T) == 4 ? 0xff : ~0u;

__GPU_PTX(class T) T op_bfe(T a, u32 start, u32 count) {
  return extend(shift_right(a, start & place_bits<T>), count & place_bits<T>);
}
__GPU_PTX(class T) T op_bfi(T field, T into, u32 start, u32 count) {
  const T mask = shift_left(low_mask<T>(count & place_bits<T>), start & place_bits<T>);
  return (into & ~mask) | (shift_left(field, start & place_bits<T>) & mask);
}
__GPU_PTX() b32 op_bmsk(u32 start, u32 count) {
  return shift_left(low_mask<b32>(limited<F>(count)), limited<F>(start));
}
__GPU_PTX(class T) T op_szext(T a, u32 count) { return extend(a, limited<F>(count)); }

// The hardware gives 0 for the one offset that has no opposite.
__GPU_PTX() b32 op_fns(b32 mask, u32 base, s32 offset) {
  return bits(offset) == 1u << 31 ? 0 : __fns(mask, base, offset);
}

}  // namespace __gpu::ptx
