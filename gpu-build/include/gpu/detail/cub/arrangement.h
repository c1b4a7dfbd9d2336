// Which of a tile's items each thread holds, and moving them to and from memory and between
// threads.
#pragma once

#include "../hide_macros.inc"

#include "lanes.h"

namespace __GPU_CUB::detail {

// A thread's items are evenly spaced in the tile.
struct Places {
  unsigned first, stride;
  __GPU_INLINE int operator[](int item) const { return int(first) + item * int(stride); }
};

template <int Items>
__GPU_INLINE Places blocked(unsigned rank) {
  return {rank * Items, 1};
}

__GPU_INLINE Places striped(unsigned rank, unsigned threads) { return {rank, threads}; }

// Each warp has a part of the tile, over which it is striped. The last warp may be narrow.
// A kernel can see this arrangement, so these are the warps that `warpSize` counts.
template <int Items, int Threads = 0>
__GPU_INLINE Places warp_striped(unsigned rank) {
  const unsigned width = Lanes<default_width>::count();
  const unsigned rest = Threads & (width - 1), lane = rank & (width - 1);
  return {(rank - lane) * Items + lane, rest != 0 && rank >= Threads - rest ? rest : width};
}

// Stands for the number of valid items in a tile that has no others.
struct Whole {};
__GPU_INLINE bool is_valid(int, Whole) { return true; }
__GPU_INLINE bool is_valid(int place, int valid) { return place < valid; }

template <class Iterator, class T, int Items, class Valid>
__GPU_INLINE void load(Places places, Iterator tile, T (&items)[Items], Valid valid) {
  __GPU_UNROLL
  for (int i = 0; i < Items; ++i)
    if (detail::is_valid(places[i], valid)) items[i] = tile[places[i]];
}

template <class Iterator, class T, int Items, class Valid>
__GPU_INLINE void store(Places places, Iterator tile, T (&items)[Items], Valid valid) {
  __GPU_UNROLL
  for (int i = 0; i < Items; ++i)
    if (detail::is_valid(places[i], valid)) tile[places[i]] = items[i];
}

template <class T, int Items, class Value>
__GPU_INLINE void fill(T (&items)[Items], const Value& value) {
  __GPU_UNROLL
  for (int i = 0; i < Items; ++i) items[i] = value;
}

// The widest word that divides a thread's items.
template <class T, int Items>
struct Vectors {
  static constexpr int bytes = smaller<int>(16, sizeof(T[Items]) & -sizeof(T[Items]));
  static constexpr int count = sizeof(T[Items]) / bytes;
  struct alignas(bytes) Aligned {};
  using Word = typename __gpu::Unit<Aligned>::type;

  template <class Iterator>
  static constexpr bool suit = __is_trivially_copyable(T) && bytes > alignof(T) &&
                               (__is_same(Iterator, T*) || __is_same(Iterator, const T*));

  static __GPU_INLINE bool is_aligned(const T* tile) { return __gpu::usize(tile) % bytes == 0; }
};

template <class Iterator, class T, int Items>
__GPU_INLINE void load_vectors(unsigned rank, Iterator tile, T (&items)[Items]) {
  using Layout = Vectors<T, Items>;
  if constexpr (Layout::template suit<Iterator>) {
    if (Layout::is_aligned(tile)) {
      const auto* from =
          reinterpret_cast<const typename Layout::Word*>(tile) + rank * Layout::count;
      typename Layout::Word words[Layout::count];
      __GPU_UNROLL
      for (int i = 0; i < Layout::count; ++i) words[i] = from[i];
      __builtin_memcpy(items, words, sizeof(items));
      return;
    }
  }
  detail::load(blocked<Items>(rank), tile, items, Whole());
}

template <class Iterator, class T, int Items>
__GPU_INLINE void store_vectors(unsigned rank, Iterator tile, const T (&items)[Items]) {
  using Layout = Vectors<T, Items>;
  if constexpr (Layout::template suit<Iterator>) {
    if (Layout::is_aligned(tile)) {
      auto* to = reinterpret_cast<typename Layout::Word*>(tile) + rank * Layout::count;
      typename Layout::Word words[Layout::count];
      __builtin_memcpy(words, items, sizeof(items));
      __GPU_UNROLL
      for (int i = 0; i < Layout::count; ++i) to[i] = words[i];
      return;
    }
  }
  detail::store(blocked<Items>(rank), tile, items, Whole());
}

// Shared memory for the items of some threads.
template <class T, int Threads, int Items>
struct Tile {
  static constexpr int size = Threads * Items;
  // Threads that each read a long run would meet in a few banks, so every 32 items have a gap.
  static constexpr bool is_padded = Items > 4 && is_power_of_two(Items);

  alignas(16) alignas(T) Slots<T, size + (is_padded ? size / 32 : 0)> slots;

  __GPU_INLINE T& operator[](unsigned place) {
    return slots[is_padded ? place + place / 32 : place];
  }

  // The same slot. Where all threads pass the gaps at the same items, this lets the compiler see
  // that a thread's slots differ by constants.
  __GPU_INLINE T& at(Places places, int item) {
    const unsigned offset = item * places.stride;
    const bool is_run = places.stride == 1 && places.first % Items == 0;
    if (!is_padded || !(is_run || places.stride % 32 == 0)) return (*this)[places[item]];
    return slots[places.first + places.first / 32 + offset + offset / 32];
  }

  template <class Item>
  __GPU_INLINE void write(Places places, Item (&items)[Items]) {
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) at(places, i) = items[i];
  }
  template <class Item>
  __GPU_INLINE void read(Places places, Item (&items)[Items]) {
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) items[i] = at(places, i);
  }
};

}  // namespace __GPU_CUB::detail

#include "../restore_macros.inc"
