// CUB's collectives, which nvcc takes from the real library. Each kernel does little else.
#include <cub/cub.cuh>

constexpr int THREADS = 256;

// A block reduces many rows, of one number for each thread.
template <cub::BlockReduceAlgorithm Algorithm, class T>
__device__ void sum_rows(T* sums, const T* x, int rows) {
  using Reduce = cub::BlockReduce<T, THREADS, Algorithm>;
  __shared__ typename Reduce::TempStorage storage;
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    const T sum = Reduce(storage).Sum(x[row * THREADS + threadIdx.x]);
    if (threadIdx.x == 0) sums[row] = sum;
    __syncthreads();
  }
}

extern "C" __global__ void cub_reduce(float* sums, const float* x, int rows) {
  sum_rows<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(sums, x, rows);
}

extern "C" __global__ void cub_reduce_integers(int* sums, const int* x, int rows) {
  sum_rows<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(sums, x, rows);
}

extern "C" __global__ void cub_reduce_raking(float* sums, const float* x, int rows) {
  sum_rows<cub::BLOCK_REDUCE_RAKING>(sums, x, rows);
}

extern "C" __global__ void cub_argmax(int* places, const float* x, int width) {
  using Pair = cub::KeyValuePair<int, float>;
  using Reduce = cub::BlockReduce<Pair, THREADS>;
  __shared__ Reduce::TempStorage storage;
  Pair own(threadIdx.x, 0);
  if (threadIdx.x < width) own.value = x[blockIdx.x * width + threadIdx.x];
  const Pair best = Reduce(storage).Reduce(own, cub::ArgMax(), width);
  if (threadIdx.x == 0) places[blockIdx.x] = best.key;
}

template <cub::BlockScanAlgorithm Algorithm, class T>
__device__ void scan_rows(T* out, const T* x, int rows) {
  using Scan = cub::BlockScan<T, THREADS, Algorithm>;
  __shared__ typename Scan::TempStorage storage;
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    T before;
    Scan(storage).ExclusiveSum(x[row * THREADS + threadIdx.x], before);
    out[row * THREADS + threadIdx.x] = before;
    __syncthreads();
  }
}

extern "C" __global__ void cub_scan(int* out, const int* x, int rows) {
  scan_rows<cub::BLOCK_SCAN_RAKING>(out, x, rows);
}

extern "C" __global__ void cub_scan_warps(float* out, const float* x, int rows) {
  scan_rows<cub::BLOCK_SCAN_WARP_SCANS>(out, x, rows);
}

struct RunningSum {
  int sum;
  __device__ int operator()(int tile) {
    const int before = sum;
    sum += tile;
    return before;
  }
};

// A block scans one long row, a tile at a time.
extern "C" __global__ void cub_scan_tiles(int* out, const int* x, int width) {
  constexpr int ITEMS = 8;
  using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  RunningSum running{0};
  for (int start = 0; start < width; start += THREADS * ITEMS) {
    int items[ITEMS];
    Load(storage.load).Load(x + blockIdx.x * width + start, items, width - start, 0);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items, running);
    __syncthreads();
    Store(storage.store).Store(out + blockIdx.x * width + start, items, width - start);
    __syncthreads();
  }
}

extern "C" __global__ void cub_radix_sort(int* out, const int* x) {
  constexpr int ITEMS = 16;
  const int start = blockIdx.x * THREADS * ITEMS;
  int keys[ITEMS];
  cub::LoadDirectStriped<THREADS>(threadIdx.x, x + start, keys);
  cub::BlockRadixSort<int, THREADS, ITEMS>().SortBlockedToStriped(keys);
  cub::StoreDirectStriped<THREADS>(threadIdx.x, out + start, keys);
}

extern "C" __global__ void cub_radix_argsort(int* out, const float* x) {
  constexpr int ITEMS = 4;
  const int start = blockIdx.x * THREADS * ITEMS;
  float keys[ITEMS];
  int places[ITEMS];
  cub::LoadDirectBlocked(threadIdx.x, x + start, keys);
  for (int i = 0; i < ITEMS; ++i) places[i] = threadIdx.x * ITEMS + i;
  cub::BlockRadixSort<float, THREADS, ITEMS, int>().SortDescending(keys, places);
  cub::StoreDirectBlocked(threadIdx.x, out + start, places);
}

struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

extern "C" __global__ void cub_merge_sort(int* out, const int* x) {
  constexpr int ITEMS = 7;
  const int start = blockIdx.x * THREADS * ITEMS;
  int keys[ITEMS];
  cub::LoadDirectStriped<THREADS>(threadIdx.x, x + start, keys);
  cub::BlockMergeSort<int, THREADS, ITEMS>().Sort(keys, Less());
  cub::StoreDirectBlocked(threadIdx.x, out + start, keys);
}
