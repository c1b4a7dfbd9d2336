#include "device_only.h"

// The crate's file.
#include <attention_reshape/attention_reshape.cu>

int main() {
  const size_t heads = 32, head = 128, tokens = 512, past = 1024, width = heads * head;
  const size_t all = width * (tokens + past), n = width * tokens + 2 * all;
  attention_reshape_f16<<<n / 128, 128>>>(
      AttentionReshapeOp{n, heads, head, tokens, past}, uniform<__half>(3 * width * tokens),
      uniform<__half>(width * past), uniform<__half>(width * past), zeros<__half>(width * tokens),
      zeros<__half>(all), zeros<__half>(all));
}
