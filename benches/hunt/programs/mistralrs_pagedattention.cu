#include <pagedattention.cuh>

#include "inputs.h"

int main() {
  using vllm::Fp8KVCacheDataType;
  const int sequences = 16, heads = 32, shared_heads = 8, head = 128, page = 32, length = 2048;
  const int pages = sequences * length / page, page_size = shared_heads * head * page;
  const int queries = sequences * heads;
  auto table = shuffled<uint32_t>(pages), lengths = uniform<uint32_t>(sequences, 1600, length);
  auto q = uniform<bf16>(queries * head), cache = uniform<bf16>(2 * pages * page_size);
  vllm::paged_attention_v1_kernel<bf16, bf16, Fp8KVCacheDataType::kAuto, head, page, 128>
      <<<dim3(heads, sequences), 128, 4 * length>>>(
          zeros<bf16>(queries * head), q, cache, cache + pages * page_size, shared_heads, 0.1f, 1,
          table, lengths, length / page, nullptr, heads * head, page_size, head * page, nullptr,
          nullptr, nullptr);
  auto bytes = uniform<uint8_t>(2 * pages * page_size, 0, 64);
  auto scale = uniform(1, 0.5, 1);
  vllm::paged_attention_v2_kernel<bf16, uint8_t, Fp8KVCacheDataType::kFp8E4M3, head, page, 128, 512>
      <<<dim3(heads, sequences, 4), 128, 4 * 512>>>(
          zeros(4 * queries), zeros(4 * queries), zeros<bf16>(4 * queries * head), q, bytes,
          bytes + pages * page_size, shared_heads, 0.1f, 1, table, lengths, length / page, nullptr,
          heads * head, page_size, head * page, scale, scale, nullptr);
}
