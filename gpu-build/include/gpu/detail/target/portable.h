// Operations built from the primitives, for the targets that have no instruction for them.
#pragma once

namespace __gpu {

#ifndef __GPU_NATIVE_LOOSE_BARRIER
__GPU_INLINE void loose_barrier() { barrier(); }
__GPU_INLINE u32 loose_barrier_count(bool predicate) { return barrier_count(predicate); }
#endif

#ifndef __GPU_NATIVE_ACTIVE_LANES
__GPU_INLINE u64 active_lanes() { return ballot(Converged{}, true); }
#endif

// A .cu file sees warps of 32 lanes, two to a 64-lane wave. A .hip file sees the wave itself.
#if defined(__GPU_SOURCE_HIP__) && defined(__GPU_TARGET_CPU__)
// The build replaces this call with whether the file takes its warps' size from a macro.
extern "C" __device__ bool __gpu_has_fixed_warps() __attribute__((const));
using WarpMask = u64;
__GPU_INLINE u32 warp_size() {
  return __gpu_has_fixed_warps() ? __AMDGCN_WAVEFRONT_SIZE : wave_size();
}
__GPU_INLINE u32 warp_start() {
  return __gpu_has_fixed_warps() ? lane_id() & (wave_size() - warp_size()) : 0;
}
#elif defined(__GPU_SOURCE_HIP__)
using WarpMask = u64;
__GPU_INLINE u32 warp_size() { return wave_size(); }
__GPU_INLINE u32 warp_start() { return 0; }
#else
using WarpMask = u32;
__GPU_INLINE u32 warp_size() { return 32; }
__GPU_INLINE u32 warp_start() { return lane_id() & (wave_size() - 32); }
#endif

__GPU_INLINE u64 low_lanes(u32 count) { return ~0ull >> (64 - count); }
__GPU_INLINE u64 to_wave_mask(WarpMask mask) {
  return (mask & low_lanes(warp_size())) << warp_start();
}
__GPU_INLINE WarpMask to_warp_mask(u64 lanes) {
  return lanes >> warp_start() & low_lanes(warp_size());
}

#ifndef __GPU_NATIVE_VOTE
template <class Lanes>
__GPU_INLINE bool vote_any(Lanes lanes, bool predicate) {
  return to_warp_mask(ballot(lanes, predicate)) != 0;
}
template <class Lanes>
__GPU_INLINE bool vote_all(Lanes lanes, bool predicate) {
  return !vote_any(lanes, !predicate);
}
#endif

#ifndef __GPU_NATIVE_SHUFFLE
// Exchanges within segments of `width` lanes. A lane whose source is out of range keeps its value.
template <Shuffle Kind, class Lanes>
__GPU_INLINE u32 shuffle_word(Lanes lanes, u32 value, u32 operand, u32 width) {
  const u32 lane = lane_id();
  const u32 rank = lane & (width - 1);
  const u32 start = lane - rank;
#ifdef __GPU_SOURCE_CUDA__
  if (width <= 32) operand &= 31;  // NVIDIA reads five bits of it
#endif
  u32 source;
  if constexpr (Kind == Shuffle::index)
    source = start + (operand & (width - 1));
  else if constexpr (Kind == Shuffle::up)
    source = operand <= rank ? lane - operand : lane;
  else if constexpr (Kind == Shuffle::down)
    source = operand < width - rank ? lane + operand : lane;
  else
    source = (lane ^ operand) < start + width ? lane ^ operand : lane;
  return read_lane(lanes, value, source & (wave_size() - 1));
}
#endif

// Applies a 32-bit exchange to each word of a value, so that nothing is narrowed.
template <class T, class Exchange>
__GPU_INLINE T exchange_words(T value, Exchange exchange) {
  static_assert(__is_trivially_copyable(T), "only trivially copyable types can cross lanes");
  if constexpr (sizeof(T) == 4) {
    return bit_cast<T>(exchange(bit_cast<u32>(value)));
  } else {
    u32 words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, __builtin_addressof(value), sizeof(T));
#pragma unroll
    for (u32& word : words) word = exchange(word);
    __builtin_memcpy((void*)__builtin_addressof(value), words, sizeof(T));
    return value;
  }
}

template <Shuffle Kind, class Lanes, class T>
__GPU_INLINE T shuffle(Lanes lanes, T value, u32 operand, u32 width) {
  return exchange_words(value, [=](u32 word) __GPU_LAMBDA {
    return shuffle_word<Kind>(lanes, word, operand, width);
  });
}

template <class Lanes, class T>
__GPU_INLINE T read_value(Lanes lanes, T value, u32 from_lane) {
  return exchange_words(value,
                        [=](u32 word) __GPU_LAMBDA { return read_lane(lanes, word, from_lane); });
}

#ifndef __GPU_NATIVE_MATCH
// The lanes that hold the same value as this one. It takes a round for each distinct value.
template <class T>
__GPU_INLINE u64 match_lanes(u64 lanes, T value) {
  u64 mine = 0;
  for (u64 left = ballot(lanes, true); left != 0;) {
    const bool same = read_value(lanes, value, __builtin_ctzll(left)) == value;
    const u64 group = ballot(lanes, same);
    if (same) mine = group;
    left &= ~group;
  }
  return mine;
}
#endif

