// Kernels with one bug each. With MENDED defined, they are their correct twins.
//
// Each runs as 4 blocks of 64 threads with 256 bytes of dynamic shared memory. The buffers have
// n = 200 elements: `out` is zeroed, `in[i]` is i + 1, and nothing has written `fresh`. A kernel
// whose name starts with `view_` gets parts of larger buffers.
//
// A report must name exactly the lines that are marked `// !`.

#ifdef MENDED
#define BUG(planted, mended) mended
#else
#define BUG(planted, mended) planted
#endif

#define KERNEL(name) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)

constexpr unsigned all_lanes = 0xffffffff;

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

#include "planted/bounds.cuh"
#include "planted/races.cuh"
#include "planted/unwritten.cuh"
#include "planted/waits.cuh"

// benches/sanitizer builds the files above with nvcc. It leaves these out, and `parts.cuh` needs clang.
#ifdef __GPU_BUILD__
#include "planted/heap.cuh"
#include "planted/matrices.cuh"
#include "planted/orders.cuh"
#include "planted/parts.cuh"
#endif
