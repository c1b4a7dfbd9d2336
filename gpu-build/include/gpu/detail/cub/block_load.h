// Reads a tile into a block's threads. Items from the place `valid` on get `fallback`, or nothing.
#pragma once

#include "../hide_macros.inc"

#include "block_exchange.h"

namespace __GPU_CUB {

#define __GPU_CUB_LOAD(Name, places, ...)                                        \
  template <__VA_ARGS__ class T, int Items, class Iterator>                      \
  __GPU_INLINE void Name(int rank, Iterator tile, T(&items)[Items]) {            \
    detail::load(places, tile, items, detail::Whole());                          \
  }                                                                              \
  template <__VA_ARGS__ class T, int Items, class Iterator>                      \
  __GPU_INLINE void Name(int rank, Iterator tile, T(&items)[Items], int valid) { \
    detail::load(places, tile, items, valid);                                    \
  }                                                                              \
  template <__VA_ARGS__ class T, class Fallback, int Items, class Iterator>      \
  __GPU_INLINE void Name(int rank, Iterator tile, T(&items)[Items], int valid,   \
                         Fallback fallback) {                                    \
    detail::fill(items, fallback);                                               \
    detail::load(places, tile, items, valid);                                    \
  }
__GPU_CUB_LOAD(LoadDirectBlocked, detail::blocked<Items>(rank))
__GPU_CUB_LOAD(LoadDirectStriped, detail::striped(rank, Threads), int Threads, )
__GPU_CUB_LOAD(LoadDirectWarpStriped, detail::warp_striped<Items>(rank))
#undef __GPU_CUB_LOAD

template <class T, int Items>
__GPU_INLINE void LoadDirectBlockedVectorized(int rank, const T* tile, T (&items)[Items]) {
  detail::load_vectors(rank, tile, items);
}

// All but `BLOCK_LOAD_STRIPED` leave each thread with a run of items.
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED,
};

template <class T, int DimX, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT,
          int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockLoad {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using Exchange =
      BlockExchange<T, DimX, Items, Algorithm == BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, DimY, DimZ>;

 public:
  struct TempStorage {
    detail::select<Algorithm >= BLOCK_LOAD_TRANSPOSE, typename Exchange::TempStorage, detail::Empty>
        exchange;
  };

  __GPU_INLINE BlockLoad() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockLoad(TempStorage& storage) : storage(storage) {}

  template <class Iterator>
  __GPU_INLINE void Load(Iterator tile, T (&items)[Items]) {
    if constexpr (Algorithm == BLOCK_LOAD_VECTORIZE)
      detail::load_vectors(Block::rank(), tile, items);
    else
      load(tile, items, detail::Whole());
  }
  template <class Iterator>
  __GPU_INLINE void Load(Iterator tile, T (&items)[Items], int valid) {
    load(tile, items, valid);
  }
  template <class Iterator, class Fallback>
  __GPU_INLINE void Load(Iterator tile, T (&items)[Items], int valid, Fallback fallback) {
    detail::fill(items, fallback);
    load(tile, items, valid);
  }

 private:
  template <class Iterator, class Valid>
  __GPU_INLINE void load(Iterator tile, T (&items)[Items], Valid valid) {
    const unsigned rank = Block::rank();
    if constexpr (Algorithm >= BLOCK_LOAD_WARP_TRANSPOSE) {
      detail::load(detail::warp_striped<Items, Block::size>(rank), tile, items, valid);
      Exchange(storage.exchange).WarpStripedToBlocked(items);
    } else if constexpr (Algorithm == BLOCK_LOAD_STRIPED || Algorithm == BLOCK_LOAD_TRANSPOSE) {
      detail::load(detail::striped(rank, Block::size), tile, items, valid);
      if constexpr (Algorithm == BLOCK_LOAD_TRANSPOSE)
        Exchange(storage.exchange).StripedToBlocked(items);
    } else {
      detail::load(detail::blocked<Items>(rank), tile, items, valid);
    }
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
