// What the kernels of this folder share. nvcc builds the .cu files too, against the real library.
//
// Each kernel runs as one block, takes random words and a number of valid items, and appends rows
// of results to `out`. Its name ends in its block's shape.
#pragma once

#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out, int valid)

__device__ inline int rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// The map from x to `scale * x + offset`. Composing them is associative and not commutative.
struct Affine {
  unsigned scale, offset;

  __device__ Affine() : scale(1), offset(0) {}
  __device__ explicit Affine(unsigned word) : scale(word | 1), offset(word >> 7) {}
  __device__ explicit operator unsigned() const { return scale * 31 + offset; }
};

struct Then {
  __device__ Affine operator()(Affine first, const Affine& second) {
    first.scale *= second.scale;
    first.offset = first.offset * second.scale + second.offset;
    return first;
  }
};

// Gives each thread a run of words.
template <class T, int Items>
__device__ void take(const unsigned* in, T (&items)[Items]) {
  for (int i = 0; i < Items; ++i) items[i] = T(in[rank() * Items + i]);
}

struct Rows {
  unsigned* out;

  template <class T>
  __device__ void put(T value, bool is_defined = true) {
    if (is_defined) out[rank()] = unsigned(value);
    skip(1);
  }
  // Items from the place `valid` on are left out.
  template <class T, int Items>
  __device__ void put(T (&items)[Items], int valid = 1 << 30) {
    for (int i = 0; i < Items; ++i)
      if (rank() * Items + i < valid) out[rank() * Items + i] = unsigned(items[i]);
    skip(Items);
  }
  __device__ void skip(int rows) { out += rows * blockDim.x * blockDim.y * blockDim.z; }
};
