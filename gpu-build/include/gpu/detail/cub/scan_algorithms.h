// The algorithms of `BlockScan`. Each is its own storage.
//
// `scan` combines the seed and the values of the lower threads, and if `IsInclusive` this thread's.
// It sets `*total` to the combination of all the values, unless `total` is `nullptr`.
#pragma once

#include "../hide_macros.inc"

#include "raking.h"

namespace __GPU_CUB::detail {

// The seeds. With none, the first thread's exclusive result means nothing.
struct Unseeded {};

template <class T>
struct Initial {
  T value;
};

// The first warp calls it with the total, and the first thread's result is the seed.
template <class Function>
struct Callback {
  Function& function;
};

template <class Seed>
constexpr bool is_callback = false;
template <class Function>
constexpr bool is_callback<Callback<Function>> = true;

template <class Total>
constexpr bool is_wanted = __is_pointer(Total);

// For a logical warp that is the first of its block.
template <int Width, bool IsInclusive, class T, class Operation, class Seed, class Total>
__GPU_INLINE T scan_first_warp(T value, Operation& operation, Seed seed, Total total) {
  using Warp = Lanes<Width>;
  const T inclusive = Warp::inclusive_scan(value, operation);
  if constexpr (is_callback<Seed>) {
    T all = Warp::broadcast(inclusive, Width - 1);
    const T prefix = Warp::broadcast(T(seed.function(all)), 0);
    if constexpr (IsInclusive) return detail::apply(operation, prefix, inclusive);
    const T lower = Warp::template to_exclusive<Operation>(inclusive, value);
    if (!is_integer_sum<Operation, T> && Warp::rank() == 0) return prefix;
    return detail::apply(operation, prefix, lower);
  } else {
    if constexpr (is_wanted<Total>) *total = Warp::broadcast(inclusive, Width - 1);
    if constexpr (__is_same(Seed, Unseeded)) {
      return IsInclusive ? inclusive : Warp::template to_exclusive<Operation>(inclusive, value);
    } else {
      const T seeded = detail::apply(operation, seed.value, inclusive);
      return IsInclusive ? seeded
                         : Warp::template to_exclusive<Operation>(seeded, value, seed.value);
    }
  }
}

template <class T, int Threads, bool Memoizes>
struct ScanByRaking {
  using Layout = Rake<T, Threads>;

  Layout rake;
  Uninitialized<T> shared_total;

  template <bool IsInclusive, class Operation, class Seed, class Total>
  __GPU_INLINE T scan(unsigned rank, T value, Operation& operation, Seed seed, Total total) {
    if constexpr (Layout::length == 1) {
      return detail::scan_first_warp<Threads, IsInclusive>(value, operation, seed, total);
    } else {
      rake.slot(rank) = value;
      __gpu::barrier();
      if (rank < Layout::rakers) scan_segments<IsInclusive, Total>(rank, operation, seed);
      __gpu::barrier();
      if constexpr (is_wanted<Total>) *total = shared_total.Alias();
      return rake.slot(rank);
    }
  }

  template <bool IsInclusive, class Total, class Operation, class Seed>
  __GPU_INLINE void scan_segments(unsigned raker, Operation& operation, Seed seed) {
    Slots<T, Layout::length> kept;
    kept[0] = rake.slot(raker, 0);
    T partial = kept[0];
    __GPU_UNROLL
    for (int i = 1; i < Layout::length; ++i) {
      if (!Layout::has(raker, i)) continue;
      kept[i] = rake.slot(raker, i);
      partial = detail::apply(operation, partial, kept[i]);
    }

    T all = partial;
    Total total = nullptr;
    if constexpr (is_wanted<Total>) total = __builtin_addressof(all);
    T running = detail::scan_first_warp<Layout::rakers, false>(partial, operation, seed, total);
    if (is_wanted<Total> && raker == 0) shared_total.Alias() = all;

    __GPU_UNROLL
    for (int i = 0; i < Layout::length; ++i) {
      if (!Layout::has(raker, i)) continue;
      T& slot = rake.slot(raker, i);
      T next = Memoizes ? kept[i] : slot;
      const bool starts = __is_same(Seed, Unseeded) && i == 0 && raker == 0;
      if (!starts) next = detail::apply(operation, running, next);
      slot = IsInclusive ? next : running;
      running = next;
    }
  }
};

// For a block of whole warps.
template <class T, int Threads>
struct ScanByWarps {
  static constexpr int warps = Threads / warp_threads;
  using Warp = Lanes<warp_threads>;

  // Every thread reads all of these, so it should take few loads.
  alignas(16) alignas(T) Slots<T, warps> totals;
  Uninitialized<T> shared_seed;

  template <bool IsInclusive, class Operation, class Seed, class Total>
  __GPU_INLINE T scan(unsigned rank, T value, Operation& operation, Seed seed, Total total) {
    constexpr bool is_exact = is_integer_sum<Operation, T>;
    const unsigned warp = warps == 1 ? 0 : rank / warp_threads;
    const T inclusive = Warp::inclusive_scan(value, operation);
    T result = IsInclusive ? inclusive : Warp::template to_exclusive<Operation>(inclusive, value);
    // Whether `result` stands for no values at all.
    bool is_empty = !IsInclusive && !is_exact && Warp::rank() == 0;
    const auto prepend = [&](T prefix) __GPU_LAMBDA {
      result = is_empty ? prefix : detail::apply(operation, prefix, result);
      is_empty = false;
    };

    if (Warp::rank() == warp_threads - 1) totals[warp] = inclusive;
    __gpu::barrier();
    T all = totals[0];
    T before = all;
    if constexpr (is_exact) before = 0;
    __GPU_UNROLL
    for (int other = 1; other < warps; ++other) {
      if (warp == other) before = all;
      all = detail::apply(operation, all, totals[other]);
    }
    if constexpr (is_wanted<Total>) *total = all;

    if constexpr (__is_same(Seed, Initial<T>))
      prepend(is_exact || warp != 0 ? detail::apply(operation, seed.value, before) : seed.value);
    else if (is_exact || warp != 0)
      prepend(before);

    if constexpr (is_callback<Seed>) {
      if (warp == 0) {
        const T prefix = seed.function(all);
        if (rank == 0) shared_seed.Alias() = prefix;
      }
      __gpu::barrier();
      prepend(shared_seed.Alias());
    }
    return result;
  }
};

}  // namespace __GPU_CUB::detail

#include "../restore_macros.inc"
