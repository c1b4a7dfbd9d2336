// hipCUB stripes a tile over the warps that `warpSize` counts, on every device.
#include <hipcub/block/block_load.hpp>

// launch: 1 128 0
// expect: 1*128
__global__ void loads(int* o) {
  int* tile = o + 1024;
  tile[threadIdx.x] = threadIdx.x, tile[threadIdx.x + 128] = threadIdx.x + 128;
  __syncthreads();
  int items[2];
  hipcub::LoadDirectWarpStriped(threadIdx.x, tile, items);
  const int first = 2 * threadIdx.x - threadIdx.x % warpSize;
  o[threadIdx.x] = items[0] == first && items[1] == first + warpSize;
}

template <bool IsTimeSliced>
__device__ bool stripes() {
  const int rank = threadIdx.x, first = 2 * rank - rank % warpSize;
  int items[2] = {2 * rank, 2 * rank + 1};
  hipcub::BlockExchange<int, 128, 2, IsTimeSliced>().BlockedToWarpStriped(items, items);
  return items[0] == first && items[1] == first + warpSize;
}

// launch: 1 128 0
// expect: 2*128
__global__ void exchanges(int* o) { o[threadIdx.x] = stripes<false>() + stripes<true>(); }
