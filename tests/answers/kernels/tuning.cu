// Code on either side of what the passes that tune GPU code may assume.
#include <stdarg.h>
#include <stdio.h>

struct Octet {
  unsigned char bytes[8];
};

__device__ __noinline__ int fold(const Octet& octet, bool is_aligned) {
  if (!is_aligned) return octet.bytes[0] + octet.bytes[7];
  const unsigned* words = reinterpret_cast<const unsigned*>(octet.bytes);
  return words[0] + words[1];
}

// A wide load stays behind the test of its alignment.
// launch: 1 6 0
// expect: 168297988 27 842018348 67 1515738708 107
__global__ void wide_only_if_aligned(int* o) {
  unsigned char* bytes = reinterpret_cast<unsigned char*>(o + 32);
  for (int k = threadIdx.x; k < 200; k += blockDim.x) bytes[k] = k;
  __syncthreads();
  const int at = threadIdx.x * 10;
  o[threadIdx.x] = fold(*reinterpret_cast<const Octet*>(bytes + at), at % 4 == 0);
}

__device__ __noinline__ int fold_local(const Octet& octet, bool is_aligned) {
  if (!is_aligned) return octet.bytes[1] * octet.bytes[6];
  const unsigned* words = reinterpret_cast<const unsigned*>(octet.bytes);
  return words[0] ^ words[1];
}

// The same, for local variables at an even and at an odd address.
// launch: 1 2 0
// expect: 201589764 24
__global__ void wide_only_if_aligned_local(int* o) {
  struct alignas(4) {
    Octet even;
    char gap;
    Octet odd;
  } both;
  for (int k = 0; k < 8; k++) both.even.bytes[k] = k + 1 + o[9], both.odd.bytes[k] = k + 2 + o[9];
  o[threadIdx.x] = threadIdx.x ? fold_local(both.odd, o[9]) : fold_local(both.even, !o[9]);
}

struct Triple {
  int a, b, c;
};

__device__ __noinline__ int sum_if(const Triple& triple, bool exists) {
  if (!exists) return -1;
  return triple.a * triple.b + triple.c / (triple.a + 1);
}

// Memory that a function does not read is not read for it.
// launch: 1 3 0
// expect: 0 -1 -1
__global__ void far_reference_unread(int* o) {
  const Triple* triples = reinterpret_cast<const Triple*>(o + 16);
  o[threadIdx.x] = sum_if(triples[threadIdx.x * (1ll << 34)], threadIdx.x == 0);
}

__device__ int or_minus_one(const int& x, bool exists) { return exists ? x : -1; }

__device__ __noinline__ int4 unpack(const int4& packed) {
  int4 value;
  memcpy(&value, &packed, sizeof value);
  return value;
}

// Nor for one that is inlined, and a reference that is only copied from may be misaligned.
// launch: 1 3 0
// expect: 0 -1 -1 0 16777216 65536
__global__ void references_promise_nothing(int* o) {
  o[threadIdx.x] = or_minus_one(o[16 + threadIdx.x * (1ll << 34)], threadIdx.x == 0);
  if (threadIdx.x == 0) o[36] = 1;
  __syncthreads();
  o[3 + threadIdx.x] =
      unpack(*reinterpret_cast<int4*>(reinterpret_cast<char*>(o + 32) + threadIdx.x)).w;
}

__device__ __attribute__((cold, noinline)) int seldom(int x) { return x * 3; }

// Functions that are optimised for size stand beside one that is optimised twice.
// launch: 1 4 0
// expect: 14 24 40 49
__global__ void cold_calls_beside_an_array(int* o) {
  int tile[6][6];
  for (int r = 0; r < 6; r++)
    for (int c = 0; c < 6; c++) tile[r][c] = r * threadIdx.x + c;
  for (int n = 0; n < 2 + threadIdx.x; n++)
    for (int r = 0; r < 6; r++)
      for (int c = 0; c < 6; c++) tile[r][c] += tile[c][r] % 5 + o[50 + r] * o[60 + c];
  assert(tile[3][3] >= 0);
  if (o[40]) printf("%d\n", seldom(o[41]));
  o[threadIdx.x] = tile[2][4] + tile[5][1];
}

// So they do beside a 128-bit division.
// launch: 1 3 0
// expect: -613566757 0 954437176
__global__ void cold_calls_beside_a_division(int* o) {
  if (o[40]) printf("%d\n", seldom(o[41]));
  o[threadIdx.x] = int((static_cast<unsigned __int128>(5) << 90) / (threadIdx.x + 7) >> 20);
}

// Memory of a run-time size is not an array of one byte, whichever bytes are picked.
// launch: 1 2 0
// expect: 15 12
// optional: gfx
__global__ void picks_from_alloca(int* o) {
  char* bytes = static_cast<char*>(__builtin_alloca(8 + o[9]));
  bytes[0] = 1, bytes[2] = 12, bytes[5] = 15;
  o[threadIdx.x] = bytes[threadIdx.x + o[9] ? 2 : 5];
}

__device__ int sum_of_squares(int n) {
  int* squares = static_cast<int*>(__builtin_alloca(n * sizeof(int)));
  for (int k = 0; k < n; k++) squares[k] = k * k;
  int sum = 0;
  for (int k = 0; k < n; k++) sum += squares[k * 7 % n];
  return sum;
}

