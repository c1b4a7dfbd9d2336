// Every form of every collective, in many shapes. benches/nvcc compares these with the real CUB's.
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>

#include "../cub/rows.cuh"

using namespace cub;

__device__ float real(unsigned word) { return int(word) * 0x1p-20f; }
__device__ void put_real(Rows& rows, float value, bool is_defined = true) {
  rows.put(__float_as_uint(value), is_defined);
}

// Declares a collective, which a barrier parts from what went before.
#define WITH(...)                                      \
  using Collective = __VA_ARGS__;                      \
  __shared__ typename Collective::TempStorage storage; \
  const auto fresh = [&] {                             \
    __syncthreads();                                   \
    return Collective(storage);                        \
  }

template <BlockReduceAlgorithm Algorithm, int Threads>
__device__ void reduce(const unsigned* in, Rows& rows, int valid) {
  WITH(BlockReduce<float, Threads, Algorithm>);
  put_real(rows, fresh().Sum(real(in[rank()])), rank() == 0);
  put_real(rows, fresh().Sum(real(in[rank()]), valid), rank() == 0);
  put_real(rows, fresh().Reduce(real(in[rank()]), cuda::maximum<>()), rank() == 0);
}

template <class T>
struct Running {
  T sum;
  __device__ T operator()(T tile) {
    const T before = sum;
    sum += tile;
    return before;
  }
};

template <BlockScanAlgorithm Algorithm, int Threads>
__device__ void scan(const unsigned* in, Rows& rows) {
  WITH(BlockScan<float, Threads, Algorithm>);
  const float x = real(in[rank()]);
  float y, total, two[2] = {x, real(in[rank() + 1])}, out[2];
  Running<float> running{0.1f};
  fresh().InclusiveSum(x, y, total), put_real(rows, y), put_real(rows, total);
  fresh().ExclusiveSum(x, y), put_real(rows, y);
  fresh().ExclusiveSum(x, y, running), put_real(rows, y);
  fresh().InclusiveSum(x, y, running), put_real(rows, y);
  fresh().InclusiveSum(two, out), put_real(rows, out[0]), put_real(rows, out[1]);
  fresh().ExclusiveScan(two, out, 0.3f, cuda::std::plus<>()), put_real(rows, out[1]);
  fresh().ExclusiveScan(x, y, cuda::minimum<>(), total), put_real(rows, y, rank() != 0);
  fresh().InclusiveScan(two, out, 5, cuda::maximum<>()), put_real(rows, out[0]);
}

template <BlockScanAlgorithm Algorithm, int Threads>
__device__ void scan_integers(const unsigned* in, Rows& rows) {
  WITH(BlockScan<unsigned short, Threads, Algorithm>);
  unsigned short x = in[rank()], y, total;
  Running<unsigned short> running{3};
  fresh().ExclusiveSum(x, y, total), rows.put(y), rows.put(total);
  fresh().ExclusiveSum(x, y, running), rows.put(y);
}

#define FOLDS(threads)                                                      \
  KERNEL(folds_##threads) {                                                 \
    Rows rows{out};                                                         \
    reduce<BLOCK_REDUCE_WARP_REDUCTIONS, threads>(in, rows, valid);         \
    reduce<BLOCK_REDUCE_RAKING, threads>(in, rows, valid);                  \
    reduce<BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, threads>(in, rows, valid); \
    scan<BLOCK_SCAN_RAKING, threads>(in, rows);                             \
    scan<BLOCK_SCAN_WARP_SCANS, threads>(in, rows);                         \
    scan_integers<BLOCK_SCAN_RAKING_MEMOIZE, threads>(in, rows);            \
    scan_integers<BLOCK_SCAN_WARP_SCANS, threads>(in, rows);                \
  }
FOLDS(1)
FOLDS(20)
FOLDS(32)
FOLDS(33)
FOLDS(128)
FOLDS(333)

template <int Width>
__device__ void warps(const unsigned* in, Rows& rows, int valid) {
  const int lane = rank() % Width, warp = rank() / Width;
  const float x = real(in[rank()]);
  const bool flag = in[rank()] % 3 == 0, follows_flag = lane == 0 || in[rank() - 1] % 3 == 0;
  __shared__ typename WarpReduce<float, Width>::TempStorage reductions[32];
  __shared__ typename WarpScan<float, Width>::TempStorage scans[32];
  const auto reduce = [&] { return __syncthreads(), WarpReduce<float, Width>(reductions[warp]); };
  const auto scan = [&] { return __syncthreads(), WarpScan<float, Width>(scans[warp]); };
  put_real(rows, reduce().Sum(x), lane == 0);
  put_real(rows, reduce().Sum(x, min(valid, Width)), lane == 0);
  put_real(rows, reduce().Reduce(x, cuda::maximum<>()), lane == 0);
  put_real(rows, reduce().HeadSegmentedSum(x, flag), lane == 0 || flag);
  put_real(rows, reduce().TailSegmentedReduce(x, flag, cuda::minimum<>()), follows_flag);
  float y, total;
  scan().ExclusiveSum(x, y, total), put_real(rows, y), put_real(rows, total);
  scan().InclusiveScan(x, y, 0.1f, cuda::std::plus<>()), put_real(rows, y);
  scan().ExclusiveScan(x, y, cuda::maximum<>()), put_real(rows, y, lane != 0);
  put_real(rows, scan().Broadcast(x, Width / 2));
}

