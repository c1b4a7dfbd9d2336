// The linear congruential engines, and the distributions.
#pragma once

#include "../hide_macros.inc"

#include "tuple.h"

namespace thrust {
namespace random {

// A modulus of 0 stands for the range of `Word`.
template <class Word, Word Multiplier, Word Increment, Word Modulus>
class linear_congruential_engine {
 public:
  using result_type = Word;

  static constexpr Word multiplier = Multiplier, increment = Increment, modulus = Modulus;
  static constexpr Word min = Increment == 0, max = Word(Modulus - 1), default_seed = 1;

  __GPU_HOST_INLINE explicit linear_congruential_engine(Word start = default_seed) { seed(start); }

  __GPU_HOST_INLINE void seed(Word start = default_seed) {
    state = affine(1, start, 0);
    if (state == 0 && affine(0, 0, Increment) == 0) state = 1;
  }

  __GPU_HOST_INLINE Word operator()() { return state = affine(Multiplier, state, Increment); }

  // Takes a step for each bit of `count`.
  __GPU_HOST_INLINE void discard(unsigned long long count) {
    for (Word scale = Multiplier, offset = Increment; count != 0; count /= 2) {
      if (count % 2) state = affine(scale, state, offset);
      offset = affine(scale, offset, offset);
      scale = affine(scale, scale, 0);
    }
  }

  __GPU_HOST_INLINE bool operator==(const linear_congruential_engine& other) const {
    return state == other.state;
  }
  __GPU_HOST_INLINE bool operator!=(const linear_congruential_engine& other) const {
    return state != other.state;
  }

 private:
  static __GPU_HOST_INLINE Word affine(Word scale, Word x, Word offset) {
    using Wide = typename ::std::conditional<sizeof(Word) <= 4 || Modulus == 0, __gpu::u64,
                                             unsigned __int128>::type;
    const Wide result = Wide(scale) * x + offset;
    if constexpr (Modulus == 0)
      return Word(result);
    else
      return Word(result % Modulus);
  }

  Word state;
};

using minstd_rand0 = linear_congruential_engine<unsigned, 16807, 0, 2147483647>;
using minstd_rand = linear_congruential_engine<unsigned, 48271, 0, 2147483647>;
using default_random_engine = minstd_rand;

// What the distributions share: two parameters, and no state.
template <class Self, class T>
class distribution_base {
 public:
  using result_type = T;
  using param_type = pair<T, T>;

  __GPU_HOST_INLINE explicit distribution_base(const param_type& parameters)
      : parameters(parameters) {}

  __GPU_HOST_INLINE param_type param() const { return parameters; }
  __GPU_HOST_INLINE void param(const param_type& replacement) { parameters = replacement; }
  __GPU_HOST_INLINE void reset() {}

  template <class Engine>
  __GPU_HOST_INLINE T operator()(Engine& engine) {
    return (*this)(engine, parameters);
  }
  template <class Engine>
  __GPU_HOST_INLINE T operator()(Engine& engine, const param_type& given) {
    return Self::draw(engine() - Engine::min, Engine::max - Engine::min, given.first, given.second);
  }

 private:
  param_type parameters;
};

// Each `draw` takes a number from 0 to `largest`, and the parameters.

template <class T = double>
struct uniform_real_distribution : distribution_base<uniform_real_distribution<T>, T> {
  using uniform_real_distribution::distribution_base::distribution_base;
  __GPU_HOST_INLINE explicit uniform_real_distribution(T low = 0, T high = 1)
      : uniform_real_distribution::distribution_base({low, high}) {}

  __GPU_HOST_INLINE T a() const { return this->param().first; }
  __GPU_HOST_INLINE T b() const { return this->param().second; }
  __GPU_HOST_INLINE T min() const { return a(); }
  __GPU_HOST_INLINE T max() const { return b(); }

  static __GPU_HOST_INLINE T draw(__gpu::u64 number, __gpu::u64 largest, T low, T high) {
    return T(number) / (1 + T(largest)) * (high - low) + low;
  }
};

template <class T = int>
struct uniform_int_distribution : distribution_base<uniform_int_distribution<T>, T> {
  using uniform_int_distribution::distribution_base::distribution_base;
  __GPU_HOST_INLINE explicit uniform_int_distribution(T low = 0,
                                                      T high = ::std::numeric_limits<T>::max())
      : uniform_int_distribution::distribution_base({low, high}) {}

  __GPU_HOST_INLINE T a() const { return this->param().first; }
  __GPU_HOST_INLINE T b() const { return this->param().second; }
  __GPU_HOST_INLINE T min() const { return a(); }
  __GPU_HOST_INLINE T max() const { return b(); }

  static __GPU_HOST_INLINE T draw(__gpu::u64 number, __gpu::u64 largest, T low, T high) {
    return T(uniform_real_distribution<double>::draw(number, largest, low, double(high) + 1));
  }
};

template <class T = double>
struct normal_distribution : distribution_base<normal_distribution<T>, T> {
  using normal_distribution::distribution_base::distribution_base;
  __GPU_HOST_INLINE explicit normal_distribution(T mean = 0, T deviation = 1)
      : normal_distribution::distribution_base({mean, deviation}) {}

  __GPU_HOST_INLINE T mean() const { return this->param().first; }
  __GPU_HOST_INLINE T stddev() const { return this->param().second; }

  // Inverts the distribution from its nearer end, where the probability has the most digits.
  static __GPU_HOST_INLINE T draw(__gpu::u64 number, __gpu::u64 largest, T mean, T deviation) {
    const bool is_upper = number > largest / 2;
    const T step = T(1.0 / largest);
    const T tail = T(is_upper ? largest - number : number) * step + step / 2;
    return mean + deviation * T(is_upper ? M_SQRT2 : -M_SQRT2) * erfcinv(2 * tail);
  }
};

}  // namespace random

using random::default_random_engine;
using random::linear_congruential_engine;
using random::minstd_rand;
using random::minstd_rand0;
using random::normal_distribution;
using random::uniform_int_distribution;
using random::uniform_real_distribution;

}  // namespace thrust

#include "../restore_macros.inc"
