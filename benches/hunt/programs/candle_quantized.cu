#include <quantized.cu>

#include "inputs.h"

int main() {
  const int rows = 14336, depth = 4096, batch = 256, n = rows * depth;
  auto w = quantised(n / 32 * 34), q = quantised(4096 * depth / 32 * 36);
  auto x = uniform(4096 * depth);
  quantize_q8_1<<<dim3(depth / 256, 4096), 256>>>(x, zeros<char>(4096 * depth / 32 * 36), depth,
                                                  depth);
  dequantize_block_q4_K_f16<<<n / 256, 32>>>(w, zeros<half>(n));
  dequantize_block_q6_K_f32<<<n / 256, 64>>>(w, zeros(n));
  dequantize_mul_mat_vec_q5_1_cuda<<<rows, 32>>>(w, x, zeros(rows), depth, rows);
  dequantize_mul_mat_vec_q3_k<<<rows, 32>>>(w, x, zeros(rows), depth, rows);
  dequantize_mul_mat_vec_q4_k<<<rows, 32>>>(w, x, zeros(rows), depth, rows);
  dequantize_mul_mat_vec_q6_k<<<rows, 32>>>(w, x, zeros(rows), depth, rows);
  const dim3 warps(32, 4);
  mul_mat_vec_q2_K_q8_1_cuda1<<<rows, warps>>>(w, q, zeros(rows), depth, rows, depth, rows);
  mul_mat_vec_q6_K_q8_1_cuda1<<<rows, warps>>>(w, q, zeros(rows), depth, rows, depth, rows);
  mul_mat_vec_q5_K_q8_1_cuda4<<<rows / 2, warps>>>(w, q, zeros(4 * rows), depth, rows, depth, rows);
  mul_mat_q4_K<<<dim3(rows / 128, batch / 64), warps>>>(w, q, zeros(batch * rows), depth, rows,
                                                        batch, depth, rows);
  mul_mat_q8_0<<<dim3(rows / 64, batch / 128), warps>>>(w, q, zeros(batch * rows), depth, rows,
                                                        batch, depth, rows);
}