KERNEL(warps_32) {
  Rows rows{out};
  warps<1>(in, rows, valid), warps<4>(in, rows, valid), warps<32>(in, rows, valid);
}
KERNEL(odd_warp_13) {
  Rows rows{out};
  warps<13>(in, rows, valid);
}

template <int Threads, int Items, bool IsTimeSliced>
__device__ void exchange(const unsigned* in, Rows& rows) {
  WITH(BlockExchange<unsigned, Threads, Items, IsTimeSliced>);
  unsigned items[Items];
  int ranks[Items];
  take(in, items);
  for (int i = 0; i < Items; ++i) ranks[i] = (rank() * Items + i) * 7 % (Threads * Items);
  fresh().BlockedToStriped(items, items), rows.put(items);
  fresh().BlockedToWarpStriped(items, items), rows.put(items);
  fresh().StripedToBlocked(items, items), rows.put(items);
  fresh().WarpStripedToBlocked(items, items), rows.put(items);
  fresh().ScatterToBlocked(items, items, ranks), rows.put(items);
}

KERNEL(exchanges_96) {
  Rows rows{out};
  exchange<96, 8, false>(in, rows), exchange<96, 3, true>(in, rows);
}
KERNEL(exchanges_16) {
  Rows rows{out};
  exchange<16, 16, false>(in, rows);
}

struct Differ {
  __device__ bool operator()(unsigned a, unsigned b) { return a % 2 != b % 2; }
};

KERNEL(neighbours_40) {
  Rows rows{out};
  unsigned items[2], results[2], dropped;
  bool heads[2], tails[2];
  take(in, items);
  {
    WITH(BlockDiscontinuity<unsigned, 40>);
    fresh().FlagHeads(heads, items, Differ()), rows.put(heads);
    fresh().FlagHeads(heads, items, Differ(), valid), rows.put(heads);
    fresh().FlagTails(tails, items, Differ(), valid), rows.put(tails);
    fresh().FlagHeadsAndTails(heads, tails, valid, items, Differ()), rows.put(heads),
        rows.put(tails);
  }
  {
    WITH(BlockAdjacentDifference<unsigned, 40>);
    fresh().SubtractLeft(items, results, cuda::std::minus<>()), rows.put(results);
    fresh().SubtractRight(items, results, cuda::std::minus<>(), 5), rows.put(results);
    fresh().SubtractLeftPartialTile(items, results, cuda::std::minus<>(), valid), rows.put(results);
  }
  WITH(BlockShuffle<unsigned, 40>);
  fresh().Offset(items[0], results[0], -3), fresh().Rotate(items[1], results[1], 7);
  rows.put(results);
  fresh().Down(items, results, dropped), rows.put(results), rows.put(dropped);
}

template <class Key, int Threads, int Items, int RadixBits = 4>
__device__ void radix_sort(const unsigned* in, Rows& rows, int valid) {
  WITH(BlockRadixSort<Key, Threads, Items, short, RadixBits>);
  Key keys[Items];
  short places[Items];
  for (int i = 0; i < Items; ++i) {
    places[i] = rank() * Items + i;
    const unsigned long long bits = (unsigned long long)in[places[i]] << 32 | in[places[i]] % 16;
    memcpy(&keys[i], (const char*)&bits + 8 - sizeof(Key), sizeof(Key));
  }
  fresh().SortDescending(keys, places, valid % 5, sizeof(Key) * 8 - valid % 3), rows.put(places);
  fresh().SortBlockedToStriped(keys, places), rows.put(places);
}

KERNEL(radix_sorts_70) {
  Rows rows{out};
  radix_sort<double, 70, 2>(in, rows, valid), radix_sort<signed char, 70, 8, 3>(in, rows, valid);
  radix_sort<__nv_bfloat16, 70, 1, 6>(in, rows, valid);
}
KERNEL(radix_sorts_1) {
  Rows rows{out};
  radix_sort<long long, 1, 5, 1>(in, rows, valid);
}

KERNEL(radix_ranks_32) {
  Rows rows{out};
  unsigned keys[2];
  int ranks[2], starts[1];
  take(in, keys);
  BlockRadixRank<32, 5, true>().RankKeys(keys, ranks, BFEDigitExtractor<unsigned>(3, 5), starts);
  rows.put(ranks), rows.put(starts);
}

KERNEL(utilities_32) {
  Rows rows{out};
  const unsigned word = in[rank()];
  rows.put(ShuffleUp<16>(word, 3, 2, ~0u)), rows.put(ShuffleDown<16>(word, 3, 12, ~0u));
  rows.put(ShuffleIndex<8>(word, 5, ~0u)), rows.put(MatchAny<3>(word));
  rows.put(WarpMask<8>(rank() / 8)), rows.put(Log2<33>::VALUE), rows.put(RowMajorTid(32, 1, 1));
  rows.put(ThreadLoad<LOAD_CG>(in + rank())), rows.put(Traits<float>::TwiddleIn(word));
  ThreadStore<STORE_CS>(rows.out + rank(), word), rows.skip(1);
  const auto pair = ArgIndexInputIterator<const unsigned*>(in)[rank()];
  rows.put(pair.key + pair.value);
  rows.put(CacheModifiedInputIterator<LOAD_LDG, unsigned>(in)[rank()]);
  const int sorted[] = {1, 5, 5, 9, 20};
  rows.put(LowerBound(sorted, 5, rank())), rows.put(UpperBound(sorted, 5, rank()));
}
