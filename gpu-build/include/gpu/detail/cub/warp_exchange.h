// Rearranges a tile's items among a logical warp's threads. An output may be its input.
#pragma once

#include "../hide_macros.inc"

#include "arrangement.h"

namespace __GPU_CUB {

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

// CUB 3 takes the algorithm in the place of CUB 2's architecture, which is never 1.
template <class T, int Items, int Width = detail::default_width, int ArchitectureOrAlgorithm = 0,
          WarpExchangeAlgorithm Algorithm = WARP_EXCHANGE_SMEM>
class WarpExchange {
  using Lanes = detail::Lanes<Width>;
  using Places = detail::Places;
  static constexpr bool shuffles =
      Algorithm == WARP_EXCHANGE_SHUFFLE || ArchitectureOrAlgorithm == WARP_EXCHANGE_SHUFFLE;
  static_assert(!shuffles || (Items == Width && detail::is_power_of_two(Width)),
                "WARP_EXCHANGE_SHUFFLE needs as many items as threads, and a power of two of them");

 public:
  struct TempStorage {
    detail::select<shuffles, detail::Empty, detail::Tile<T, Lanes::most, Items>> tile;
  };

  __GPU_INLINE explicit WarpExchange(TempStorage& storage) : storage(storage) {}

  template <class Output>
  __GPU_INLINE void BlockedToStriped(const T (&input)[Items], Output (&output)[Items]) {
    exchange(blocked(), input, striped(), output);
  }
  template <class Output>
  __GPU_INLINE void StripedToBlocked(const T (&input)[Items], Output (&output)[Items]) {
    exchange(striped(), input, blocked(), output);
  }

  template <class Output, class Rank>
  __GPU_INLINE void ScatterToStriped(const T (&input)[Items], Output (&output)[Items],
                                     Rank (&ranks)[Items]) {
    static_assert(!shuffles, "WARP_EXCHANGE_SHUFFLE cannot scatter");
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) storage.tile[ranks[i]] = input[i];
    Lanes::sync();
    storage.tile.read(striped(), output);
  }
  template <class Rank>
  __GPU_INLINE void ScatterToStriped(T (&items)[Items], Rank (&ranks)[Items]) {
    ScatterToStriped(items, items, ranks);
  }

 private:
  static __GPU_INLINE Places blocked() { return detail::blocked<Items>(Lanes::rank()); }
  static __GPU_INLINE Places striped() { return detail::striped(Lanes::rank(), Lanes::count()); }

  template <class Output>
  __GPU_INLINE void exchange(Places from, const T (&input)[Items], Places to,
                             Output (&output)[Items]) {
    if constexpr (shuffles) {
      transpose(input, output);
    } else {
      storage.tile.write(from, input);
      Lanes::sync();
      storage.tile.read(to, output);
    }
  }

  // Each round swaps one bit of the lane's number with that bit of the item's.
  template <class Output>
  static __GPU_INLINE void transpose(const T (&input)[Items], Output (&output)[Items]) {
    detail::Slots<T, Items> items;
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) items[i] = input[i];
    __GPU_UNROLL
    for (int bit = 1; bit < Items; bit *= 2) {
      const bool is_upper = Lanes::rank() & bit;
      __GPU_UNROLL
      for (int i = 0; i < Items; ++i) {
        if (i & bit) continue;
        const T low = items[i], high = items[i | bit];
        const T other =
            Lanes::template shuffle<__gpu::Shuffle::butterfly>(is_upper ? low : high, bit);
        items[i] = is_upper ? other : low;
        items[i | bit] = is_upper ? high : other;
      }
    }
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) output[i] = items[i];
  }

  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
