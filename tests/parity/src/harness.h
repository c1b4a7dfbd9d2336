// What every family's file starts with. nvcc and gpu-build compile the same text.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>

#include <cmath>
#include <type_traits>

namespace cg = cooperative_groups;

#define HELPER __device__ __forceinline__

using Word = unsigned long long;

struct alignas(16) Outcome {
  Word low, high, type, unused;
};

// Has `code`, and for floats `width` and `infinity`.
template <class T>
struct Described;

template <class T>
HELPER T from_bits(Word bits) {
  T value;
  memcpy((void*)&value, &bits, sizeof value);
  return value;
}

// Gives every NaN the same bits, since their signs and payloads are unspecified.
template <int Width, Word Infinity>
HELPER Word without_payloads(Word word) {
  constexpr Word magnitude = ~0ull >> (65 - Width);
#pragma unroll
  for (int at = 0; at < 64; at += Width)
    if ((word >> at & magnitude) > Infinity) word |= (2 * magnitude + 1) << at;
  return word;
}

template <class T>
HELPER Outcome outcome(T value) {
  using D = Described<T>;
  Word words[2] = {};
  memcpy(words, &value, sizeof value);
  if constexpr (D::infinity != 0)
    for (Word& word : words) word = without_payloads<D::width, D::infinity>(word);
  return {words[0], words[1], D::code};
}
HELPER Outcome outcome(Outcome made) { return made; }

// Two results of up to 64 bits, with the type of the first.
template <class T, class U>
HELPER Outcome both(T first, U second) {
  return {outcome(first).low, outcome(second).low, Described<T>::code};
}

template <class To, class From>
HELPER To implicitly(From value) {
  return value;
}

template <class To, class From>
HELPER To assigned(From value) {
  To result;
  result = value;
  return result;
}

// A thread's own 16 bytes of global memory.
struct Cell {
  void* address;

  template <class T>
  HELPER T* holding(T value) const {
    *(T*)address = value;
    return (T*)address;
  }
  template <class T>
  HELPER T read(T) const {
    return *(T*)address;
  }
  // An atomic function's result, and what it left behind.
  template <class T>
  HELPER Outcome after(T result) const {
    return both(result, read(result));
  }
};

// For functions with a second result, which they write through a pointer.
template <class T, class Function>
HELPER Outcome with_output(Function function) {
  T output{};
  const auto result = function(&output);
  return both(result, output);
}

// Moves a float away from the subnormals, which an atomic addition flushes on NVIDIA alone.
HELPER float not_tiny(float x) { return fabsf(x) < 0x1p-60f ? 0.0f : x; }

// Warps take turns from all lanes against to all in favour.
HELPER bool vote(unsigned int random) {
  const unsigned int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  return random * 2654435761u >> 29 < warp % 9;
}

template <unsigned int Size>
HELPER auto tile() {
  return cg::tiled_partition<Size>(cg::this_thread_block());
}

template <class Group>
HELPER Outcome place(const Group& group) {
  return both(group.thread_rank() << 16 | group.size(),
              group.meta_group_rank() << 16 | group.meta_group_size());
}

// Neither commutative nor associative, so it shows the order of a reduction.
struct Ordered {
  HELPER unsigned int operator()(unsigned int a, unsigned int b) const { return a * 31 + (b ^ 5); }
};

#define ARGUMENTS int probe, Word x, Word y, Word z, const void *source, Cell cell
__device__ Outcome evaluate(ARGUMENTS);

// With 0 steps, each thread reports on one row of operands. With more, it pairs its own `xs` with
// that many rows of the others, and reports a digest.
extern "C" __global__ void run(int probe, unsigned int steps, const Word* xs, const Word* ys,
                               const Word* zs, Word* outcomes) {
  const unsigned int row = blockIdx.x * blockDim.x + threadIdx.x;
  const Cell cell{outcomes + 4 * row};
  Outcome result{};
  Word digest = 0;
  unsigned int step = 0;
  do {
    const unsigned int other = (row + step) % ROWS, third = (row + 3 * step) % ROWS;
    result = evaluate(probe, xs[row], ys[other], zs[third], xs + row, cell);
    digest = (digest ^ digest >> 29 ^ result.low) * 0x9e3779b97f4a7c15 + result.high;
  } while (CAN_SWEEP && ++step < steps);
  if (steps != 0) result.low = digest, result.high = 0;
  *(Outcome*)cell.address = result;
}