// Each call gives its memory back.
// launch: 1 3 0
// expect: 149920 176420 228600
// optional: gfx
__global__ void alloca_in_a_loop(int* o) {
  int sum = 0;
  for (int round = 0; round < 60 + o[9]; round++)
    sum += sum_of_squares(20 + threadIdx.x + round % 3);
  o[threadIdx.x] = sum;
}

struct Mixed {
  char tag;
  double weight;
  int rest[3];
};

__device__ __noinline__ int weigh(int index, ...) {
  va_list list, again;
  va_start(list, index);
  va_copy(again, list);
  const int first = va_arg(list, int);
  const double second = va_arg(list, double);
  const Mixed third = va_arg(list, Mixed);
  const long long fourth = va_arg(list, long long);
  const int repeated = va_arg(again, int);
  va_end(again);
  va_end(list);
  return first + repeated + int(second * third.weight) + third.tag + third.rest[index] +
         (fourth >> 32);
}

// Variadic arguments of mixed sizes, a struct among them.
// launch: 1 3 0
// expect: 118 220 322
__global__ void variadic_mixture(int* o) {
  o[threadIdx.x] =
      weigh(threadIdx.x, char(threadIdx.x), 2.5f, Mixed{1, 4.0, {100, 200, 300}}, 7ll << 32);
}

__device__ __noinline__ void meet() { __syncthreads(); }

__device__ int swap_through(int* __restrict__ cells, void (*wait)()) {
  cells[threadIdx.x] = 1;
  wait();
  if (threadIdx.x == 0) cells[33] = 50;
  wait();
  return cells[threadIdx.x];
}

// `__restrict__` does not hide a write that a barrier behind a pointer brings.
// launch: 1 64 0
// expect: 1*33 50 1*30
__global__ void restrict_and_a_barrier_by_pointer(int* o) {
  o[threadIdx.x] = swap_through(o + 64, meet);
}

// Nor one that inline PTX brings, though nvcc lets it.
// launch: 1 64 0
// expect: 7*64
// skip: nvcc
__global__ void restrict_and_a_barrier_in_ptx(int* __restrict__ o) {
  const int before = o[64];
  asm volatile("bar.sync 1, 64;" ::: "memory");
  if (threadIdx.x == 63) o[threadIdx.x + 1] = 7;
  asm volatile("bar.sync 1, 64;" ::: "memory");
  o[threadIdx.x] = o[64] - before;
}

// A label may start as AMD's opcodes do.
// launch: 1 3 0
// expect: 0 1 3
__global__ void labels_like_amd_opcodes(int* o) {
  int sum = 0, left = threadIdx.x;
  asm volatile(
      "{ .reg .pred p;\n"
      "global_top:\n"
      "  setp.eq.s32 p, %1, 0; @p bra\n"
      "  s_end;\n"
      "  add.s32 %0, %0, %1; sub.s32 %1, %1, 1; bra global_top;\n"
      "s_end: }"
      : "+r"(sum), "+r"(left));
  o[threadIdx.x] = sum;
}

__device__ const int long_table[20000] = {11, 22, 33};

// A table that is merely `const` may be larger than constant memory.
// launch: 1 4 0
// expect: 11 22 33 0
__global__ void table_past_constant_memory(int* o) {
  o[threadIdx.x] = long_table[threadIdx.x + o[9]];
}

struct NarrowFirst {
  char tag;
  double value;
};
struct NarrowLast {
  double value;
  int tag;
};
__device__ __noinline__ void unpack_structs(int* o, ...) {
  va_list list;
  va_start(list, o);
  o[0] = va_arg(list, int);
  const NarrowFirst first = va_arg(list, NarrowFirst);
  const NarrowLast last = va_arg(list, NarrowLast);
  o[1] = first.tag, o[2] = first.value, o[3] = last.value, o[4] = last.tag;
  o[5] = va_arg(list, int);
  const float4 wide = va_arg(list, float4);
  o[6] = wide.x, o[7] = wide.w;
  o[8] = va_arg(list, int);
  va_end(list);
}

// A struct keeps its own alignment and its padding, and a lone member does not.
// nvcc reads such structs from other offsets than it writes them to.
// launch: 1 1 0
// expect: 1..10
// skip: nvcc
__global__ void structs_among_variadic_arguments(int* o) {
  const NarrowLast local = {0, 9 + o[100]};
  unpack_structs(o, 1, NarrowFirst{2, 3}, NarrowLast{4, 5}, 6, make_float4(7, 0, 0, 8), local.tag);
}

__device__ __noinline__ void triple(int* to, const int* from, int count) {
  for (int i = 0; i < count; i++) to[i] = 3 * from[i] + 1;
}

// A loop may take 16 bytes at a time only where its rows are aligned and do not overlap. These lie
// apart, lie on each other, overlap either way, and are misaligned.
// launch: 5 1 0
// expect: 532 532 2044 532 532
__global__ void rows_that_overlap(int* o) {
  const int shifts[] = {32, 0, 4, -4, 33};
  int *from = o + 128 * blockIdx.x + 64, *to = from + shifts[blockIdx.x], count = 19 + o[5];
  for (int i = 0; i < count; i++) from[i] = i;
  triple(to, from, count);
  for (int i = 0; i < count; i++) o[blockIdx.x] += to[i];
}
