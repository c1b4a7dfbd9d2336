#include <gla.cu>

#include "ggml_host.h"

int main() {
  const int batch = 8, tokens = batch * 128, width = 4096, heads = width / 64, n = tokens * width;
  const int states = batch * width * 64;
  gated_linear_attn_f32<64><<<batch * heads, 64>>>(batch, tokens, width, heads, 0.125f, uniform(n),
                                                   uniform(n), uniform(n), uniform(n, 0.5, 0.9),
                                                   uniform(states), zeros(n + states));
}
