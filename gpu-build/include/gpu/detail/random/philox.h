// Philox 4x32-10, of Salmon, Moraes, Dror and Shaw: each value of a counter is enciphered into four
// words.
#pragma once

namespace __gpu::random {

struct Philox {
  uint4 ctr;
  // The words of `ctr`, and how many of them have been drawn.
  uint4 output;
  uint2 key;
  u32 STATE;
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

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

// The counter's upper half is the subsequence.
__GPU_INLINE void advance(Philox& state, u64 blocks, u64 subsequences) {
  const uint4 old = state.ctr;
  const u64 low = (u64(old.y) << 32 | old.x) + blocks;
  const u64 high = (u64(old.w) << 32 | old.z) + subsequences + (low < blocks);
  state.ctr = make_uint4(low, low >> 32, high, high >> 32);
  state.output = random::philox(state.ctr, state.key);
}

// Carries are so rare that a branch costs less than adding them.
__GPU_INLINE void next_block(Philox& state) {
  if (__builtin_expect(++state.ctr.x == 0, false))
    if (++state.ctr.y == 0 && ++state.ctr.z == 0) ++state.ctr.w;
  state.output = random::philox(state.ctr, state.key);
}

__GPU_INLINE u32 next(Philox& state) {
  const uint4 words = state.output;
  const u32 drawn = state.STATE++;
  if (drawn == 3) {
    next_block(state);
    state.STATE = 0;
    return words.w;
  }
  return drawn == 0 ? words.x : drawn == 1 ? words.y : words.z;
}

__GPU_INLINE uint4 next_four(Philox& state) {
  const uint4 old = state.output;
  next_block(state);
  const uint4 fresh = state.output;
  switch (state.STATE) {
    case 1:
      return make_uint4(old.y, old.z, old.w, fresh.x);
    case 2:
      return make_uint4(old.z, old.w, fresh.x, fresh.y);
    case 3:
      return make_uint4(old.w, fresh.x, fresh.y, fresh.z);
    default:
      return old;
  }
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
