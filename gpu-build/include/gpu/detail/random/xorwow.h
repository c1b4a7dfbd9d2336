// Marsaglia's XORWOW: a shift register of 160 bits, added to a counter.
#pragma once

#include "jumps.h"
#include "states.h"

namespace __gpu::random {

constexpr u32 xorwow_increment = 362437;

__GPU_INLINE void shift(u32 (&v)[5]) {
  const u32 oldest = v[0] ^ v[0] >> 2, newest = v[4];
  for (int i = 0; i < 4; i++) v[i] = v[i + 1];
  v[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

__GPU_INLINE u32 next(Xorwow& state) {
  shift(state.v);
  state.d += xorwow_increment;
  return state.v[4] + state.d;
}

// Any later register is a sum of some of the next 160. The coefficients say of which.
__GPU_INLINE void jump(u32 (&v)[5], const u32* coefficients) {
  u32 sum[5] = {};
#pragma unroll 1
  for (int word = 0; word < 5; word++) {
    u32 bits = coefficients[word];
#pragma unroll 8
    for (int bit = 0; bit < 32; bit++, bits >>= 1) {
      for (int i = 0; i < 5; i++) sum[i] ^= v[i] & -(bits & 1);
      shift(v);
    }
  }
  for (int i = 0; i < 5; i++) v[i] = sum[i];
}

template <class Jumps>
__GPU_INLINE void jump_by_digits(Xorwow& state, u64 count, Jumps jump_of) {
  u32 v[5] = {state.v[0], state.v[1], state.v[2], state.v[3], state.v[4]};
#pragma unroll 1
  for (u32 place = 0; count; place++, count >>= 4)
    if (const u32 digit = count & 15) jump(v, jump_of(place, digit));
  for (int i = 0; i < 5; i++) state.v[i] = v[i];
}

__GPU_INLINE void skip(Xorwow& state, u64 steps) {
  jump_by_digits(state, steps,
                 [](u32 place, u32 digit) __GPU_LAMBDA { return xorwow_step_jump(place, digit); });
  state.d += xorwow_increment * u32(steps);
}

// A subsequence has 2^67 steps, which bring the counter back to where it was.
__GPU_INLINE void skip_subsequences(Xorwow& state, u64 count) {
  jump_by_digits(state, count, [](u32 place, u32 digit) __GPU_LAMBDA {
    return xorwow_subsequence_jump(place, digit);
  });
}

__GPU_INLINE Xorwow seeded_xorwow(u64 seed, u64 subsequence, u64 offset) {
  const u32 low = (u32(seed) ^ 0xaad26b49) * 1099087573u;
  const u32 high = (u32(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  Xorwow state = {};
  state.d = 6615241 + low + high;
  state.v[0] = 123456789 + low;
  state.v[1] = 362436069 ^ low;
  state.v[2] = 521288629 + high;
  state.v[3] = 88675123 ^ high;
  state.v[4] = 5783321 + low;
  skip_subsequences(state, subsequence);
  skip(state, offset);
  return state;
}

}  // namespace __gpu::random
