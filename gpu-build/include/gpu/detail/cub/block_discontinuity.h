// Flags the items that start or end a run in a tile.
//
// The operator takes two neighbours, and the second one's place if it has a third parameter. A
// tile's first item is a head unless it is given a predecessor, and likewise its last.
#pragma once

#include "../hide_macros.inc"

#include "neighbours.h"

namespace __GPU_CUB {

template <class T, int DimX, int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockDiscontinuity {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using None = detail::NoNeighbour;

 public:
  struct TempStorage {
    detail::Edge<T, Block> firsts, lasts;
  };

  __GPU_INLINE BlockDiscontinuity() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockDiscontinuity(TempStorage& storage) : storage(storage) {}

  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagHeads(Flag (&heads)[Items], T (&input)[Items], Operation operation) {
    flag(heads, None(), nullptr, None(), input, operation);
  }
  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagHeads(Flag (&heads)[Items], T (&input)[Items], Operation operation,
                              T predecessor) {
    flag(heads, predecessor, nullptr, None(), input, operation);
  }

  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagTails(Flag (&tails)[Items], T (&input)[Items], Operation operation) {
    flag(nullptr, None(), tails, None(), input, operation);
  }
  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagTails(Flag (&tails)[Items], T (&input)[Items], Operation operation,
                              T successor) {
    flag(nullptr, None(), tails, successor, input, operation);
  }

  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagHeadsAndTails(Flag (&heads)[Items], Flag (&tails)[Items], T (&input)[Items],
                                      Operation operation) {
    flag(heads, None(), tails, None(), input, operation);
  }
  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagHeadsAndTails(Flag (&heads)[Items], Flag (&tails)[Items], T successor,
                                      T (&input)[Items], Operation operation) {
    flag(heads, None(), tails, successor, input, operation);
  }
  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagHeadsAndTails(Flag (&heads)[Items], T predecessor, Flag (&tails)[Items],
                                      T (&input)[Items], Operation operation) {
    flag(heads, predecessor, tails, None(), input, operation);
  }
  template <int Items, class Flag, class Operation>
  __GPU_INLINE void FlagHeadsAndTails(Flag (&heads)[Items], T predecessor, Flag (&tails)[Items],
                                      T successor, T (&input)[Items], Operation operation) {
    flag(heads, predecessor, tails, successor, input, operation);
  }

 private:
  template <class Operation>
  static __GPU_INLINE auto differ(Operation& operation, T a, T b, int place, int)
      -> decltype(operation(a, b, place)) {
    return operation(a, b, place);
  }
  template <class Operation>
  static __GPU_INLINE auto differ(Operation& operation, T a, T b, int, long) {
    return operation(a, b);
  }

  // `heads` and `tails` are pointers, or `nullptr` for the flags that are not wanted.
  template <class Heads, class Before, class Tails, class After, int Items, class Operation>
  __GPU_INLINE void flag(Heads heads, Before predecessor, Tails tails, After successor,
                         T (&input)[Items], Operation& operation) {
    constexpr bool wants_heads = __is_pointer(Heads), wants_tails = __is_pointer(Tails);
    const int start = Block::rank() * Items;
    const T first = input[0], last = input[Items - 1];
    if constexpr (wants_heads) storage.lasts.publish(last);
    if constexpr (wants_tails) storage.firsts.publish(first);
    Block::sync();

    // The flags may be written over the input.
    T previous = first;
    __GPU_UNROLL
    for (int i = 1; i < Items; ++i) {
      const T item = input[i];
      const bool is_boundary = bool(differ(operation, previous, item, start + i, 0));
      if constexpr (wants_heads) heads[i] = is_boundary;
      if constexpr (wants_tails) tails[i - 1] = is_boundary;
      previous = item;
    }
    if constexpr (wants_heads)
      storage.lasts.with_previous(
          predecessor,
          [&](T item) __GPU_LAMBDA { heads[0] = bool(differ(operation, item, first, start, 0)); },
          [&]() __GPU_LAMBDA { heads[0] = 1; });
    if constexpr (wants_tails)
      storage.firsts.with_next(
          successor,
          [&](T item) __GPU_LAMBDA {
            tails[Items - 1] = bool(differ(operation, last, item, start + Items, 0));
          },
          [&]() __GPU_LAMBDA { tails[Items - 1] = 1; });
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
