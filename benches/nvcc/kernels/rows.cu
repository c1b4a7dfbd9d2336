// Kernels whose threads or blocks walk along rows and columns of their own.
#include <cuda_bf16.h>

// One thread for each output of a linear layer, in blocks of 32 x 32.
extern "C" __global__ void dot_rows(float* out, const float* x, const float* weights, int inputs,
                                    int outputs) {
  int token = blockIdx.x * blockDim.x + threadIdx.x, unit = blockIdx.y * blockDim.y + threadIdx.y;
  const float *left = x + token * inputs, *right = weights + unit * inputs;
  float sum = 0.0f;
  for (int i = 0; i < inputs; i++) sum += left[i] * right[i];
  out[token * outputs + unit] = sum;
}

// One thread for each row.
extern "C" __global__ void normalise_rows(float* out, const float* x, const float* gains,
                                          int columns) {
  int start = (blockIdx.x * blockDim.x + threadIdx.x) * columns;
  float squares = 0.0f;
  for (int i = 0; i < columns; i++) squares += x[start + i] * x[start + i];
  float scale = rsqrtf(squares / columns);
  for (int i = 0; i < columns; i++) out[start + i] = x[start + i] * scale * gains[i];
}

// One block for each column, so that no two loads of a block share a cache line.
extern "C" __global__ void column_sum(float* sums, const __nv_bfloat16* x, int rows, int columns) {
  __shared__ float partial[1024];
  const __nv_bfloat16* column = x + blockIdx.x;
  float sum = 0.0f;
  for (int row = threadIdx.x; row < rows; row += blockDim.x) sum += float(column[row * columns]);
  partial[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// Scales and sums each row, with a warp for each. The last float4 of a row is partly padding,
// and either output may be left out.
extern "C" __global__ void padded_rows(float* products, float* sums, const float4* x,
                                       const float* gains, int columns) {
  int pieces = (columns + 3) / 4;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < pieces; i += 32) {
    float4 piece = x[blockIdx.x * pieces + i];
    float parts[4] = {piece.x, piece.y, piece.z, piece.w};
    for (int k = 0; k < 4; k++) {
      if (4 * i + k >= columns) continue;
      float product = parts[k] * gains[blockIdx.x];
      if (products) products[blockIdx.x * columns + 4 * i + k] = product;
      sum += product;
    }
  }
  if (sums) atomicAdd(&sums[blockIdx.x], sum);
}

// Each thread goes through its own row, and keeps the least value in each of eight classes.
extern "C" __global__ void least_by_class(int* least, const int* x, int columns) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, rows = gridDim.x * blockDim.x, found[8];
  for (int& value : found) value = 1 << 30;
  for (int i = 0; i < columns; i++) {
    int value = x[i * rows + row];
    if (value < found[value % 8u]) found[value % 8u] = value;
  }
  for (int i = 0; i < 8; i++) least[i * rows + row] = found[i];
}

// A formula that spells out the same powers again after a branch.
extern "C" __global__ void repeated_powers(double* out, const double* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double t = in[i], rate = pow(t / 3, -0.2) / (1 + pow(t / 7, 0.7)) * exp(-2 / t);
  if (t > 2) rate /= 1 + exp(-2 / t);
  out[i] = rate + sqrt(t) * pow(t / 3, -0.2) / (1 + pow(t / 7, 0.7));
}
