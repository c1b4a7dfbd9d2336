// Poisson draws, by a method that depends on the mean.
#pragma once

#include "normal.h"

namespace __gpu::random {

// cuRAND changes its method at the same means.
constexpr double smallest_mean_by_rejection = 64, largest_mean_by_rejection = 4000;

// Knuth's method: counts the uniform draws whose product stays above e^-mean.
template <class State>
__GPU_INLINE u32 poisson_by_products(State& state, float mean) {
  u32 count = 0;
  for (float product = expf(mean); (product *= uniform(state)) > 1;) count++;
  return count;
}

// The logarithm of the chance of `count`, by Stirling's series. Written around the mean, it keeps
// its accuracy in floats.
__GPU_INLINE float log_of_chance(float count, float mean) {
  const float excess = count - mean;
  return excess - count * log1pf(excess / mean) - 0.5f * logf(turn * count) - 1 / (12 * count);
}

// Hörmann's transformed rejection with a squeeze, from "The transformed rejection method for
// generating Poisson random variables" (1993). Its products are fused by hand, so that all devices
// propose the same counts.
template <class State>
__GPU_INLINE u32 poisson_by_rejection(State& state, double exact_mean) {
  const u32 whole = exact_mean;
  const float mean = exact_mean, centre = float(exact_mean - whole) + 0.43f;
  const float b = __builtin_fmaf(2.53f, __fsqrt_rn(mean), 0.931f);
  const float a = __builtin_fmaf(0.02483f, b, -0.059f);
  const float squeeze = 0.9277f - __fdiv_rn(3.6224f, b - 2);
  for (;;) {
    const float place = uniform(state) - 0.5f, height = uniform(state);
    const float margin = 0.5f - fabsf(place);
    const float count = whole + floorf(__builtin_fmaf(__fdiv_rn(2 * a, margin) + b, place, centre));
    if (margin >= 0.07f && height <= squeeze) return count;
    // At such means the chance of 0 is below 10^-27.
    if (count < 1 || (margin < 0.013f && height > margin)) continue;
    const float hat = (1.1239f + 1.1328f / (b - 3.4f)) / (a / (margin * margin) + b);
    if (logf(height * hat) <= log_of_chance(count, mean)) return count;
  }
}

__GPU_INLINE u32 poisson_near(double mean, double z) {
  return __double2uint_rz(__builtin_fma(sqrt(mean), z, mean) + 0.5);
}

template <class State>
__GPU_INLINE u32 poisson(State& state, double mean) {
  // A NaN goes this way, which ends at once.
  if (!(mean >= smallest_mean_by_rejection)) return poisson_by_products(state, mean);
  if (mean > largest_mean_by_rejection) return poisson_near(mean, normal_double(state));
  return poisson_by_rejection(state, mean);
}

__GPU_INLINE uint4 poisson4(Philox& state, double mean) {
  if (mean > largest_mean_by_rejection) {
    const double4 z = normal4_double(state);
    return make_uint4(poisson_near(mean, z.x), poisson_near(mean, z.y), poisson_near(mean, z.z),
                      poisson_near(mean, z.w));
  }
  uint4 counts = make_uint4(0, 0, 0, 0);
#pragma unroll 1
  for (int i = 0; i < 4; i++)
    counts = make_uint4(counts.y, counts.z, counts.w, poisson(state, mean));
  return counts;
}

}  // namespace __gpu::random
