// Philox 4x32-10, of Salmon, Moraes, Dror and Shaw: each value of a counter is enciphered into four
// words.
#pragma once

#include "states.h"

namespace __gpu::random {

__GPU_INLINE uint4 philox(uint4 block, uint2 key) {
  u32 a = block.x, b = block.y, c = block.z, d = block.w;
#pragma unroll
  for (u32 round = 0; round < 10; round++) {
    const u64 first = u64(a) * 0xd2511f53, second = u64(c) * 0xcd9e8d57;
    a = u32(second >> 32) ^ b ^ (key.x + round * 0x9e3779b9);
    b = u32(second);
    c = u32(first >> 32) ^ d ^ (key.y + round * 0xbb67ae85);
    d = u32(first);
  }
  return make_uint4(a, b, c, d);
}

// The counter's upper half is the subsequence. Seen as two numbers, it lets the optimiser prove
// that a loop never carries into that half, and so multiply it only once.
__GPU_INLINE void advance(Philox& state, u64 blocks, u64 subsequences) {
  u64 halves[2];
  __builtin_memcpy(halves, &state.ctr, sizeof halves);
  const u64 low = halves[0] + blocks, high = halves[1] + subsequences + (low < blocks);
  halves[0] = low;
  halves[1] = high;
  __builtin_memcpy(&state.ctr, halves, sizeof halves);
  state.output = random::philox(make_uint4(low, low >> 32, high, high >> 32), state.key);
}

__GPU_INLINE u32 next(Philox& state) {
  const uint4 words = state.output;
  const u32 drawn = state.STATE++;
  if (drawn == 3) {
    advance(state, 1, 0);
    state.STATE = 0;
    return words.w;
  }
  return drawn == 0 ? words.x : drawn == 1 ? words.y : words.z;
}

__GPU_INLINE uint4 next_four(Philox& state) {
  const uint4 old = state.output;
  advance(state, 1, 0);
  if (state.STATE == 0) return old;
  const uint4 fresh = state.output;
  // Of the seven words that may be next, these pass over two, and then over one.
  const bool two = state.STATE & 2, one = state.STATE & 1;
  const auto pick = [](bool later, u32 second, u32 first)
                        __GPU_LAMBDA { return later ? second : first; };
  const u32 a = pick(two, old.z, old.x), b = pick(two, old.w, old.y), c = pick(two, fresh.x, old.z);
  const u32 d = pick(two, fresh.y, old.w), e = pick(two, fresh.z, fresh.x);
  return make_uint4(pick(one, b, a), pick(one, c, b), pick(one, d, c), pick(one, e, d));
}

__GPU_INLINE void skip(Philox& state, u64 steps) {
  const u32 drawn = state.STATE + steps % 4;
  state.STATE = drawn % 4;
  advance(state, steps / 4 + drawn / 4, 0);
}

__GPU_INLINE void skip_subsequences(Philox& state, u64 count) { advance(state, 0, count); }

__GPU_INLINE Philox seeded_philox(u64 seed, u64 subsequence, u64 offset) {
  Philox state = {};
  state.key = make_uint2(seed, seed >> 32);
  state.STATE = offset % 4;
  advance(state, offset / 4, subsequence);
  return state;
}

}  // namespace __gpu::random
