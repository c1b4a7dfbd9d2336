// `mma` where the warps of a block do not run alike. An AMD wave may hold two of them.
//
// Each kernel compares its results with a plain sum, and counts the right ones for each warp.

#include <cuda_fp16.h>

__device__ int warp() { return threadIdx.x / 32; }
__device__ int quad() { return threadIdx.x % 32 / 4; }
__device__ int place() { return threadIdx.x % 4; }

// Small numbers, so that every sum is exact. They differ for each warp and each turn.
__device__ int a_at(int turn, int row, int k) { return (warp() * 7 + turn + row * 3 + k * k) % 11 - 5; }
__device__ int b_at(int turn, int k, int column) { return (warp() + turn * 5 + k * 2 + column * column) % 13 - 6; }

__device__ unsigned halves(float low, float high) {
  return __half_as_ushort(__float2half(low)) | unsigned(__half_as_ushort(__float2half(high))) << 16;
}

struct Operands {
  unsigned a[4], b[2];
};

__device__ Operands operands(int turn, float scale = 1) {
  Operands x;
  for (int r = 0; r < 4; ++r) {
    const int row = quad() + r % 2 * 8, k = 2 * place() + r / 2 * 8;
    x.a[r] = halves(scale * a_at(turn, row, k), scale * a_at(turn, row, k + 1));
    x.b[r / 2] = halves(b_at(turn, k, quad()), b_at(turn, k + 1, quad()));
  }
  return x;
}

__device__ void add_product(float (&d)[4], const Operands& x) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(x.a[0]), "r"(x.a[1]), "r"(x.a[2]), "r"(x.a[3]), "r"(x.b[0]), "r"(x.b[1]));
}

// Adds 128 to the warp's count if `d` is the sum of the products of turns `first` to `end`.
__device__ __noinline__ void count_right(int* o, float4 d, int first, int end, float scale) {
  const float found[] = {d.x, d.y, d.z, d.w};
  for (int i = 0; i < 4; ++i) {
    int sum = 0;
#pragma unroll 1
    for (int n = 16 * first; n < 16 * end; ++n)
      sum += a_at(n / 16, quad() + i / 2 * 8, n % 16) * b_at(n / 16, n % 16, 2 * place() + i % 2);
    atomicAdd(o + warp(), found[i] == scale * sum);
  }
}
__device__ void count_right(int* o, const float (&d)[4], int first, int end, float scale = 1) {
  count_right(o, make_float4(d[0], d[1], d[2], d[3]), first, end, scale);
}

// The third warp has no neighbour. The warps leave the loop one by one, and keep their sums.
// launch: 1 96 0
// expect: 128*3 0
__global__ void warps_take_different_turns(int* o) {
  float d[4] = {};
  const int turns = o[99] + 3 - warp() % 2 * 2;
  for (int turn = 0; turn < turns; ++turn) add_product(d, operands(turn));
  count_right(o, d, 0, turns);
}

// launch: 1 128 0
// expect: 128*4 0
__global__ void warps_take_different_branches(int* o) {
  float d[4] = {};
  add_product(d, operands(0));
  const bool goes_on = warp() == 1 || warp() == 2;
  if (goes_on) add_product(d, operands(1));
  count_right(o, d, 0, 1 + goes_on);
}

// Two sums grow in turn, and one is also read on the way.
// launch: 1 96 0
// expect: 384*3 0
__global__ void products_in_chains(int* o) {
  float first[4] = {}, second[4] = {};
  add_product(first, operands(0));
  add_product(second, operands(3));
  add_product(first, operands(1));
  const float early[4] = {first[0], first[1], first[2], first[3]};
  add_product(second, operands(4));
  add_product(first, operands(2));
  count_right(o, early, 0, 2);
  count_right(o, first, 0, 3);
  count_right(o, second, 3, 5);
}

// The first warp's numbers are infinite or NaN, and the third's are subnormal.
// launch: 1 128 0
// expect: 0 128*3
__global__ void warps_keep_to_their_own_numbers(int* o) {
  const float scale = warp() == 0 ? 1e30f : warp() == 2 ? 0x1p-24f : 1;
  float d[4] = {};
  add_product(d, operands(0, scale));
  if (warp() > 0) count_right(o, d, 0, 1, scale);
}

// Both warps run one loop, and each waits for the other's product.
// launch: 1 64 0
// expect: 128 128 4
__global__ void warps_multiply_in_turn(int* o) {
  float d[4] = {};
  for (int turn = 0; turn < 2 + o[99]; ++turn) {
    while (atomicAdd(o + 2, 0) != 2 * turn + warp()) {}
    add_product(d, operands(turn));
    __syncwarp();
    if (threadIdx.x % 32 == 0) atomicAdd(o + 2, 1);
  }
  count_right(o, d, 0, 2);
}

// AMD's MFMA has only signed bytes.
// launch: 1 96 0
// expect: 128*3 0
__global__ void unsigned_bytes_in_a_chain(int* o) {
  const auto a = [](int turn, int row, int k) { return unsigned(a_at(turn, row, k) * 23) & 255; };
  const auto b = [](int turn, int k, int column) { return unsigned(b_at(turn, k, column) * 19) & 255; };
  int d[4] = {1, 2, 3, 4};
#pragma unroll
  for (int turn = 0; turn < 2; ++turn) {
    unsigned upper = 0, lower = 0, column = 0;
    for (int i = 0; i < 4; ++i) {
      upper |= a(turn, quad(), 4 * place() + i) << 8 * i;
      lower |= a(turn, quad() + 8, 4 * place() + i) << 8 * i;
      column |= b(turn, 4 * place() + i, quad()) << 8 * i;
    }
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(upper), "r"(lower), "r"(column));
  }
  for (int i = 0; i < 4; ++i) {
    int sum = i + 1;
#pragma unroll 1
    for (int n = 0; n < 32; ++n)
      sum += a(n / 16, quad() + i / 2 * 8, n % 16) * b(n / 16, n % 16, 2 * place() + i % 2);
    atomicAdd(o + warp(), d[i] == sum);
  }
}

// More products in a row than AMD's back end takes in one piece. The third warp has no neighbour.
// launch: 1 96 0
// expect: 256*3 0
__global__ void signed_bytes_in_a_long_run(int* o) {
  // The four bytes that a lane holds of a line. B's columns are the lines from 16 on.
  const auto word = [](int turn, int line, int place) { return (warp() * 97 + line * 4 + place + 1) * 0x9e3779b1u + turn * 0x85ebca6bu; };
  int d[2][4] = {};
#pragma unroll
  for (int turn = 0; turn < 36; ++turn) {
    int (&sums)[4] = d[turn % 2];
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(word(turn, quad(), place())), "r"(word(turn, quad() + 8, place())), "r"(word(turn, 16 + quad(), place())));
  }
  const auto byte = [&](int turn, int line, int k) { return (signed char)(word(turn, line, k / 4) >> k % 4 * 8); };
#pragma unroll 1
  for (int i = 0; i < 8; ++i) {
    int sum = 0;
#pragma unroll 1
    for (int n = 0; n < 18 * 16; ++n) {
      const int turn = n / 16 * 2 + i / 4;
      sum += byte(turn, quad() + i % 4 / 2 * 8, n % 16) * byte(turn, 16 + 2 * place() + i % 2, n % 16);
    }
    atomicAdd(o + warp(), d[i / 4][i % 4] == sum);
  }
}
