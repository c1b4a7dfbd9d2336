// L'Ecuyer's MRG32k3a: the difference of two recurrences, each modulo a prime just below 2^32.
#pragma once

#include "jumps.h"
#include "states.h"

namespace __gpu::random {

template <int Component>
struct Recurrence {
  static constexpr u32 shortfall = Component == 0 ? 209 : 22853;
  static constexpr u32 modulus = -shortfall;

  // A smaller number with the same remainder, since 2^32 leaves `shortfall`.
  static __GPU_INLINE u64 fold(u64 x) { return (x >> 32) * shortfall + u32(x); }

  // The remainder of a number whose upper word, times `shortfall`, is below 2^31.
  static __GPU_INLINE u32 finish(u64 x) {
    const u32 low = x, sum = low + u32(x >> 32) * shortfall;
    return sum < low || sum >= modulus ? sum + shortfall : sum;
  }

  static __GPU_INLINE u32 product(u32 a, u32 b) { return finish(fold(u64(a) * b)); }

  static __GPU_INLINE u32 step(u32 (&s)[3]) {
    const u64 negated = modulus - s[0];
    const u32 newest = Component == 0 ? finish(u64(s[1]) * 1403580 + negated * 810728)
                                      : finish(fold(u64(s[2]) * 527612 + negated * 1370589));
    s[0] = s[1];
    s[1] = s[2];
    return s[2] = newest;
  }

  // Any later state is a weighted sum of this one and the next two.
  static __GPU_INLINE void jump(u32 (&s)[3], u32 power) {
    const u32* coefficients = mrg_jump(power, Component);
    u64 sum[3] = {};
#pragma unroll
    for (int term = 0; term < 3; term++) {
      for (int i = 0; i < 3; i++) sum[i] += fold(u64(coefficients[term]) * s[i]);
      step(s);
    }
    for (int i = 0; i < 3; i++) s[i] = finish(sum[i]);
  }
};

// From 1 to the first modulus.
__GPU_INLINE u32 next_residue(Mrg32k3a& state) {
  const u32 first = Recurrence<0>::step(state.s1), second = Recurrence<1>::step(state.s2);
  return first - second + (first <= second ? Recurrence<0>::modulus : 0);
}

// The residue, stretched over all 32 bits.
__GPU_INLINE u32 next(Mrg32k3a& state) { return u32(next_residue(state) * 1.000000048662); }

// Skips `count` * 2^`power` steps.
__GPU_INLINE void skip_scaled(Mrg32k3a& state, u64 count, u32 power) {
  Mrg32k3a moved;
  for (int i = 0; i < 3; i++) moved.s1[i] = state.s1[i], moved.s2[i] = state.s2[i];
#pragma unroll 1
  for (; count; count &= count - 1) {
    const u32 bit = __builtin_ctzll(count);
    Recurrence<0>::jump(moved.s1, power + bit);
    Recurrence<1>::jump(moved.s2, power + bit);
  }
  for (int i = 0; i < 3; i++) state.s1[i] = moved.s1[i], state.s2[i] = moved.s2[i];
}

__GPU_INLINE void skip(Mrg32k3a& state, u64 steps) { skip_scaled(state, steps, 0); }
__GPU_INLINE void skip_subsequences(Mrg32k3a& state, u64 count) { skip_scaled(state, count, 76); }
__GPU_INLINE void skip_sequences(Mrg32k3a& state, u64 count) { skip_scaled(state, count, 127); }

__GPU_INLINE Mrg32k3a seeded_mrg32k3a(u64 seed, u64 subsequence, u64 offset) {
  const u32 low = seed ? u32(seed) ^ 0x55555555 : 1, high = seed ? u32(seed >> 32) ^ 0xaaaaaaaa : 1;
  Mrg32k3a state = {};
#pragma unroll
  for (int i = 0; i < 3; i++) {
    state.s1[i] = Recurrence<0>::product(i == 1 ? high : low, 12345);
    state.s2[i] = Recurrence<1>::product(i == 1 ? low : high, 12345);
  }
  skip_subsequences(state, subsequence);
  skip(state, offset);
  return state;
}

}  // namespace __gpu::random
