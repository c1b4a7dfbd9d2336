// Reductions and scans.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "rows.cuh"

#if CUB_VERSION >= 300000
namespace cub {
using Sum = cuda::std::plus<>;
using Min = cuda::minimum<>;
}  // namespace cub
#endif

template <cub::BlockReduceAlgorithm Algorithm, int X, int Y = 1, int Z = 1>
__device__ void reduce_in_order(const unsigned* in, Rows rows, int valid) {
  using Reduce = cub::BlockReduce<Affine, X, Algorithm, Y, Z>;
  __shared__ typename Reduce::TempStorage storage;
  // The other threads have nothing to give.
  Affine map[1];
  if (rank() < valid) take(in, map);
  rows.put(Reduce(storage).Reduce(map[0], Then(), valid), rank() == 0);
}

KERNEL(reduce_by_warps_25x2x2) {
  reduce_in_order<cub::BLOCK_REDUCE_WARP_REDUCTIONS, 25, 2, 2>(in, {out}, valid);
}
KERNEL(reduce_by_raking_131) { reduce_in_order<cub::BLOCK_REDUCE_RAKING, 131>(in, {out}, valid); }

KERNEL(reduce_numbers_96) {
  using Pair = cub::KeyValuePair<int, float>;
  Rows rows{out};
  unsigned items[3];
  take(in, items);
  rows.put(cub::BlockReduce<unsigned, 96>().Sum(items), rank() == 0);
  using Commutative = cub::BlockReduce<int, 96, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>;
  rows.put(Commutative().Reduce(int(items[0]), cub::Min()), rank() == 0);
  const Pair pair(rank(), items[0] % 8);
  rows.put(cub::BlockReduce<Pair, 96>().Reduce(pair, cub::ArgMax()).key, rank() == 0);
}

// Many kernels declare the largest block, and are launched with fewer threads.
KERNEL(reduce_launched_70) {
  using Reduce = cub::BlockReduce<float, 1024>;
  __shared__ Reduce::TempStorage storage;
  const float sum = Reduce(storage).Reduce(float(in[rank()] % 1000), cub::Sum(), blockDim.x);
  Rows{out}.put(sum, rank() == 0);
}

KERNEL(warp_folds_64) {
  Rows rows{out};
  const unsigned word = in[rank()];
  const int lane = rank() % 32;
  __shared__ cub::WarpReduce<unsigned>::TempStorage whole[2];
  rows.put(cub::WarpReduce<unsigned>(whole[rank() / 32]).Sum(word), lane == 0);
  __syncwarp();
  rows.put(cub::WarpReduce<unsigned>(whole[rank() / 32]).HeadSegmentedSum(word, word % 5 == 0),
           lane == 0 || word % 5 == 0);

  __shared__ cub::WarpReduce<Affine, 8>::TempStorage eighth[8];
  rows.put(
      cub::WarpReduce<Affine, 8>(eighth[rank() / 8]).Reduce(Affine(word), Then(), min(valid, 8)),
      lane % 8 == 0);

  // Only some of the logical warps take part.
  __shared__ cub::WarpScan<unsigned, 16>::TempStorage halves[4];
  unsigned sum = 0, total = 0;
  if (lane >= 16) cub::WarpScan<unsigned, 16>(halves[rank() / 16]).ExclusiveSum(word, sum, total);
  rows.put(sum);
  rows.put(total);

  __shared__ cub::WarpScan<Affine, 7>::TempStorage odd[2];
  Affine inclusive, exclusive;
  if (lane < 7)
    cub::WarpScan<Affine, 7>(odd[rank() / 32])
        .Scan(Affine(word), inclusive, exclusive, Affine(999), Then());
  rows.put(inclusive, lane < 7);
  rows.put(exclusive, lane < 7);
}

struct RunningMap {
  Affine so_far;
  __device__ Affine operator()(Affine tile) {
    const Affine before = so_far;
    so_far = Then()(so_far, tile);
    return before;
  }
};

template <cub::BlockScanAlgorithm Algorithm, int X, int Y = 1>
__device__ void scan_in_order(const unsigned* in, Rows rows) {
  using Scan = cub::BlockScan<Affine, X, Algorithm, Y>;
  __shared__ typename Scan::TempStorage storage;
  Affine map(in[rank()]), total;
  Scan(storage).ExclusiveScan(map, map, Affine(999), Then(), total);
  rows.put(map);
  rows.put(total);

  RunningMap running{Affine(999)};
#pragma unroll 1
  for (int tile = 0; tile < 2; ++tile) {
    Affine maps[2];
    take(in + tile * 2 * X * Y, maps);
    __syncthreads();
    Scan(storage).InclusiveScan(maps, maps, Then(), running);
    rows.put(maps);
  }

  unsigned sums[2];
  take(in, sums);
  cub::BlockScan<unsigned, X, Algorithm, Y>().InclusiveSum(sums, sums);
  rows.put(sums);
}

KERNEL(scan_by_raking_131) { scan_in_order<cub::BLOCK_SCAN_RAKING, 131>(in, {out}); }
KERNEL(scan_by_warps_24x4) { scan_in_order<cub::BLOCK_SCAN_WARP_SCANS, 24, 4>(in, {out}); }
KERNEL(scan_in_one_warp_3) { scan_in_order<cub::BLOCK_SCAN_RAKING_MEMOIZE, 3>(in, {out}); }
