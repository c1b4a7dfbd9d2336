#include <reshape_and_cache_kernel.cu>

#include "inputs.h"

int main() {
  const int tokens = 8192, heads = 8, head = 128, width = heads * head, n = tokens * width;
  const int type = 1;
  auto slots = tabulated<int64_t>(tokens, [](size_t i) { return i; });
  reshape_and_cache(uniform<bf16>(n), uniform<bf16>(n), zeros<bf16>(n), zeros<bf16>(n), slots,
                    tokens, heads, head, 32, 8, width, width, nullptr, type, type, nullptr,
                    nullptr);
}
