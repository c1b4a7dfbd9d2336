// Kernels with shuffles, which the CPU runs a whole warp at a time. Its lanes are then the elements
// of vectors, whatever they do.
#include <cuda_fp16.h>

__device__ int warp_sum(int value) {
  for (int distance = 16; distance; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

// Rows of 0, 25, 50 and 75 numbers end within a warp, and the last warps have no row.
// launch: 2 96 0
// expect: 0 300 1225 2775 0
__global__ void ragged_rows(int* o) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / 32, lane = thread % 32;
  if (row >= 4 + o[4000]) return;
  int* numbers = o + 100 * (row + 1);
  int sum = 0, trips = 0;
  for (int i = lane; i < 25 * row; i += 32) numbers[i] = i;
  __syncwarp();
  for (int i = lane; i < 25 * row; i += 32, ++trips) sum += numbers[25 * row - 1 - i];
  sum = warp_sum(sum);
  if (warp_sum(trips) == 25 * row && lane == 0) o[row] = sum;
}

// The index wraps between two lanes, and so does the bound's sign.
// launch: 1 32 0
// expect: 20 20..32 0..20
__global__ void index_that_wraps(int* o) {
  const unsigned char small = threadIdx.x + o[4000] + 236;
  o[100 + small] = threadIdx.x;
  const int below = warp_sum(int(threadIdx.x + o[4001] + 0x7fffffecu) > o[4002]);
  __syncwarp();
  o[1 + threadIdx.x] = o[100 + (threadIdx.x < 12 ? threadIdx.x : 224 + threadIdx.x)];
  if (threadIdx.x == 0) o[0] = below;
}

// Each lane reads 16 bytes as words and as halves, and writes three of its four words.
// launch: 1 32 0
// expect: 1023 1 -2 7 1023 5 -2 7 1023 9 -2 7
__global__ void records(int* o) {
  const int lane = threadIdx.x;
  __shared__ __align__(16) __half halves[256];
  for (int i = lane; i < 256; i += 32) halves[i] = __int2half_rn(i);
  for (int i = lane; i < 128; i += 32) o[i] = i % 4 == 3 ? 7 : i;
  __syncwarp();
  const int4 words = reinterpret_cast<int4*>(o)[lane];
  float alternating = 0;
  for (int i = 0; i < 8; ++i) alternating += __half2float(halves[8 * lane + i]) * (i % 2 ? -1 : 1);
  o[4 * lane] = warp_sum(words.z - words.x + words.w * 5) - 161;
  o[4 * lane + 1] = words.y;
  o[4 * lane + 2] = alternating / 2;
}

// Lanes that return first leave something for the others.
// launch: 1 64 0
// expect: 48 1320
__global__ void last_words_before_a_barrier(int* o) {
  __shared__ int left[64];
  if (threadIdx.x >= 48 + o[4000]) {
    left[threadIdx.x - 48] = threadIdx.x + 27;
    return;
  }
  const int present = __popc(__ballot_sync(threadIdx.x < 32 ? ~0u : 0xffffu, true));
  __syncthreads();
  if (threadIdx.x % 32 == 0) atomicAdd(o, present);
  if (threadIdx.x < 16) atomicAdd(o + 1, left[threadIdx.x]);
}

// Its second reduction overwrites the first's result with no barrier, as many published kernels do.
// launch: 1 128 0
// skip: sim cuda hip nvcc
// expect: 160*4
__global__ void sum_that_is_overwritten_early(int* o) {
  __shared__ int sums[4];
  if (threadIdx.x == 0) sums[0] = 5;
  __syncthreads();
  const int sum = warp_sum(sums[0]);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 4) o[threadIdx.x] = sums[threadIdx.x];
}

// The first warp waits for the second, and only its wave operations make it look again.
// launch: 1 64 0
// skip: sim cuda hip nvcc
// expect: 1 32
__global__ void polling_between_warps(int* o) {
  if (threadIdx.x == 32) o[0] = 1;
  while (!__shfl_sync(~0u, o[0], 0)) __syncwarp();
  const int sum = warp_sum(1);
  if (threadIdx.x == 0) o[1] = sum;
}

// launch: 1 64 0
// fails: thread (37, 0, 0)
__global__ void assertion_in_one_lane(int* o) {
  const int sum = warp_sum(1);
  assert(threadIdx.x != sum + 5);
  o[0] = sum;
}
