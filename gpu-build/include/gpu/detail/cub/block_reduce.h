// Reductions across a block. The first thread gets the result.
#pragma once

#include "../hide_macros.inc"

#include "raking.h"

namespace __GPU_CUB {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
  BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC,
};

// Each algorithm is its own storage. It reduces the first `valid` values, which are all of them
// if `IsFull`. Threads from `valid` on need not exist.
namespace detail {

template <class T, int Threads>
struct ReduceByWarps {
  static constexpr int warps = ceil_div(Threads, warp_threads);
  using Warp = Lanes<smaller(Threads, warp_threads)>;

  Slots<T, warps> totals;

  template <bool IsFull, class Operation>
  __GPU_INLINE T reduce(unsigned rank, T value, Operation& operation, int valid) {
    const unsigned warp = warps == 1 ? 0 : rank / warp_threads;
    if constexpr (IsFull && Threads % Warp::most == 0) {
      value = Warp::reduce(value, operation);
    } else {
      const int in_warp = valid - int(warp * warp_threads);
      value = Warp::reduce_until(smaller(in_warp, Warp::most), value, operation);
    }
    if (warps > 1 && Warp::rank() == 0) totals[warp] = value;
    __gpu::barrier();
    if (rank == 0) {
      __GPU_UNROLL
      for (int other = 1; other < warps; ++other)
        if (other * warp_threads < valid) value = detail::apply(operation, value, totals[other]);
    }
    return value;
  }
};

template <class T, int Threads>
struct ReduceByRaking {
  using Layout = Rake<T, Threads>;
  using Rakers = Lanes<Layout::rakers>;

  Layout rake;

  template <bool IsFull, class Operation>
  __GPU_INLINE T reduce(unsigned rank, T value, Operation& operation, int valid) {
    if constexpr (Layout::length > 1) {
      rake.slot(rank) = value;
      __gpu::barrier();
    }
    if (rank < Layout::rakers) {
      if (Layout::length > 1 && Layout::has(rank, 0, valid)) value = rake.slot(rank, 0);
      __GPU_UNROLL
      for (int i = 1; i < Layout::length; ++i)
        if (Layout::has(rank, i, valid))
          value = detail::apply(operation, value, rake.slot(rank, i));
      if constexpr (IsFull)
        value = Rakers::reduce(value, operation);
      else
        value = Rakers::reduce_until(ceil_div(valid, Layout::length), value, operation);
    }
    return value;
  }
};

// The rakers keep their own values in registers, which changes the order of the operands.
template <class T, int Threads>
union ReduceCommutatively {
  static constexpr bool has_whole_warps = Threads % warp_threads == 0 && Threads > warp_threads;

  Rake<T, has_whole_warps ? Threads - warp_threads : 1> rake;
  ReduceByRaking<T, Threads> in_order;

  template <bool IsFull, class Operation>
  __GPU_INLINE T reduce(unsigned rank, T value, Operation& operation, int valid) {
    if (!has_whole_warps || valid < Threads)
      return in_order.template reduce<IsFull>(rank, value, operation, valid);
    if (rank >= warp_threads) rake.slot(rank - warp_threads) = value;
    __gpu::barrier();
    if (rank < warp_threads) {
      __GPU_UNROLL
      for (int i = 0; i < rake.length; ++i)
        value = detail::apply(operation, value, rake.slot(rank, i));
      value = Lanes<warp_threads>::reduce(value, operation);
    }
    return value;
  }
};

}  // namespace detail

template <class T, int DimX, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS,
          int DimY = 1, int DimZ = 1, int Architecture = 0>
class BlockReduce {
  using Block = detail::Block<DimX, DimY, DimZ>;

 public:
  struct TempStorage {
    detail::select<Algorithm == BLOCK_REDUCE_RAKING, detail::ReduceByRaking<T, Block::size>,
                   detail::select<Algorithm == BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
                                  detail::ReduceCommutatively<T, Block::size>,
                                  detail::ReduceByWarps<T, Block::size>>>
        algorithm;
  };

  __GPU_INLINE BlockReduce() : storage(detail::private_storage<TempStorage>()) {}
  __GPU_INLINE BlockReduce(TempStorage& storage) : storage(storage) {}

  template <class Operation>
  __GPU_INLINE T Reduce(T input, Operation operation) {
    return storage.algorithm.template reduce<true>(Block::rank(), input, operation, Block::size);
  }
  template <int Items, class Operation>
  __GPU_INLINE T Reduce(const T (&inputs)[Items], Operation operation) {
    return Reduce(detail::reduce_items(inputs, operation), operation);
  }
  template <class Operation>
  __GPU_INLINE T Reduce(T input, Operation operation, int valid_threads) {
    if (valid_threads >= Block::size) return Reduce(input, operation);
    return storage.algorithm.template reduce<false>(Block::rank(), input, operation, valid_threads);
  }

  __GPU_INLINE T Sum(T input) { return Reduce(input, ::__GPU_CUB::Sum()); }
  template <int Items>
  __GPU_INLINE T Sum(const T (&inputs)[Items]) {
    return Reduce(inputs, ::__GPU_CUB::Sum());
  }
  __GPU_INLINE T Sum(T input, int valid_threads) {
    return Reduce(input, ::__GPU_CUB::Sum(), valid_threads);
  }

 private:
  TempStorage& storage;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
