// One dimension of Sobol's quasirandom points, in the order of their Gray code.
#pragma once

#include "states.h"

namespace __gpu::random {

template <class Word>
__GPU_INLINE Word next(Sobol<Word>& state) {
  constexpr Word top = Word(1) << (8 * sizeof(Word) - 1);
  const Word point = state.x;
  state.x ^= state.direction_vectors[__builtin_ctzll(++state.i | top)];
  return point;
}

template <class Word>
__GPU_INLINE void skip(Sobol<Word>& state, same_as<Word> steps) {
  state.i += steps;
  Word point = state.c;
  for (Word gray = state.i ^ state.i >> 1; gray; gray &= gray - 1)
    point ^= state.direction_vectors[__builtin_ctzll(gray)];
  state.x = point;
}

template <class Word>
__GPU_INLINE void start(Sobol<Word>& state, const Word* directions, same_as<Word> scramble,
                        same_as<Word> offset) {
  for (usize bit = 0; bit < 8 * sizeof(Word); bit++) state.direction_vectors[bit] = directions[bit];
  state.i = 0;
  state.c = scramble;
  skip(state, offset);
}

}  // namespace __gpu::random
