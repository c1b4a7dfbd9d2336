#include <rope.cu>

#include "ggml_host.h"

int main() {
  const int head = 128, heads = 32, tokens = 2048, width = head * heads, n = width * tokens;
  auto x = uniform(n);
  auto places = uniform<int>(4 * tokens, 0, 64);
  rope_neox_cuda<true, float, float>(x, zeros(n), head, heads, tokens, head, width, n, head, width,
                                     n, head, 0, heads * tokens, places, 1, 1e4f, 0, 1, {0, 0},
                                     nullptr, nullptr, 0, false, nullptr);
  rope_multi_cuda<true, float>(x, zeros(n), head, heads, tokens, head, width, n, head, width, n,
                               head, 0, heads * tokens, places, 1, 1e4f, 0, 1, {0, 0}, nullptr,
                               {16, 24, 24, 0}, false, false, nullptr);
}
