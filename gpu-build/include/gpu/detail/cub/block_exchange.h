// Rearranges a tile's items among a block's threads. An output may be its input.
#pragma once

#include "../hide_macros.inc"

#include "arrangement.h"

namespace __GPU_CUB {

// With `IsTimeSliced`, the storage holds one warp's items, and the warps take turns.
template <class T, int DimX, int Items, bool IsTimeSliced = false, int DimY = 1, int DimZ = 1,
          int Architecture = 0>
class BlockExchange {
  using Block = detail::Block<DimX, DimY, DimZ>;
  using Places = detail::Places;
  using Warp = detail::Lanes<detail::default_width>;
  static constexpr int slice_threads =
      IsTimeSliced ? detail::smaller(Block::size, Warp::most) : Block::size;
  static constexpr int slices = detail::ceil_div(Block::size, slice_threads);
  static constexpr unsigned slice_items = slice_threads * Items;

 public:
  struct TempStorage {
    detail::Tile<T, slice_threads, Items> tile;
  };

  __GPU_INLINE BlockExchange() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockExchange(TempStorage& storage) : storage(storage) {}

#define __GPU_CUB_EXCHANGE(Name, how, from, to)                            \
  template <class Output>                                                  \
  __GPU_INLINE void Name(const T(&input)[Items], Output(&output)[Items]) { \
    how(from(), input, to(), output);                                      \
  }                                                                        \
  __GPU_INLINE void Name(T(&items)[Items]) { Name(items, items); }
  __GPU_CUB_EXCHANGE(BlockedToStriped, exchange, blocked, striped)
  __GPU_CUB_EXCHANGE(StripedToBlocked, exchange, striped, blocked)
  __GPU_CUB_EXCHANGE(BlockedToWarpStriped, exchange_in_warps, blocked, warp_striped)
  __GPU_CUB_EXCHANGE(WarpStripedToBlocked, exchange_in_warps, warp_striped, blocked)
#undef __GPU_CUB_EXCHANGE

  // A rank is an item's new place in the tile. The guarded form drops the items of negative rank.
#define __GPU_CUB_SCATTER(Name, to, is_kept)                                                    \
  template <class Output, class Rank>                                                           \
  __GPU_INLINE void Name(const T(&input)[Items], Output(&output)[Items], Rank(&ranks)[Items]) { \
    scatter(ranks, [&](int i) __GPU_LAMBDA { return is_kept; }, input, to(), output);           \
  }                                                                                             \
  template <class Rank>                                                                         \
  __GPU_INLINE void Name(T(&items)[Items], Rank(&ranks)[Items]) {                               \
    Name(items, items, ranks);                                                                  \
  }
  __GPU_CUB_SCATTER(ScatterToBlocked, blocked, true)
  __GPU_CUB_SCATTER(ScatterToStriped, striped, true)
  __GPU_CUB_SCATTER(ScatterToStripedGuarded, striped, ranks[i] >= 0)
#undef __GPU_CUB_SCATTER

  template <class Output, class Rank, class Flag>
  __GPU_INLINE void ScatterToStripedFlagged(const T (&input)[Items], Output (&output)[Items],
                                            Rank (&ranks)[Items], Flag (&is_valid)[Items]) {
    scatter(ranks, [&](int i) __GPU_LAMBDA { return bool(is_valid[i]); }, input, striped(), output);
  }
  template <class Rank, class Flag>
  __GPU_INLINE void ScatterToStripedFlagged(T (&items)[Items], Rank (&ranks)[Items],
                                            Flag (&is_valid)[Items]) {
    ScatterToStripedFlagged(items, items, ranks, is_valid);
  }

 private:
  static __GPU_INLINE Places blocked() { return detail::blocked<Items>(Block::rank()); }
  static __GPU_INLINE Places striped() { return detail::striped(Block::rank(), Block::size); }
  static __GPU_INLINE Places warp_striped() {
    return detail::warp_striped<Items, Block::size>(Block::rank());
  }

  template <class Output>
  __GPU_INLINE void exchange(Places from, const T (&input)[Items], Places to,
                             Output (&output)[Items]) {
    if constexpr (slices == 1) {
      storage.tile.write(from, input);
      Block::sync();
      storage.tile.read(to, output);
    } else {
      scatter(from, [](int) __GPU_LAMBDA { return true; }, input, to, output);
    }
  }

  template <class Output>
  __GPU_INLINE void exchange_in_warps(Places from, const T (&input)[Items], Places to,
                                      Output (&output)[Items]) {
    const unsigned own_slice = slices == 1 ? 0 : Block::rank() / slice_threads;
    from.first -= own_slice * slice_items;
    to.first -= own_slice * slice_items;
    for (unsigned slice = 0; slice < slices; ++slice) {
      if (slice != 0) Block::sync();
      if (slice != own_slice) continue;
      storage.tile.write(from, input);
      Warp::sync();
      storage.tile.read(to, output);
    }
  }

  template <class Ranks, class IsKept, class Output>
  __GPU_INLINE void scatter(const Ranks& ranks, IsKept is_kept, const T (&input)[Items], Places to,
                            Output (&output)[Items]) {
    if constexpr (slices == 1) {
      __GPU_UNROLL
      for (int i = 0; i < Items; ++i)
        if (is_kept(i)) storage.tile[ranks[i]] = input[i];
      Block::sync();
      storage.tile.read(to, output);
    } else {
      detail::Slots<T, Items> received;
      for (unsigned start = 0; start < Block::size * Items; start += slice_items) {
        if (start != 0) Block::sync();
        __GPU_UNROLL
        for (int i = 0; i < Items; ++i) {
          const unsigned place = unsigned(ranks[i]) - start;
          if (is_kept(i) && place < slice_items) storage.tile[place] = input[i];
        }
        Block::sync();
        __GPU_UNROLL
        for (int i = 0; i < Items; ++i)
          if (to[i] - start < slice_items) received[i] = storage.tile[to[i] - start];
      }
      __GPU_UNROLL
      for (int i = 0; i < Items; ++i) output[i] = received[i];
    }
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
