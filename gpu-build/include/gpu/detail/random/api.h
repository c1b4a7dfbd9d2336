// The generators under a vendor's names. `__GPU_RANDOM_API(curand)` declares `curandStateXORWOW`,
// `curand_uniform` and the rest. The two vendors' names stay apart, since portable files define
// one set as the other.
#pragma once

#include "poisson.h"

// The skipping functions have no prefix, so they take the bases of both vendors' states.
__GPU_INLINE void skipahead(unsigned long long n, __gpu::random::Xorwow* state) {
  __gpu::random::skip(*state, n);
}
__GPU_INLINE void skipahead(unsigned long long n, __gpu::random::Philox* state) {
  __gpu::random::skip(*state, n);
}
__GPU_INLINE void skipahead(unsigned long long n, __gpu::random::Mrg32k3a* state) {
  __gpu::random::skip(*state, n);
}
template <class Word>
__GPU_INLINE void skipahead(__gpu::same_as<Word> n, __gpu::random::Sobol<Word>* state) {
  __gpu::random::skip(*state, n);
}
__GPU_INLINE void skipahead_sequence(unsigned long long n, __gpu::random::Xorwow* state) {
  __gpu::random::skip_subsequences(*state, n);
}
__GPU_INLINE void skipahead_sequence(unsigned long long n, __gpu::random::Philox* state) {
  __gpu::random::skip_subsequences(*state, n);
}
__GPU_INLINE void skipahead_sequence(unsigned long long n, __gpu::random::Mrg32k3a* state) {
  __gpu::random::skip_sequences(*state, n);
}
__GPU_INLINE void skipahead_subsequence(unsigned long long n, __gpu::random::Mrg32k3a* state) {
  __gpu::random::skip_subsequences(*state, n);
}

// Defines `name(state, parameters...)`. In `result`, `s` is the generator.
#define __GPU_DRAW(Result, name, State, result, ...)      \
  __GPU_INLINE Result name(State* state, ##__VA_ARGS__) { \
    State::__generator& s = *state;                       \
    return __gpu::random::result;                         \
  }

#define __GPU_LOG_NORMAL_DRAW(Result, name, State, Real, normal)                             \
  __GPU_DRAW(Result, name, State, lifted(__gpu::random::normal, mean, deviation), Real mean, \
             Real deviation)

// A state's type, and the draws that all generators have.
#define __GPU_GENERATOR(prefix, State, Generator, Word)                    \
  struct State : __gpu::random::Generator {                                \
    using __generator = __gpu::random::Generator;                          \
  };                                                                       \
  typedef State State##_t;                                                 \
  __GPU_DRAW(Word, prefix, State, next(s))                                 \
  __GPU_DRAW(float, prefix##_uniform, State, uniform(s))                   \
  __GPU_DRAW(double, prefix##_uniform_double, State, uniform_double(s))    \
  __GPU_DRAW(float, prefix##_normal, State, normal(s))                     \
  __GPU_DRAW(double, prefix##_normal_double, State, normal_double(s))      \
  __GPU_LOG_NORMAL_DRAW(float, prefix##_log_normal, State, float,          \
                        normal(s, __gpu::random::spare_log_normal))        \
  __GPU_LOG_NORMAL_DRAW(double, prefix##_log_normal_double, State, double, \
                        normal_double(s, __gpu::random::spare_log_normal))

#define __GPU_PSEUDORANDOM(prefix, State, Generator, seeded)                                    \
  __GPU_GENERATOR(prefix, State, Generator, unsigned int)                                       \
  __GPU_INLINE void prefix##_init(unsigned long long seed, unsigned long long subsequence,      \
                                  unsigned long long offset, State* state) {                    \
    State::__generator& s = *state;                                                             \
    s = __gpu::random::seeded(seed, subsequence, offset);                                       \
  }                                                                                             \
  __GPU_DRAW(float2, prefix##_normal2, State, normal2(s))                                       \
  __GPU_DRAW(double2, prefix##_normal2_double, State, normal2_double(s))                        \
  __GPU_LOG_NORMAL_DRAW(float2, prefix##_log_normal2, State, float, normal2(s))                 \
  __GPU_LOG_NORMAL_DRAW(double2, prefix##_log_normal2_double, State, double, normal2_double(s)) \
  __GPU_DRAW(unsigned int, prefix##_poisson, State, poisson(s, mean), double mean)

#define __GPU_PHILOX(prefix, State)                                                             \
  __GPU_PSEUDORANDOM(prefix, State, Philox, seeded_philox)                                      \
  __GPU_DRAW(uint4, prefix##4, State, next_four(s))                                             \
  __GPU_DRAW(float4, prefix##_uniform4, State, uniform4(s))                                     \
  __GPU_DRAW(double2, prefix##_uniform2_double, State, uniform2_double(s))                      \
  __GPU_DRAW(double4, prefix##_uniform4_double, State, uniform4_double(s))                      \
  __GPU_DRAW(float4, prefix##_normal4, State, normal4(s))                                       \
  __GPU_DRAW(double4, prefix##_normal4_double, State, normal4_double(s))                        \
  __GPU_LOG_NORMAL_DRAW(float4, prefix##_log_normal4, State, float, normal4(s))                 \
  __GPU_LOG_NORMAL_DRAW(double4, prefix##_log_normal4_double, State, double, normal4_double(s)) \
  __GPU_DRAW(uint4, prefix##_poisson4, State, poisson4(s, mean), double mean)

#define __GPU_SOBOL(prefix, bits, Word)                                               \
  typedef Word prefix##DirectionVectors##bits##_t[bits];                              \
  __GPU_GENERATOR(prefix, prefix##StateSobol##bits, Sobol<Word>, Word)                \
  __GPU_GENERATOR(prefix, prefix##StateScrambledSobol##bits, Sobol<Word>, Word)       \
  __GPU_INLINE void prefix##_init(const Word* directions, Word offset,                \
                                  prefix##StateSobol##bits* state) {                  \
    __gpu::random::start(*state, directions, 0, offset);                              \
  }                                                                                   \
  __GPU_INLINE void prefix##_init(const Word* directions, Word scramble, Word offset, \
                                  prefix##StateScrambledSobol##bits* state) {         \
    __gpu::random::start(*state, directions, scramble, offset);                       \
  }

#define __GPU_RANDOM_API(prefix)                                               \
  __GPU_PSEUDORANDOM(prefix, prefix##StateXORWOW, Xorwow, seeded_xorwow)       \
  __GPU_PSEUDORANDOM(prefix, prefix##StateMRG32k3a, Mrg32k3a, seeded_mrg32k3a) \
  __GPU_PHILOX(prefix, prefix##StatePhilox4_32_10)                             \
  __GPU_SOBOL(prefix, 32, unsigned int)                                        \
  __GPU_SOBOL(prefix, 64, unsigned long long)                                  \
  typedef prefix##StateXORWOW prefix##State, prefix##State_t;
