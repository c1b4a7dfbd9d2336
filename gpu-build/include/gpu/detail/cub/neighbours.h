// Gives each thread the items on either side of its own run.
#pragma once

#include "../hide_macros.inc"

#include "base.h"

namespace __GPU_CUB::detail {

// Stands for the neighbour of a tile that has none on that side.
struct NoNeighbour {};

template <class Neighbour>
constexpr bool exists = !__is_same(Neighbour, NoNeighbour);

template <class T, class Block>
struct Edge {
  Slots<T, Block::size> items;

  __GPU_INLINE void publish(const T& item) { items[Block::rank()] = item; }

  // After a barrier, these call `use` with the neighbouring thread's item, or with the tile's
  // neighbour. They call `otherwise` if there is neither.
  template <class Neighbour, class Use, class Otherwise>
  __GPU_INLINE void with_previous(Neighbour of_tile, Use use, Otherwise otherwise) {
    with(Block::rank() != 0, Block::rank() - 1, of_tile, use, otherwise);
  }
  template <class Neighbour, class Use, class Otherwise>
  __GPU_INLINE void with_next(Neighbour of_tile, Use use, Otherwise otherwise) {
    with(Block::rank() != Block::size - 1, Block::rank() + 1, of_tile, use, otherwise);
  }

  template <class Neighbour, class Use, class Otherwise>
  __GPU_INLINE void with(bool is_inside, unsigned rank, Neighbour of_tile, Use use,
                         Otherwise otherwise) {
    if constexpr (exists<Neighbour>) {
      if (is_inside) of_tile = items[rank];
      use(of_tile);
    } else if (is_inside) {
      use(items[rank]);
    } else {
      otherwise();
    }
  }
};

}  // namespace __GPU_CUB::detail

#include "../restore_macros.inc"
