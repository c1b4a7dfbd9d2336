// Normal and log-normal draws. Pseudorandom generators make two at a time, by Box and Muller's
// method.
#pragma once

#include "uniform.h"

namespace __gpu::random {

constexpr float turn = 6.2831855f;

__GPU_INLINE float2 box_muller(float size, float angle) {
  const float radius = sqrtf(-2 * logf(size));
  return make_float2(__sinf(angle) * radius, __cosf(angle) * radius);
}

__GPU_INLINE float2 box_muller(u32 first, u32 second) {
  return box_muller(unit_float(first), __builtin_fmaf(second, turn * 0x1p-32f, turn * 0x1p-33f));
}

__GPU_INLINE double2 box_muller(double size, double turns) {
  const double radius = sqrt(-2 * log(size));
  double sine, cosine;
  sincospi(2 * turns, &sine, &cosine);
  return make_double2(sine * radius, cosine * radius);
}

template <class State>
__GPU_INLINE float2 normal2(State& state) {
  const u32 first = next(state);
  return box_muller(first, next(state));
}
__GPU_INLINE float2 normal2(Mrg32k3a& state) {
  const float size = uniform(state);
  return box_muller(size, uniform(state) * turn);
}

template <class State>
__GPU_INLINE double2 normal2_double(State& state) {
  const double size = uniform_double(state);
  return box_muller(size, uniform_double(state));
}
__GPU_INLINE double2 normal2_double(Philox& state) {
  const double2 pair = uniform2_double(state);
  return box_muller(pair.x, pair.y);
}

__GPU_INLINE float4 normal4(Philox& state) {
  const uint4 words = next_four(state);
  const float2 first = box_muller(words.x, words.y), second = box_muller(words.z, words.w);
  return make_float4(first.x, first.y, second.x, second.y);
}

__GPU_INLINE double4 normal4_double(Philox& state) {
  const double2 first = normal2_double(state);
  return joined(first, normal2_double(state));
}

// A state keeps the second of a pair for the next draw of the same kind, which its flag names.
enum Spare { no_spare, spare_normal, spare_log_normal };

template <class State>
__GPU_INLINE float normal(State& state, Spare kind = spare_normal) {
  if (state.boxmuller_flag == kind) {
    state.boxmuller_flag = no_spare;
    return state.boxmuller_extra;
  }
  const float2 pair = normal2(state);
  state.boxmuller_flag = kind;
  state.boxmuller_extra = pair.y;
  return pair.x;
}

template <class State>
__GPU_INLINE double normal_double(State& state, Spare kind = spare_normal) {
  if (state.boxmuller_flag_double == kind) {
    state.boxmuller_flag_double = no_spare;
    return state.boxmuller_extra_double;
  }
  const double2 pair = normal2_double(state);
  state.boxmuller_flag_double = kind;
  state.boxmuller_extra_double = pair.y;
  return pair.x;
}

// Quasirandom points must stay in order, so they go through the inverse of the distribution. Each
// half is measured from its own tail, where floats are dense.
template <class Word>
__GPU_INLINE float normal(Sobol<Word>& state, Spare = spare_normal) {
  const u32 point = next(state) >> (8 * sizeof(Word) - 32);
  const bool is_upper = point > 0x80000000;
  return erfcinvf(2 * unit_float(is_upper ? ~point : point)) *
         (is_upper ? 1.4142135f : -1.4142135f);
}

template <class Word>
__GPU_INLINE double normal_double(Sobol<Word>& state, Spare = spare_normal) {
  constexpr int bits = sizeof(Word) == 4 ? 32 : 53;
  constexpr u64 count = 1ull << bits;
  const u64 point = next(state) >> (8 * sizeof(Word) - bits);
  const bool is_upper = point > count / 2;
  const double tail = ((is_upper ? count - 1 - point : point) + 0.5) / count;
  return erfcinv(2 * tail) * (is_upper ? 1.4142135623730951 : -1.4142135623730951);
}

// These turn standard normal numbers into log-normal ones.
__GPU_INLINE float lifted(float z, float mean, float deviation) {
  return expf(mean + deviation * z);
}
__GPU_INLINE double lifted(double z, double mean, double deviation) {
  return exp(mean + deviation * z);
}
template <class Vector, class Real, enable_if<__is_class(Vector)> = 0>
__GPU_INLINE Vector lifted(Vector z, Real mean, Real deviation) {
  z.x = lifted(z.x, mean, deviation);
  z.y = lifted(z.y, mean, deviation);
  if constexpr (sizeof(Vector) == 4 * sizeof(Real)) {
    z.z = lifted(z.z, mean, deviation);
    z.w = lifted(z.w, mean, deviation);
  }
  return z;
}

}  // namespace __gpu::random
