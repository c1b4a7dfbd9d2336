// Combines each item of a tile with its left or right neighbour, as `operation(item, neighbour)`.
//
// An item that has no neighbour, or lies at the place `valid` or beyond, is copied. An output may
// be its input.
#pragma once

#include "../hide_macros.inc"

#include "neighbours.h"

namespace __GPU_CUB {

template <class T, int DimX, int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockAdjacentDifference {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using None = detail::NoNeighbour;

 public:
  struct TempStorage {
    // Two, so that a call for each side needs no barrier between them.
    detail::Edge<T, Block> firsts, lasts;
  };

  __GPU_INLINE BlockAdjacentDifference() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockAdjacentDifference(TempStorage& storage) : storage(storage) {}

  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractLeft(T (&input)[Items], Output (&output)[Items], Operation operation) {
    left<true>(input, output, operation, 0, None());
  }
  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractLeft(T (&input)[Items], Output (&output)[Items], Operation operation,
                                 T predecessor) {
    left<true>(input, output, operation, 0, predecessor);
  }
  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractLeftPartialTile(T (&input)[Items], Output (&output)[Items],
                                            Operation operation, int valid) {
    left<false>(input, output, operation, valid, None());
  }
  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractLeftPartialTile(T (&input)[Items], Output (&output)[Items],
                                            Operation operation, int valid, T predecessor) {
    left<false>(input, output, operation, valid, predecessor);
  }

  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractRight(T (&input)[Items], Output (&output)[Items], Operation operation) {
    right<true>(input, output, operation, 0, None());
  }
  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractRight(T (&input)[Items], Output (&output)[Items], Operation operation,
                                  T successor) {
    right<true>(input, output, operation, 0, successor);
  }
  template <int Items, class Output, class Operation>
  __GPU_INLINE void SubtractRightPartialTile(T (&input)[Items], Output (&output)[Items],
                                             Operation operation, int valid) {
    right<false>(input, output, operation, valid, None());
  }

 private:
  template <class Output, class Operation>
  static __GPU_INLINE void subtract(bool is_valid, Output& output, Operation& operation, T item,
                                    T neighbour) {
    if (is_valid)
      output = operation(item, neighbour);
    else
      output = item;
  }

  template <bool IsFull, int Items, class Output, class Operation, class Neighbour>
  __GPU_INLINE void left(T (&input)[Items], Output (&output)[Items], Operation& operation,
                         int valid, Neighbour predecessor) {
    const int own_valid = IsFull ? Items : valid - int(Block::rank() * Items);
    storage.lasts.publish(input[Items - 1]);
    Block::sync();
    __GPU_UNROLL
    for (int i = Items - 1; i > 0; --i)
      subtract(i < own_valid, output[i], operation, input[i], input[i - 1]);
    storage.lasts.with_previous(
        predecessor,
        [&](T item) __GPU_LAMBDA { subtract(0 < own_valid, output[0], operation, input[0], item); },
        [&]() __GPU_LAMBDA { output[0] = input[0]; });
  }

  template <bool IsFull, int Items, class Output, class Operation, class Neighbour>
  __GPU_INLINE void right(T (&input)[Items], Output (&output)[Items], Operation& operation,
                          int valid, Neighbour successor) {
    constexpr int last = Items - 1;
    const int own_valid = IsFull ? Items + 1 : valid - int(Block::rank() * Items);
    storage.firsts.publish(input[0]);
    Block::sync();
    __GPU_UNROLL
    for (int i = 0; i < last; ++i)
      subtract(i + 1 < own_valid, output[i], operation, input[i], input[i + 1]);
    storage.firsts.with_next(
        successor,
        [&](T item) __GPU_LAMBDA {
          subtract(Items < own_valid, output[last], operation, input[last], item);
        },
        [&]() __GPU_LAMBDA { output[last] = input[last]; });
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
