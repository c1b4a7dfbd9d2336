// Copies of tiles through tensor maps.
#include <cuda.h>

#include <cassert>

__device__ unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Runs `start` in one thread, with the address of a barrier that `bytes` will arrive at.
template <class Start>
__device__ void load(unsigned bytes, Start start) {
  __shared__ unsigned long long arrival;
  const unsigned barrier = in_shared(&arrival);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
    start(barrier);
  }
  __syncthreads();
  for (unsigned is_there = 0; !is_there;)
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_there)
        : "r"(barrier)
        : "memory");
}

// Each block takes a tile of 16 rows and 32 columns, and adds twice its values to the output.
extern "C" __global__ void add_tiles(const __grid_constant__ CUtensorMap from,
                                     const __grid_constant__ CUtensorMap to) {
  __shared__ alignas(1024) float tile[16 * 32];
  const int column = blockIdx.x * 32, row = blockIdx.y * 16;
  load(sizeof tile, [&](unsigned barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3}], [%4];" ::"r"(in_shared(tile)),
        "l"(&from), "r"(column), "r"(row), "r"(barrier)
        : "memory");
  });
  for (unsigned i = threadIdx.x; i < 16 * 32; i += blockDim.x) tile[i] *= 2;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile(
      "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%1, %2}], [%3];" ::
          "l"(&to),
      "r"(column), "r"(row), "r"(in_shared(tile))
      : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

struct Source {
  CUtensorMap map;
  int3 corner;
};

// Shows a tile of 2048 bytes as it lies in shared memory.
__device__ void show(const CUtensorMap& map, int3 corner, unsigned short* out) {
  __shared__ alignas(1024) unsigned short tile[1024];
  load(sizeof tile, [&](unsigned barrier) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(in_shared(tile)),
        "l"(&map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(barrier)
        : "memory");
  });
  for (unsigned i = threadIdx.x; i < 1024; i += blockDim.x) out[i] = tile[i];
}

// The assertion gives it hidden parameters after the map.
extern "C" __global__ void show_tile(int3 corner, const __grid_constant__ CUtensorMap map,
                                     unsigned short* out) {
  assert(corner.x % 8 == 0);
  show(map, corner, out);
}

extern "C" __global__ void show_source(const __grid_constant__ Source source, unsigned short* out) {
  show(source.map, source.corner, out);
}
