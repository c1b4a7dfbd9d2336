// Writes a tile from a logical warp. Items from the place `valid` on are not written.
#pragma once

#include "../hide_macros.inc"

#include "warp_exchange.h"

namespace __GPU_CUB {

enum WarpStoreAlgorithm {
  WARP_STORE_DIRECT,
  WARP_STORE_STRIPED,
  WARP_STORE_VECTORIZE,
  WARP_STORE_TRANSPOSE,
};

template <class T, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT,
          int Width = detail::default_width, int Architecture = 0>
class WarpStore {
  using Lanes = detail::Lanes<Width>;
  using Exchange = WarpExchange<T, Items, Width>;

 public:
  struct TempStorage {
    detail::select<Algorithm == WARP_STORE_TRANSPOSE, typename Exchange::TempStorage, detail::Empty>
        exchange;
  };

  __GPU_INLINE WarpStore() : WarpStore(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE WarpStore(TempStorage& storage) : storage(storage) { Lanes::check_width(); }

  // `WARP_STORE_TRANSPOSE` transposes in `items`.
  template <class Iterator>
  __GPU_INLINE void Store(Iterator tile, T (&items)[Items]) {
    if constexpr (Algorithm == WARP_STORE_VECTORIZE)
      detail::store_vectors(Lanes::rank(), tile, items);
    else
      detail::store(arrange(items), tile, items, detail::Whole());
  }
  template <class Iterator>
  __GPU_INLINE void Store(Iterator tile, T (&items)[Items], int valid) {
    detail::store(arrange(items), tile, items, valid);
  }

 private:
  __GPU_INLINE detail::Places arrange(T (&items)[Items]) {
    if constexpr (Algorithm == WARP_STORE_TRANSPOSE)
      Exchange(storage.exchange).BlockedToStriped(items, items);
    if constexpr (Algorithm == WARP_STORE_STRIPED || Algorithm == WARP_STORE_TRANSPOSE)
      return detail::striped(Lanes::rank(), Lanes::count());
    else
      return detail::blocked<Items>(Lanes::rank());
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