// What an atomic operation leaves in memory.
template <Atomic Op, class T>
__GPU_INLINE T combine(T old, T value) {
  if constexpr (Op == Atomic::add) return old + value;
  if constexpr (Op == Atomic::min) return __builtin_elementwise_min(old, value);
  if constexpr (Op == Atomic::max) return __builtin_elementwise_max(old, value);
  if constexpr (Op == Atomic::bit_and) return old & value;
  if constexpr (Op == Atomic::bit_or) return old | value;
  if constexpr (Op == Atomic::bit_xor) return old ^ value;
  if constexpr (Op == Atomic::increment) return old >= value ? 0 : old + 1;
  if constexpr (Op == Atomic::decrement) return old == 0 || old > value ? value : old - 1;
}

#ifndef __GPU_NATIVE_REDUCE
template <Atomic Op, class T>
__GPU_INLINE T reduce_lanes(u64 lanes, T value) {
  u64 left = ballot(lanes, true);
  if (left == to_wave_mask(~WarpMask(0))) {
    for (u32 step = warp_size() / 2; step != 0; step /= 2)
      value = combine<Op>(value, read_value(lanes, value, lane_id() ^ step));
    return value;
  }
  T total = read_value(lanes, value, __builtin_ctzll(left));
  while (left &= left - 1)
    total = combine<Op>(total, read_value(lanes, value, __builtin_ctzll(left)));
  return total;
}
#endif

template <Scope S>
constexpr int memory_scope = S == Scope::block    ? __MEMORY_SCOPE_WRKGRP
                             : S == Scope::device ? __MEMORY_SCOPE_DEVICE
                                                  : __MEMORY_SCOPE_SYSTEM;

template <Scope S, class T>
__GPU_INLINE T atomic_load(const T* address) {
  return __scoped_atomic_load_n(address, __ATOMIC_RELAXED, memory_scope<S>);
}

template <Scope S, class T>
__GPU_INLINE void atomic_store(T* address, T value) {
  __scoped_atomic_store_n(address, value, __ATOMIC_RELAXED, memory_scope<S>);
}

#ifndef __GPU_NATIVE_COMPARE_EXCHANGE
template <Scope S, class T>
__GPU_INLINE T compare_exchange(T* address, T expected, T desired) {
  __scoped_atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED, memory_scope<S>);
  return expected;
}
#endif

template <usize Size>
struct UnsignedOfSize;
template <>
struct UnsignedOfSize<1> {
  using type = u8;
};
template <>
struct UnsignedOfSize<2> {
  using type = u16;
};
template <>
struct UnsignedOfSize<4> {
  using type = u32;
};
template <>
struct UnsignedOfSize<8> {
  using type = u64;
};
template <class T>
using bits_of = typename UnsignedOfSize<sizeof(T)>::type;

// Atomically replaces `*address` with `update(*address)`, and returns what it held.
template <Scope S, class T, class Update>
__GPU_INLINE T atomic_update(T* address, Update update) {
  using Bits = bits_of<T>;
  Bits* bits = reinterpret_cast<Bits*>(address);
  Bits seen = __scoped_atomic_load_n(bits, __ATOMIC_RELAXED, memory_scope<S>);
  Bits assumed;
  do {
    assumed = seen;
    seen = compare_exchange<S>(bits, assumed, bit_cast<Bits>(update(bit_cast<T>(assumed))));
  } while (seen != assumed);
  return bit_cast<T>(seen);
}

// Defined by the target, for the cases in which `has_native_atomic` is true.
template <Atomic Op, Scope S, class T>
__device__ T native_atomic(T* address, T value);

// A relaxed read-modify-write. Returns the old value.
template <Atomic Op, Scope S, class T>
__GPU_INLINE T atomic(T* address, T value) {
  constexpr int order = __ATOMIC_RELAXED;
  constexpr int scope = memory_scope<S>;
  constexpr bool is_extreme = Op == Atomic::min || Op == Atomic::max;
  if constexpr (Op == Atomic::exchange && !__is_integral(T))
    return bit_cast<T>(atomic<Op, S>((bits_of<T>*)address, bit_cast<bits_of<T>>(value)));
  else if constexpr (has_native_atomic<Op, S, T> && (__is_integral(T) || !is_extreme))
    return native_atomic<Op, S>(address, value);
  else if constexpr (Op == Atomic::add)
    return __scoped_atomic_fetch_add(address, value, order, scope);
  else if constexpr (Op == Atomic::exchange)
    return __scoped_atomic_exchange_n(address, value, order, scope);
  else if constexpr (Op == Atomic::min && __is_integral(T))
    return __scoped_atomic_fetch_min(address, value, order, scope);
  else if constexpr (Op == Atomic::max && __is_integral(T))
    return __scoped_atomic_fetch_max(address, value, order, scope);
  else if constexpr (Op == Atomic::bit_and)
    return __scoped_atomic_fetch_and(address, value, order, scope);
  else if constexpr (Op == Atomic::bit_or)
    return __scoped_atomic_fetch_or(address, value, order, scope);
  else if constexpr (Op == Atomic::bit_xor)
    return __scoped_atomic_fetch_xor(address, value, order, scope);
  else
    return atomic_update<S>(address, [=](T old) __GPU_LAMBDA { return combine<Op>(old, value); });
}

}  // namespace __gpu
