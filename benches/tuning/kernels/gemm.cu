// c = a b, for row-major matrices of any size. A block of 16 x 16 threads makes a tile of ROWS x COLUMNS.
constexpr int side = 16, depth = 16;
constexpr int rows_each = ROWS / side, columns_each = COLUMNS / side;

__global__ void __launch_bounds__(side * side) sgemm(float* c, const float* a, const float* b, int m, int n, int k) {
  __shared__ float left[depth][ROWS + 1], right[depth][COLUMNS];
  const int x = threadIdx.x, y = threadIdx.y;
  const int top = blockIdx.y * ROWS, first = blockIdx.x * COLUMNS;
  float sums[rows_each][columns_each] = {};
  for (int done = 0; done < k; done += depth) {
    for (int i = 0; i < rows_each; i++) {
      const int row = top + i * side + y;
      left[x][i * side + y] = row < m && done + x < k ? a[size_t(row) * k + done + x] : 0;
    }
    for (int j = 0; j < columns_each; j++) {
      const int column = first + j * side + x;
      right[y][j * side + x] = column < n && done + y < k ? b[size_t(done + y) * n + column] : 0;
    }
    __syncthreads();
#pragma unroll 4
    for (int step = 0; step < depth; step++)
      for (int i = 0; i < rows_each; i++)
        for (int j = 0; j < columns_each; j++) sums[i][j] += left[step][i * side + y] * right[step][j * side + x];
    __syncthreads();
  }
  for (int i = 0; i < rows_each; i++)
    for (int j = 0; j < columns_each; j++) {
      const int row = top + i * side + y, column = first + j * side + x;
      if (row < m && column < n) c[size_t(row) * n + column] = sums[i][j];
    }
}
