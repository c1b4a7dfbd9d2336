// Kernels written for clarity, which leave it to the compiler to keep their data in registers.
#include <cstdint>

// A tiled matrix product with no pragma. Each of 256 threads sums 8 x 8 of a 128 x 128 tile.
extern "C" __global__ void sgemm_plain(float* c, const float* a, const float* b, int n) {
  __shared__ float left[8][128], right[8][128];
  int t = threadIdx.x, top = blockIdx.y * 128, first = blockIdx.x * 128;
  float sums[8][8] = {};
  for (int step = 0; step < n; step += 8) {
    for (int i = t; i < 1024; i += 256) left[i % 8][i / 8] = a[(top + i / 8) * n + step + i % 8];
    for (int i = t; i < 1024; i += 256)
      right[i / 128][i % 128] = b[(step + i / 128) * n + first + i % 128];
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
          sums[i][j] += left[k][t / 16 * 8 + i] * right[k][t % 16 + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      c[(top + t / 16 * 8 + i) * n + first + t % 16 + 16 * j] = sums[i][j];
}

// A softmax over the channels of each pixel, of which there are at most 24.
extern "C" __global__ void channel_softmax(float* out, const float* in, int pixels, int channels) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  float values[24], sum = 0.0f;
#pragma unroll
  for (int i = 0; i < 24; i++) {
    if (i >= channels) break;
    sum += values[i] = expf(in[i * pixels + pixel]);
  }
  for (int i = 0; i < 24 && i < channels; i++) out[i * pixels + pixel] = values[i] / sum;
}

struct Layout {
  int rank, sizes[16], strides[16];
};

__device__ int offset_in(Layout layout, int index) {
  int offset = 0;
  for (int axis = layout.rank - 1; axis >= 0; axis--) {
    offset += index % layout.sizes[axis] * layout.strides[axis];
    index /= layout.sizes[axis];
  }
  return offset;
}

extern "C" __global__ void permute(float* out, const float* in, Layout layout) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[offset_in(layout, i)];
}

struct Record {
  float fields[40];
};

extern "C" __global__ void gather_records(Record* out, const Record* in, const int* order) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[order[i]];
}

extern "C" __global__ void power_mod(uint64_t* out, const uint64_t* bases, uint64_t exponent,
                                     uint64_t modulus) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint64_t base = bases[i], power = 1;
  for (; exponent; exponent /= 2) {
    if (exponent % 2) power = __uint128_t(power) * base % modulus;
    base = __uint128_t(base) * base % modulus;
  }
  out[i] = power;
}

struct Quaternion {
  float w, x, y, z;
};

__device__ __noinline__ Quaternion product(Quaternion a, Quaternion b) {
  return {
      a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
      a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x, a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
}

extern "C" __global__ void spin(Quaternion* out, const Quaternion* turns, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Quaternion turn = turns[i], total = {1.0f, 0.0f, 0.0f, 0.0f};
  for (int step = 0; step < steps; step++) total = product(total, turn);
  out[i] = total;
}

constexpr int LIMBS = 8;

struct Residue {
  uint32_t limbs[LIMBS];
};

// a * b / 2^256, below twice the modulus. `inverse` is -1 / modulus, modulo 2^32.
__device__ Residue multiply(const Residue& a, const Residue& b, const Residue& modulus,
                            uint32_t inverse) {
  Residue sum = {};
  for (int i = 0; i < LIMBS; i++) {
    uint64_t carry = 0, reduced = 0;
    uint32_t factor = (sum.limbs[0] + a.limbs[0] * b.limbs[i]) * inverse;
    for (int j = 0; j < LIMBS; j++) {
      carry += sum.limbs[j] + uint64_t(a.limbs[j]) * b.limbs[i];
      reduced += uint32_t(carry) + uint64_t(factor) * modulus.limbs[j];
      if (j > 0) sum.limbs[j - 1] = reduced;
      carry >>= 32, reduced >>= 32;
    }
    sum.limbs[LIMBS - 1] = carry + reduced;
  }
  return sum;
}

extern "C" __global__ void montgomery(Residue* out, const Residue* in, Residue modulus,
                                      uint32_t inverse, int squarings) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Residue x = in[i];
  for (int step = 0; step < squarings; step++) x = multiply(x, x, modulus, inverse);
  out[i] = x;
}

// A layer of a network, with zeros beyond the edges of its square images.
extern "C" __global__ void conv_layer(float* out, const float* in, const float* weights, int n,
                                      int channels, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, filter = blockIdx.z;
  float sum = 0.0f;
  for (int channel = 0; channel < channels; channel++)
    for (int j = 0; j < side; j++)
      for (int i = 0; i < side; i++) {
        int column = x + i - side / 2, row = y + j - side / 2;
        if (column >= 0 && column < n && row >= 0 && row < n)
          sum += in[(channel * n + row) * n + column] *
                 weights[((filter * channels + channel) * side + j) * side + i];
      }
  out[(filter * n + y) * n + x] = sum;
}

// Gauss-Jordan elimination with row pivoting, on one system of five equations for each thread.
extern "C" __global__ void solve_pivoted(float* out, const float* systems, int count) {
  constexpr int N = 5;
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  float a[N][N + 1];
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= N; j++) a[i][j] = systems[(i * (N + 1) + j) * count + t];
  for (int k = 0; k < N; k++) {
    int pivot = k;
    for (int i = k + 1; i < N; i++)
      if (fabsf(a[i][k]) > fabsf(a[pivot][k])) pivot = i;
    for (int j = 0; j <= N; j++) {
      float upper = a[k][j];
      a[k][j] = a[pivot][j], a[pivot][j] = upper;
    }
    for (int i = 0; i < N; i++) {
      if (i == k) continue;
      float factor = a[i][k] / a[k][k];
      for (int j = k; j <= N; j++) a[i][j] -= factor * a[k][j];
    }
  }
  for (int i = 0; i < N; i++) out[i * count + t] = a[i][N] / a[i][i];
}
