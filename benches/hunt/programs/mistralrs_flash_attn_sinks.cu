#include <flash_attn_sinks.cu>

#include "inputs.h"

int main() {
  const int tokens = 1024, heads = 64, shared_heads = 8, head = 64, n = tokens * head;
  flash_attn_sinks_bf16(uniform<bf16>(heads * n), uniform<bf16>(shared_heads * n),
                        uniform<bf16>(shared_heads * n), zeros<bf16>(heads * n), uniform(heads),
                        0.125f, 1, tokens, tokens, heads, shared_heads, head, 0, nullptr);
}
