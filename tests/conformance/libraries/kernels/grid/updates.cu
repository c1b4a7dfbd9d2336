// Reductions and scans that end in an atomic object.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>

namespace cg = cooperative_groups;
using Counter = cuda::atomic_ref<int, cuda::thread_scope_device>;

// Each thread reserves `sizes[i]` places from `totals[0]` with its wide tile, and from `totals[1]`
// with its warp.
__global__ void take_places(const int* sizes, int* totals, int* starts, int* ends) {
  const auto wide = cg::tiled_partition<64>(cg::this_thread_block());
  const auto warp = cg::tiled_partition<32>(wide);
  const int i = cg::this_grid().thread_rank(), size = sizes[i];
  starts[i] = cg::exclusive_scan_update(wide, Counter(totals[0]), size);
  ends[i] = cg::inclusive_scan_update(warp, Counter(totals[1]), size, cg::plus<int>());
  cg::reduce_update_async(wide, Counter(totals[2]), size * i, cg::greater<int>());
  cg::reduce_update_async(warp, Counter(totals[3]), size * i, cg::bit_xor<int>());
  if (i < 64) cg::reduce_store_async(wide, totals + 4, size, cg::plus<int>());
  if (i < 32) cg::reduce_store_async(warp, Counter(totals[5]), size, cg::plus<int>());
}
