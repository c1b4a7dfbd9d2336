#include <wkv.cu>

#include "ggml_host.h"

int main() {
  const int batch = 8, tokens = batch * 128, width = 4096, heads = width / 64, n = tokens * width;
  const int states = batch * width * 64;
  auto x = uniform(n, -0.1, 0.1), y = uniform(n), decay = uniform(n, 0.5, 0.9);
  rwkv_wkv_f32<64><<<batch * heads, 64>>>(batch, tokens, width, heads, x, y, x, y, decay,
                                          uniform(states), zeros(n + states));
  rwkv_wkv7_f32<64><<<batch * heads, 64>>>(batch, tokens, width, heads, y, decay, x, y, x, x,
                                           uniform(states), zeros(n + states));
}
