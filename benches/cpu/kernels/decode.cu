// One step of a transformer's decoding, as it is written for a GPU: a warp for each row, and sums
// by shuffles.
#include <cuda_fp16.h>

constexpr unsigned all_lanes = 0xffffffff;
constexpr int head_size = 64;

__device__ float warp_sum(float value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

__device__ float warp_max(float value) {
  for (int distance = 16; distance > 0; distance >>= 1)
    value = fmaxf(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
}

template <class Reduce>
__device__ float across_block(float value, float neutral, Reduce across_warp) {
  __shared__ float of_warp[32];
  const int lane = threadIdx.x % 32;
  value = across_warp(value);
  __syncthreads();
  if (lane == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return across_warp(lane < blockDim.x / 32 ? of_warp[lane] : neutral);
}

// Each of these gives one lane's share of a row's product with `x`.

__device__ float by_float(const float* row, const float* x, int columns, int lane) {
  float sum = 0;
  for (int i = lane; i < columns; i += 32) sum += row[i] * x[i];
  return sum;
}

__device__ float by_float4(const float* row, const float* x, int columns, int lane) {
  float sum = 0;
  for (int i = lane; i < columns / 4; i += 32) {
    const float4 a = reinterpret_cast<const float4*>(row)[i];
    const float4 b = reinterpret_cast<const float4*>(x)[i];
    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  return sum;
}

__device__ float by_half(const __half* row, const float* x, int columns, int lane) {
  float sum = 0;
  for (int i = lane; i < columns; i += warpSize) sum += __half2float(row[i]) * x[i];
  return sum;
}

__device__ float by_half2(const __half* row, const float* x, int columns, int lane) {
  float sum = 0;
  for (int i = 2 * lane; i < columns; i += 64) {
    const float2 a = __half22float2(*reinterpret_cast<const __half2*>(row + i));
    sum += a.x * x[i] + a.y * x[i + 1];
  }
  return sum;
}

__device__ float by_half8(const __half* row, const float* x, int columns, int lane) {
  float sum = 0;
  for (int i = 8 * lane; i < columns; i += 256) {
    const uint4 packed = *reinterpret_cast<const uint4*>(row + i);
    const __half2* pairs = reinterpret_cast<const __half2*>(&packed);
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const float2 a = __half22float2(pairs[j]);
      sum += a.x * x[i + 2 * j] + a.y * x[i + 2 * j + 1];
    }
  }
  return sum;
}

#define MATVEC(form, Weight)                                                                 \
  extern "C" __global__ void matvec_##form(float* out, const Weight* matrix, const float* x, \
                                           const float* bias, int rows, int columns) {       \
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;                                \
    const int row = thread / 32, lane = thread % 32;                                         \
    if (row >= rows) return;                                                                 \
    float sum = by_##form(matrix + size_t(row) * columns, x, columns, lane);                 \
    for (int distance = 16; distance > 0; distance /= 2)                                     \
      sum += __shfl_down_sync(all_lanes, sum, distance);                                     \
    if (lane == 0) out[row] = bias ? sum + bias[row] : sum;                                  \
  }

MATVEC(float, float)
MATVEC(float4, float)
MATVEC(half, __half)
MATVEC(half2, __half)
MATVEC(half8, __half)

// A warp for each row. `affine` has the gains, and then the biases.
extern "C" __global__ void layer_norm(float* out, const float* in, const float* affine, int rows,
                                      int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  in += row * columns;
  out += row * columns;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < columns; i += 32) sum += in[i];
  const float mean = warp_sum(sum) / columns;
  for (int i = threadIdx.x; i < columns; i += 32) squares += (in[i] - mean) * (in[i] - mean);
  const float scale = rsqrtf(warp_sum(squares) / columns + 1e-5f);
  for (int i = threadIdx.x; i < columns; i += 32)
    out[i] = (in[i] - mean) * scale * affine[i] + affine[columns + i];
}

__device__ void block_softmax(float* out, const float* in, int columns) {
  float largest = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) largest = fmaxf(largest, in[i]);
  largest = across_block(largest, -INFINITY, [](float x) { return warp_max(x); });
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += out[i] = expf(in[i] - largest);
  const float scale = 1 / across_block(sum, 0, [](float x) { return warp_sum(x); });
  for (int i = threadIdx.x; i < columns; i += blockDim.x) out[i] *= scale;
}

// A block for each row.
extern "C" __global__ void softmax(float* out, const float* in, int columns) {
  block_softmax(out + size_t(blockIdx.x) * columns, in + size_t(blockIdx.x) * columns, columns);
}

// A block for each head, and a warp for each earlier token. The caches are [head][token][64], and
// the last token's key and value come from `qkv`.
extern "C" __global__ void attention(float* out, const float* qkv, float* keys, float* values,
                                     int tokens) {
  __shared__ float weights[1024], parts[32][head_size];
  const int width = gridDim.x * head_size, head = blockIdx.x * head_size;
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5, warps = blockDim.x >> 5;
  keys += head * tokens;
  values += head * tokens;
  if (threadIdx.x < head_size) {
    keys[(tokens - 1) * head_size + threadIdx.x] = qkv[width + head + threadIdx.x];
    values[(tokens - 1) * head_size + threadIdx.x] = qkv[2 * width + head + threadIdx.x];
  }
  __syncthreads();
  for (int token = warp; token < tokens; token += warps) {
    const float score = warp_sum(by_float(keys + token * head_size, qkv + head, head_size, lane));
    if (lane == 0) weights[token] = score * rsqrtf(head_size);
  }
  __syncthreads();
  block_softmax(weights, weights, tokens);
  __syncthreads();
  float low = 0, high = 0;
  for (int token = warp; token < tokens; token += warps) {
    low += weights[token] * values[token * head_size + lane];
    high += weights[token] * values[token * head_size + 32 + lane];
  }
  parts[warp][lane] = low;
  parts[warp][32 + lane] = high;
  __syncthreads();
  if (threadIdx.x < head_size) {
    float sum = 0;
    for (int i = 0; i < warps; ++i) sum += parts[i][threadIdx.x];
    out[head + threadIdx.x] = sum;
  }
}

extern "C" __global__ void gelu(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float v = x[i];
  x[i] = 0.5f * v * (1 + tanhf(0.7978845608f * (v + 0.044715f * v * v * v)));
}

extern "C" __global__ void add(float* x, const float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += y[i];
}
