// Reads a tile into a logical warp. Items from the place `valid` on get `fallback`, or nothing.
#pragma once

#include "../hide_macros.inc"

#include "warp_exchange.h"

namespace __GPU_CUB {

enum WarpLoadAlgorithm {
  WARP_LOAD_DIRECT,
  WARP_LOAD_STRIPED,
  WARP_LOAD_VECTORIZE,
  WARP_LOAD_TRANSPOSE,
};

template <class T, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT,
          int Width = detail::default_width, int Architecture = 0>
class WarpLoad {
  using Lanes = detail::Lanes<Width>;
  using Exchange = WarpExchange<T, Items, Width>;

 public:
  struct TempStorage {
    detail::select<Algorithm == WARP_LOAD_TRANSPOSE, typename Exchange::TempStorage, detail::Empty>
        exchange;
  };

  __GPU_INLINE WarpLoad() : WarpLoad(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE WarpLoad(TempStorage& storage) : storage(storage) { Lanes::check_width(); }

  template <class Iterator>
  __GPU_INLINE void Load(Iterator tile, T (&items)[Items]) {
    if constexpr (Algorithm == WARP_LOAD_VECTORIZE)
      detail::load_vectors(Lanes::rank(), tile, items);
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
    if constexpr (Algorithm == WARP_LOAD_STRIPED || Algorithm == WARP_LOAD_TRANSPOSE)
      detail::load(detail::striped(Lanes::rank(), Lanes::count()), tile, items, valid);
    else
      detail::load(detail::blocked<Items>(Lanes::rank()), tile, items, valid);
    if constexpr (Algorithm == WARP_LOAD_TRANSPOSE)
      Exchange(storage.exchange).StripedToBlocked(items, items);
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
