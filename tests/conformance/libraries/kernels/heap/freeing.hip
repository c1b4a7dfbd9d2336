// Frees what the kernels of another module have allocated.
#include <hip/hip_runtime.h>

using u64 = unsigned long long;

// Adds up each list that `build_lists` made, and takes it apart.
extern "C" __global__ void sum_lists(u64* out, const u64* lists) {
  const unsigned int rank = blockIdx.x * blockDim.x + threadIdx.x;
  for (u64* node = reinterpret_cast<u64*>(lists[rank]); node;) {
    out[rank] += node[0];
    u64* next = reinterpret_cast<u64*>(node[1]);
    delete[] node;
    node = next;
  }
}

extern "C" __global__ void give_back(const u64* addresses) {
  free(reinterpret_cast<void*>(addresses[blockIdx.x * blockDim.x + threadIdx.x]));
}
