// Guards and strided loops, which the CPU target reshapes. `base` moves the index across the places
// where integers wrap.

/// Marks each test that a thread passes. Each test is a branch of its own.
__global__ void guards(unsigned* out, unsigned base, unsigned bound) {
  const unsigned rank = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned i = base + threadIdx.x;
  out += rank;
  const unsigned size = blockDim.x * blockDim.y;
  if (i < bound) out[0] = 1;
  if (int(i) <= int(bound)) out[size] = 1;
  if (bound > i - 7) out[2 * size] = 1;
  if (i == bound) out[3 * size] = 1;
  if (size_t(i) + 3 >= bound) out[4 * size] = 1;
  if ((long long)int(i) > (long long)bound - 5) out[5 * size] = 1;
  if ((unsigned char)i < (unsigned char)bound) out[6 * size] = 1;
  if (rank != bound % 64 && i - bound < 9) out[7 * size] = 1;
}

/// Two strided loops, where threads make different numbers of trips, around a barrier.
__global__ void normalise_rows(float* rows, int width) {
  __shared__ float sums[128];
  float* row = rows + size_t(blockIdx.x) * width;
  float sum = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += row[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  float total = 0;
  for (unsigned t = 0; t < blockDim.x; ++t) total += sums[t];
  for (float* at = row + threadIdx.x; at < row + width; at += blockDim.x) *at = total - *at;
}

/// A strided loop inside another, left early by some threads.
__global__ void repeated_sums(long long* out, const int* in, size_t len, int rounds) {
  const size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  long long sum = 0;
  for (int round = 1; round <= rounds; ++round) {
    if (first % 5 == round) break;
    for (size_t i = first; i < len; i += gridDim.x * blockDim.x) sum += in[i] * round;
  }
  out[first] = sum;
}

/// A counter that may wrap, whose 64-bit forms live across a barrier.
__global__ void widened_counter(size_t* out, unsigned base, unsigned trips) {
  for (unsigned i = base + threadIdx.x, trip = 0; trip < trips; i += blockDim.x, ++trip) {
    const size_t as_unsigned = i, as_signed = int(i);
    __syncthreads();
    out[2 * (trip * blockDim.x + threadIdx.x)] = as_unsigned;
    out[2 * (trip * blockDim.x + threadIdx.x) + 1] = as_signed;
  }
}

/// No loop and no barrier, so the CPU runs it a few rows of many blocks at a time.
__global__ void count_visits(unsigned* visits) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  const unsigned i = (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x;
  visits[i] += i + 1;
}
