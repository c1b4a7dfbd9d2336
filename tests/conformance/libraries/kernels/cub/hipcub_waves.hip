// What depends on the width of a wave.
#include <hipcub/hipcub.hpp>

#include "rows.cuh"

// As files that serve both vendors do.
namespace cub = hipcub;

KERNEL(waves_160) {
  Rows rows{out};
  const unsigned word = in[rank()];
  rows.put(int(warpSize));

  __shared__ cub::WarpScan<Affine>::TempStorage storage[5];
  Affine map(word);
  if (rank() < 128)
    cub::WarpScan<Affine>(storage[rank() / warpSize]).InclusiveScan(map, map, Then());
  rows.put(map, rank() < 128);

  rows.put(cub::BlockReduce<Affine, 160>().Reduce(Affine(word), Then()), rank() == 0);

  // The last wave of 64 is half empty.
  unsigned items[2];
  cub::BlockLoad<unsigned, 160, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(in, items);
  cub::BlockScan<unsigned, 160>().ExclusiveSum(items, items);
  rows.put(items);
}
