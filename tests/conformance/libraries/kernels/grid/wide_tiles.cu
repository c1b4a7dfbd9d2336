// Tiles of several warps.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

// Each result has a row of `out`, with an element for each thread.
template <class Tile>
__device__ void collectives(const Tile& tile, const int* in, int* out) {
  const unsigned thread = cg::this_thread_block().thread_rank();
  const unsigned threads = cg::this_thread_block().size();
  const int value = in[thread];
  int* row = out + thread;
  const auto put = [&](int result) { *row = result, row += threads; };
  put(tile.meta_group_size() * 100000 + tile.meta_group_rank() * 1024 + tile.thread_rank());
  put(cg::reduce(tile, value, cg::plus<int>()));
  put(cg::inclusive_scan(tile, value, cg::greater<int>()));
  put(cg::exclusive_scan(tile, value));
  put(tile.shfl(static_cast<long long>(value) << 32, 37) >> 32);
  put(tile.any(thread == 70) + 2 * tile.all(thread != 200));
}

__global__ void of_64(const int* in, int* out) {
  __shared__ cg::block_tile_memory<512> scratch;
  collectives(cg::tiled_partition<64>(cg::this_thread_block(scratch)), in, out);
}

__global__ void of_256(const int* in, int* out) {
  const cg::thread_block_tile<256> tile = cg::tiled_partition<256>(cg::this_thread_block());
  collectives(tile, in, out);
}

// Each tile of 128 shifts its values as often as its rank says, so that no block barrier could
// stand in for its own. Then its halves, and their warps, add them up.
__global__ void apart(int* values, int* sums) {
  __shared__ int staged[512];
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  int* own = staged + tile.meta_group_rank() * tile.size();
  int value = values[threadIdx.x];
  for (unsigned shift = 0; shift < tile.meta_group_rank(); ++shift) {
    own[tile.thread_rank()] = value;
    tile.sync();
    value = own[(tile.thread_rank() + 33) % tile.size()];
    cg::sync(tile);
  }
  values[threadIdx.x] = value;
  const auto half = cg::tiled_partition<64>(tile);
  const int of_half = cg::reduce(half, value, cg::plus<int>());
  sums[threadIdx.x] = of_half - cg::reduce(cg::tiled_partition<32>(half), value, cg::plus<int>());
}

// Neither associative nor commutative, so that the result shows the order, as a sum of floats
// would.
struct Mix {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a * 3 + b * 5 + (a ^ b); }
};

__global__ void in_order(const unsigned* in, unsigned* reduced, unsigned* scanned) {
  const auto tile = cg::tiled_partition<256>(cg::this_thread_block());
  const unsigned value = in[threadIdx.x];
  reduced[threadIdx.x] = cg::reduce(tile, value, Mix());
  scanned[threadIdx.x] = cg::inclusive_scan(tile, value, Mix());
}

__global__ void read_the_other_tile(int* out) {
  __shared__ int staged[128];
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  staged[threadIdx.x] = threadIdx.x;
  tile.sync();
  if (tile.meta_group_rank() == 1) out[tile.thread_rank()] = staged[tile.thread_rank()];
}
