// Moves items between a block's threads. An output that has no source is left as it is.
#pragma once

#include "../hide_macros.inc"

#include "base.h"

namespace __GPU_CUB {

template <class T, int DimX, int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockShuffle {
  using Block = detail::Block<DimX, DimY, DimZ>;

 public:
  struct TempStorage {
    detail::Slots<T, Block::size> items;
  };

  __GPU_INLINE BlockShuffle() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockShuffle(TempStorage& storage) : storage(storage) {}

  // Fetches the input of the thread that is `distance` further on.
  __GPU_INLINE void Offset(T input, T& output, int distance = 1) {
    fetch(input, output, Block::rank() + distance);
  }
  __GPU_INLINE void Rotate(T input, T& output, unsigned distance = 1) {
    fetch(input, output, (Block::rank() + distance) % Block::size);
  }

  // Moves the whole tile by one place. Every thread gets the item that drops out.
  template <int Items>
  __GPU_INLINE void Up(T (&input)[Items], T (&output)[Items]) {
    const T last = input[Items - 1];
    __GPU_UNROLL
    for (int i = Items - 1; i > 0; --i) output[i] = input[i - 1];
    Offset(last, output[0], -1);
  }
  template <int Items>
  __GPU_INLINE void Up(T (&input)[Items], T (&output)[Items], T& dropped) {
    Up(input, output);
    dropped = storage.items[Block::size - 1];
  }
  template <int Items>
  __GPU_INLINE void Down(T (&input)[Items], T (&output)[Items]) {
    const T first = input[0];
    __GPU_UNROLL
    for (int i = 0; i < Items - 1; ++i) output[i] = input[i + 1];
    Offset(first, output[Items - 1], 1);
  }
  template <int Items>
  __GPU_INLINE void Down(T (&input)[Items], T (&output)[Items], T& dropped) {
    Down(input, output);
    dropped = storage.items[0];
  }

 private:
  __GPU_INLINE void fetch(T input, T& output, unsigned from) {
    storage.items[Block::rank()] = input;
    Block::sync();
    if (from < Block::size) output = storage.items[from];
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
