// Sorts. Each key carries its first place, which shows whether the sort is stable.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cuda/std/tuple>

#include "rows.cuh"

template <int Items>
__device__ void number(int (&places)[Items]) {
  for (int i = 0; i < Items; ++i) places[i] = rank() * Items + i;
}

KERNEL(sort_floats_16x4) {
  Rows rows{out};
  float keys[4];
  int places[4];
  number(places);
  for (int i = 0; i < 4; ++i) keys[i] = __uint_as_float(in[places[i]]);
  using Sort = cub::BlockRadixSort<float, 16, 4, int, 4, true, cub::BLOCK_SCAN_WARP_SCANS,
                                   cudaSharedMemBankSizeFourByte, 4>;
  Sort().SortDescending(keys, places);
  rows.put(places);
  for (int i = 0; i < 4; ++i) places[i] = __float_as_int(keys[i]);
  rows.put(places);
}

KERNEL(sort_halves_37) {
  __half keys[3];
  int places[3];
  number(places);
  for (int i = 0; i < 3; ++i) keys[i] = __ushort_as_half(in[places[i]] >> 16);
  cub::BlockRadixSort<__half, 37, 3, int, 5>().SortBlockedToStriped(keys, places);
  Rows{out}.put(places);
}

struct Record {
  __nv_bfloat16 weight;
  signed char kind;
};

struct KindThenWeight {
  __device__ cuda::std::tuple<signed char&, __nv_bfloat16&> operator()(Record& record) const {
    return {record.kind, record.weight};
  }
};

// The lowest `valid` bits do not count.
KERNEL(sort_records_32) {
  Record keys[2];
  int places[2];
  number(places);
  for (int i = 0; i < 2; ++i)
    keys[i] = {__ushort_as_bfloat16(in[places[i]] >> 16), (signed char)(in[places[i]] % 3 - 1)};
  cub::BlockRadixSort<Record, 32, 2, int>().Sort(keys, places, KindThenWeight(), valid, 24);
  Rows{out}.put(places);
}

struct ByTopBits {
  __device__ bool operator()(unsigned a, unsigned b) { return a >> 28 < b >> 28; }
};

KERNEL(merge_tiles_64) {
  Rows rows{out};
  unsigned keys[3];
  int places[3];
  number(places);
  take(in, keys);
  cub::BlockMergeSort<unsigned, 64, 3, int>().StableSort(keys, places, ByTopBits(), valid, ~0u);
  rows.put(places, valid);

  using Sort = cub::WarpMergeSort<unsigned, 3, 8>;
  __shared__ Sort::TempStorage storage[8];
  take(in, keys);
  Sort(storage[rank() / 8]).StableSort(keys, ByTopBits());
  rows.put(keys);
}
