// `malloc`, `free`, `new` and `delete`. Each kernel's `out` starts as zeros.
#include <new>

using u64 = unsigned long long;
#define KERNEL(name) extern "C" __global__ void name(u64* out, const u64* in)

__device__ unsigned int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A thread keeps up to three blocks, and replaces one in each round. It fills them with a number of
// its own, and adds up what they hold when it frees them. So blocks that overlap give a wrong sum.
KERNEL(churn) {
  unsigned int *kept[3] = {}, lengths[3] = {};
  u64 choice = in[rank()];
#pragma unroll 1
  for (unsigned int round = 0; round < 9; ++round, choice >>= 6) {
    unsigned int *&block = kept[round % 3], &length = lengths[round % 3];
    for (unsigned int i = 0; i < length; ++i) out[rank()] += block[i];
    free(block);
    if (round >= 6) continue;
    length = choice % 64 == 0 ? 700 : choice % 64;
    block = static_cast<unsigned int*>(malloc(4 * length));
    if (!block || size_t(block) % 16 != 0) return;
    for (unsigned int i = 0; i < length; ++i) block[i] = 8 * rank() + round;
  }
}

struct Shape {
  u64* destroyed;
  __device__ Shape(u64* destroyed) : destroyed(destroyed) {}
  __device__ virtual ~Shape() { ++*destroyed; }
  __device__ virtual u64 area() const = 0;
};
struct Square : Shape {
  u64 side;
  __device__ Square(u64* destroyed, u64 side) : Shape(destroyed), side(side) {}
  __device__ u64 area() const override { return side * side; }
};
struct alignas(128) Dot : Shape {
  using Shape::Shape;
  __device__ u64 area() const override { return size_t(this) % 128 + 1; }
};
struct Counted {
  u64* destroyed = nullptr;
  __device__ ~Counted() { ++*destroyed; }
};

// Each thread gives an area, and how many destructors ran.
KERNEL(objects) {
  u64* own = out + 2 * rank();
  const u64 side = in[rank()] % 100;
  Shape* shape = side % 2 ? static_cast<Shape*>(new Square(own + 1, side)) : new Dot(own + 1);
  own[0] = shape->area();
  delete shape;
  Counted* many = new Counted[side % 5];
  for (u64 i = 0; i < side % 5; ++i) many[i].destroyed = own + 1;
  delete[] many;
}

struct Tree {
  u64 value;
  Tree *left, *right;
};
__device__ Tree* grow(u64 value, int depth) {
  if (depth == 0) return nullptr;
  return new Tree{value, grow(2 * value, depth - 1), grow(2 * value + 1, depth - 1)};
}
__device__ u64 fell(Tree* tree) {
  if (!tree) return 0;
  const u64 sum = tree->value + fell(tree->left) + fell(tree->right);
  delete tree;
  return sum;
}

KERNEL(trees) { out[rank()] = fell(grow(1, in[rank()] % 5)); }

// One thread allocates for its block, and another frees.
KERNEL(scratch_for_a_block) {
  __shared__ u64* scratch;
  if (threadIdx.x == 0) scratch = new u64[blockDim.x];
  __syncthreads();
  scratch[threadIdx.x] = in[rank()];
  __syncthreads();
  out[rank()] = scratch[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 40) delete[] scratch;
}

// `in[0]` is more than any heap has.
KERNEL(too_much) {
  // Memory that nothing uses may be optimised away, and then counts as granted.
  void* volatile whole = malloc(in[0]);
  out[0] = whole == nullptr;
  char* bytes = new char[in[0]];
  out[1] = bytes == nullptr;
  whole = bytes;
  void* nothing = malloc(0);
  out[2] = nothing != nullptr;
  free(nothing);
  free(nullptr);
  void* aligned = __nv_aligned_device_malloc(10, 4096);
  out[3] = aligned && size_t(aligned) % 4096 == 0;
  free(aligned);
}

// Gives the address of a list of `in[rank()] % 4` nodes, each a value and the address of the next.
KERNEL(build_lists) {
  for (u64 i = 0; i < in[rank()] % 4; ++i) out[rank()] = u64(new u64[2]{in[rank()] + i, out[rank()]});
}

// Each thread allocates `in[0]` bytes, and gives the address or null.
KERNEL(take) { out[rank()] = u64(malloc(in[0])); }

struct Large {
  char bytes[4096];
  __device__ Large() { bytes[0] = 1; }
};

// Unlike nvcc's, our `new` runs no constructor on a null result.
KERNEL(construct) { out[rank()] = u64(new Large); }
