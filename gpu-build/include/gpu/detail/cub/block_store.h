// Writes a tile from a block's threads. Items from the place `valid` on are not written.
#pragma once

#include "../hide_macros.inc"

#include "block_exchange.h"

namespace __GPU_CUB {

#define __GPU_CUB_STORE(Name, places, ...)                                       \
  template <__VA_ARGS__ class T, int Items, class Iterator>                      \
  __GPU_INLINE void Name(int rank, Iterator tile, T(&items)[Items]) {            \
    detail::store(places, tile, items, detail::Whole());                         \
  }                                                                              \
  template <__VA_ARGS__ class T, int Items, class Iterator>                      \
  __GPU_INLINE void Name(int rank, Iterator tile, T(&items)[Items], int valid) { \
    detail::store(places, tile, items, valid);                                   \
  }
__GPU_CUB_STORE(StoreDirectBlocked, detail::blocked<Items>(rank))
__GPU_CUB_STORE(StoreDirectStriped, detail::striped(rank, Threads), int Threads, )
__GPU_CUB_STORE(StoreDirectWarpStriped, detail::warp_striped<Items>(rank))
#undef __GPU_CUB_STORE

template <class T, int Items>
__GPU_INLINE void StoreDirectBlockedVectorized(int rank, T* tile, const T (&items)[Items]) {
  detail::store_vectors(rank, tile, items);
}

// All but `BLOCK_STORE_STRIPED` take a run of items from each thread.
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED,
};

template <class T, int DimX, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT,
          int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockStore {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using Exchange =
      BlockExchange<T, DimX, Items, Algorithm == BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED, DimY, DimZ>;

 public:
  struct TempStorage {
    detail::select<Algorithm >= BLOCK_STORE_TRANSPOSE, typename Exchange::TempStorage,
                   detail::Empty>
        exchange;
  };

  __GPU_INLINE BlockStore() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockStore(TempStorage& storage) : storage(storage) {}

  // The algorithms that transpose do so in `items`.
  template <class Iterator>
  __GPU_INLINE void Store(Iterator tile, T (&items)[Items]) {
    if constexpr (Algorithm == BLOCK_STORE_VECTORIZE)
      detail::store_vectors(Block::rank(), tile, items);
    else
      detail::store(arrange(items), tile, items, detail::Whole());
  }
  template <class Iterator>
  __GPU_INLINE void Store(Iterator tile, T (&items)[Items], int valid) {
    const detail::Places places = arrange(items);
    // Kernels count on CUB's barrier here, and reuse the storage after a transposition at once.
    if constexpr (Algorithm >= BLOCK_STORE_TRANSPOSE) Block::sync();
    detail::store(places, tile, items, valid);
  }

 private:
  __GPU_INLINE detail::Places arrange(T (&items)[Items]) {
    const unsigned rank = Block::rank();
    if constexpr (Algorithm >= BLOCK_STORE_WARP_TRANSPOSE) {
      Exchange(storage.exchange).BlockedToWarpStriped(items);
      return detail::warp_striped<Items, Block::size>(rank);
    } else if constexpr (Algorithm == BLOCK_STORE_STRIPED || Algorithm == BLOCK_STORE_TRANSPOSE) {
      if constexpr (Algorithm == BLOCK_STORE_TRANSPOSE)
        Exchange(storage.exchange).BlockedToStriped(items);
      return detail::striped(rank, Block::size);
    } else {
      return detail::blocked<Items>(rank);
    }
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
