// Loads, stores, exchanges, and what looks at an item's neighbours.
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>

#include "rows.cuh"

template <cub::BlockLoadAlgorithm From, cub::BlockStoreAlgorithm To, int Items>
__device__ void copy_tile(const unsigned* in, Rows& rows, int valid) {
  using Load = cub::BlockLoad<unsigned, 32, Items, From, 2>;
  using Store = cub::BlockStore<unsigned, 32, Items, To, 2>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } storage;
  unsigned items[Items];
  Load(storage.load).Load(in, items, valid, 7);
  rows.put(items);
  __syncthreads();
  Store(storage.store).Store(rows.out, items, valid);
  rows.skip(Items);
}

KERNEL(copy_tiles_32x2) {
  Rows rows{out};
  copy_tile<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_WARP_TRANSPOSE, 8>(in, rows, valid);
  copy_tile<cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, cub::BLOCK_STORE_TRANSPOSE, 3>(in, rows,
                                                                                      valid);
  copy_tile<cub::BLOCK_LOAD_STRIPED, cub::BLOCK_STORE_STRIPED, 2>(in, rows, valid);

  unsigned items[4];
  cub::BlockLoad<unsigned, 32, 4, cub::BLOCK_LOAD_VECTORIZE, 2>().Load(in, items);
  // One `valid` misaligns the vectors, on which the real CUB faults.
  cub::BlockStore<unsigned, 32, 4, cub::BLOCK_STORE_VECTORIZE, 2>().Store(rows.out + (valid == 191),
                                                                          items);
}

KERNEL(exchange_tiles_64) {
  Rows rows{out};
  unsigned items[2];
  int ranks[2];
  take(in, items);
  for (int i = 0; i < 2; ++i) ranks[i] = (rank() * 2 + i) * 5 % 128;
  cub::BlockExchange<unsigned, 64, 2, true>().ScatterToStriped(items, items, ranks);
  rows.put(items);

  using Load = cub::WarpLoad<unsigned, 2, cub::WARP_LOAD_TRANSPOSE, 16>;
  __shared__ Load::TempStorage loads[4];
  Load(loads[rank() / 16]).Load(in + rank() / 16 * 32, items, valid, 7);
  rows.put(items);

  using Exchange = cub::WarpExchange<unsigned, 4, 4, cub::WARP_EXCHANGE_SHUFFLE>;
  __shared__ Exchange::TempStorage none;
  unsigned square[4];
  take(in, square);
  Exchange(none).BlockedToStriped(square, square);
  rows.put(square);
}

struct DiffersOrIsTenth {
  __device__ bool operator()(unsigned a, unsigned b, int place) { return a != b || place == 10; }
};

struct Weigh {
  __device__ unsigned operator()(unsigned item, unsigned neighbour) { return item * 3 - neighbour; }
};

KERNEL(neighbours_5x3x3) {
  Rows rows{out};
  unsigned items[3], bits[3], results[3];
  int heads[3], tails[3];
  take(in, items);
  for (int i = 0; i < 3; ++i) bits[i] = items[i] % 2;
  cub::BlockDiscontinuity<unsigned, 5, 3, 3>().FlagHeadsAndTails(heads, 1, tails, bits,
                                                                 DiffersOrIsTenth());
  rows.put(heads);
  rows.put(tails);

  using Difference = cub::BlockAdjacentDifference<unsigned, 5, 3, 3>;
  __shared__ Difference::TempStorage storage;
  Difference(storage).SubtractLeftPartialTile(items, results, Weigh(), valid, 7);
  rows.put(results);
  __syncthreads();
  Difference(storage).SubtractRightPartialTile(items, results, Weigh(), valid);
  rows.put(results);

  cub::BlockShuffle<unsigned, 5, 3, 3>().Up(items, items);
  rows.put(items);
}

KERNEL(histograms_48) {
  unsigned char samples[4];
  take(in, samples);
  for (auto& sample : samples) sample %= 60;
  __shared__ unsigned counts[60];
  cub::BlockHistogram<unsigned char, 48, 4, 60, cub::BLOCK_HISTO_ATOMIC>().Histogram(samples,
                                                                                     counts);
  __syncthreads();
  cub::BlockHistogram<unsigned char, 48, 4, 60>().Composite(samples, counts);
  __syncthreads();
  for (int bin = rank(); bin < 60; bin += 48) out[bin] = counts[bin];
}

// Nothing writes the items beyond `valid`, and no result depends on them.
KERNEL(scan_partial_tile_64) {
  unsigned items[3], results[3];
  cub::BlockLoad<unsigned, 64, 3, cub::BLOCK_LOAD_TRANSPOSE>().Load(in, items, valid);
  cub::BlockScan<unsigned, 64>().ExclusiveSum(items, results);
  cub::StoreDirectBlocked(rank(), out, results, valid);
  cub::BlockScan<unsigned, 64, cub::BLOCK_SCAN_WARP_SCANS>().InclusiveScan(items, results,
                                                                           cuda::maximum<>());
  cub::StoreDirectBlocked(rank(), out + 192, results, valid);
}
