// The syntax of inline PTX, and what lives between statements. tests/ptx checks each instruction.

// launch: 1 1 0
// expect: 49 26 32 -3 1069547520 1056964608 7 -5 16 3
__global__ void literals_and_constant_operands(int* o) {
  asm("mov.u32 %0, 0x1F + 010 + 0b11 + 7U;" : "=r"(o[0]));
  asm("mov.u32 %0, 32 - %1 * 3;" : "=r"(o[1]) : "n"(2));
  asm("mov.u32 %0, WARP_SZ;" : "=r"(o[2]));
  asm("mov.s32 %0, -7 / 2;" : "=r"(o[3]));
  float sum, half;
  asm("add.f32 %0, 0f3F800000, .5; cvt.rn.f32.f64 %1, 0d3FE0000000000000;" : "=f"(sum), "=f"(half));
  o[4] = __float_as_int(sum), o[5] = __float_as_int(half);
  asm("cvt.u32.u%2 %0, %1;" : "=r"(o[6]) : "r"(0x107 + o[99]), "n"(8));
  long long wide;
  asm("mov.s64 %0, %1;" : "=l"(wide) : "n"(-5));
  o[7] = wide >> 40 == -1 ? wide : 0;
  asm("add.u32 %0, %1 + 6, 0;" : "=r"(o[8]) : "r"(10 + o[99]));
  asm("mov.u32 %0, 1 ? (.u64)-1 >> 62 : 0;" : "=r"(o[9]));
}

// launch: 1 1 0
// expect: 1 2 1 30 34 51 1122867 -2
__global__ void scopes_and_vectors(int* o) {
  asm("{ .reg .b32 t; mov.b32 t, 1; { .reg .b32 t; mov.b32 t, 2; mov.b32 %1, t; } mov.b32 %0, t; }"
      : "=r"(o[0]), "=r"(o[1]));
  asm("{ .reg .b32 r<3>; .reg .pred p, q; mov.b32 r2, 5; setp.lt.and.s32 p|q, r2, 4, 1;\n"
      "selp.b32 %0, 1, 0, !p; @!q mov.b32 %0, 9; /* a comment; */ } // and another\n"
      : "=r"(o[2]));
  asm volatile(
      "{ .reg .v2 .b32 v; mov.b32 v.x, 10; mov.b32 v.y, 20; st.v2.b32 [%1 + 400], v;"
      "  .reg .b32 a, b; ld.v2.b32 {a, b}, [%1 + 4 * 100]; add.s32 %0, a, b; }"
      : "=r"(o[3])
      : "l"(o)
      : "memory");
  short low, high;
  asm("mov.b32 {%0, _}, %2; mov.b32 {_, %1}, %2;" : "=h"(low), "=h"(high) : "r"(0x330022 + o[99]));
  o[4] = low, o[5] = high;
  asm("{ .reg .b8 a, b; mov.b16 {a, b}, 0x2233; mov.b32 %0, {a, b, 0x11, 0}; }" : "=r"(o[6]));
  asm("cvt.s8.s32 %0, %1;" : "=r"(o[7]) : "r"(254 + o[99]));
}

// launch: 1 4 0
// expect: 0 2 6 12
__global__ void labels_belong_to_their_braces(int* o) {
  int sum = 0;
  for (int round = 0; round < 2 + o[99]; ++round)
    asm("{ .reg .pred p; .reg .s32 left; mov.s32 left, %1;\n"
        "again: { bra again; trap; again: }\n"
        "  add.s32 %0, %0, left; sub.s32 left, left, 1; setp.gt.s32 p, left, 0; @p bra again; }"
        : "+r"(sum)
        : "r"(threadIdx.x));
  o[threadIdx.x] = sum;
}

// launch: 1 2 0
// expect: 1 1 1 7 7 7
__global__ void a_register_outlives_its_statement(int* o) {
  asm volatile("{ .reg .pred %odd;");
  asm volatile("setp.ne.u32 %%odd, %0, 0;" ::"r"(threadIdx.x));
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    int value = 1;
    asm volatile("@%%odd mov.b32 %0, 7;" : "+r"(value));
    o[3 * threadIdx.x + i] = value;
  }
  asm volatile("}");
}

__device__ __forceinline__ void open_choice(bool is_chosen) {
  asm volatile("{ .reg .pred %chosen;");
  asm volatile("setp.ne.u32 %%chosen, %0, 0;" ::"r"(int(is_chosen)));
}
__device__ __forceinline__ void choose(int& to, int value) {
  asm volatile("@%%chosen mov.b32 %0, %1;" : "+r"(to) : "r"(value));
}
__device__ __forceinline__ void close_choice() { asm volatile("}"); }

// launch: 1 2 0
// expect: 0 2 0 1 0 3
__global__ void a_register_crosses_functions(int* o) {
  int a = 0, b = 0, c = 0;
  open_choice(threadIdx.x == 1);
  choose(a, 1);
  open_choice(threadIdx.x == 0);
  choose(b, 2);
  close_choice();
  choose(c, 3);
  close_choice();
  o += 3 * threadIdx.x;
  o[0] = a, o[1] = b, o[2] = c;
}

template <bool Up>
struct Mode {
  static constexpr const char text[] = ".rzi";
};
template <>
struct Mode<true> {
  static constexpr const char text[] = ".rpi";
};
template <bool Up>
__device__ int whole(float x) {
  int result;
  asm("cvt%2.s32.f32 %0, %1;" : "=r"(result) : "f"(x), "C"(Mode<Up>::text));
  return result;
}

// launch: 1 1 0
// expect: 3 4 1 2 2 3
__global__ void wide_registers_and_strings(int* o) {
  unsigned __int128 swapped, value = 4 + o[99];
  value = ((value << 32 | 3) << 32 | 2) << 32 | 1;
  asm("{ .reg .b64 a, b; mov.b128 {a, b}, %1; mov.b128 %0, {b, a}; }" : "=q"(swapped) : "q"(value));
  asm volatile("st.b128 [%0], %1;" ::"l"(o), "q"(swapped) : "memory");
  o[4] = whole<false>(2.5f + o[99]), o[5] = whole<true>(2.5f + o[99]);
}

#define STEP(name, instruction)                                                \
  __device__ __forceinline__ unsigned name(unsigned a, unsigned b) {           \
    asm volatile(instruction " %0, %0, %1;" : "+r"(a) : "r"(b));               \
    return a;                                                                  \
  }
STEP(first_sum, "add.cc.u32")
STEP(next_sum, "addc.cc.u32")
STEP(first_difference, "sub.cc.u32")
STEP(next_difference, "subc.cc.u32")

__device__ __noinline__ uint3 minus(uint3 a, unsigned b) {
  a.x = first_difference(a.x, b), a.y = next_difference(a.y, 0), a.z = next_difference(a.z, 0);
  return a;
}

// Each thread has a flag of its own, which also outlasts a barrier.
// launch: 1 2 0
// expect: -1 -1 5 -2 -1 5 0 0 6 -1 -1 5
__global__ void the_carry_crosses_functions(int* o) {
  uint3 sum;
  sum.x = first_sum(~0u, threadIdx.x);
  __syncthreads();
  sum.y = next_sum(~0u, 0), sum.z = next_sum(5, 0);
  ((uint3*)o)[2 * threadIdx.x] = sum;
  ((uint3*)o)[2 * threadIdx.x + 1] = minus(sum, 1);
}

#ifdef __CUDA_ARCH__
struct Limbs {
  static const int n = 3;
  static __device__ int count(int start, int n = n) { return start + n + Limbs::n; }
};
#endif

// Big-integer libraries rely on these two liberties of nvcc's.
// launch: 1 1 0
// expect: 16 18 5 6
__global__ void what_nvcc_forgives(int* o) {
#ifdef __CUDA_ARCH__
  o[0] = Limbs::count(10), o[1] = Limbs::count(10, 5);
  asm("mov.u32 %0, %2; mov.u32 %1, %3;" : "=r"(o[2]) "=r"(o[3]) : "r"(5) "r"(6));
#endif
}

#define SPECIAL(name) asm volatile("mov.u32 %0, %%" #name ";" : "=r"(*o++))

// launch: 2x3x4 5x6x2 0
// expect: 2 1 1 5 6 2 1 2 3 2 3 4 5 1 32 31 63 -64 -32
__global__ void special_registers(int* o) {
  const int rank = (threadIdx.z * 6 + threadIdx.y) * 5 + threadIdx.x;
  if (rank != 37 || blockIdx.x * blockIdx.y * blockIdx.z != 6) return;
  SPECIAL(tid.x); SPECIAL(tid.y); SPECIAL(tid.z); SPECIAL(ntid.x); SPECIAL(ntid.y); SPECIAL(ntid.z);
  SPECIAL(ctaid.x); SPECIAL(ctaid.y); SPECIAL(ctaid.z);
  SPECIAL(nctaid.x); SPECIAL(nctaid.y); SPECIAL(nctaid.z);
  SPECIAL(laneid);
  unsigned long long before, after;
  asm volatile("mov.u64 %0, %%clock64; nanosleep.u32 100; mov.u64 %1, %%clock64;" : "=l"(before), "=l"(after));
  *o++ = after > before;
  SPECIAL(lanemask_eq); SPECIAL(lanemask_lt); SPECIAL(lanemask_le); SPECIAL(lanemask_gt);
  SPECIAL(lanemask_ge);
}

// launch: 1 1 0
// expect: 1 1 1
__global__ void registers_of_the_device(int* o) {
  unsigned own, count, warps;
  asm("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid; mov.u32 %2, %%nwarpid;"
      : "=r"(own), "=r"(count), "=r"(warps));
  o[0] = own < count, o[1] = warps >= 32;
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("fence.proxy.alias; nanosleep.u32 1000; mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now == start);
  o[2] = now > start;
}

// launch: 1 2 48
// expect: 48 0 1
__global__ void exit_ends_one_thread(int* o) {
  if (threadIdx.x == 1) asm volatile("exit;");
  o += threadIdx.x;
  SPECIAL(dynamic_smem_size);
  o[1] = 1;
}

[[noreturn]] __device__ __noinline__ void leave() {
  asm volatile("exit;");
  __builtin_unreachable();
}
__device__ __noinline__ int& descend(int* o, int depth) {
  if (depth == 0 && threadIdx.x % 3 == 1) leave();
  if (depth == 0) return o[threadIdx.x];
  int& own = descend(o, depth - 1);
  return ++own;
}

// launch: 1 6 0
// expect: 10 0 12 10 0 12
__global__ void exit_leaves_every_call(int* o) { descend(o, threadIdx.x % 3) += 10; }

__device__ __noinline__ void store_dynamic_size(int* o) { SPECIAL(dynamic_smem_size); }

// launch: 1 1 100
// expect: 100 5
__global__ void dynamic_size_beside_static_memory(int* o) {
  __shared__ volatile char fixed[3];
  extern __shared__ int dynamic[];
  fixed[o[99]] = 2, dynamic[o[99]] = 3;
  store_dynamic_size(o);
  o[1] = fixed[0] + dynamic[0];
}

// launch: 1 1 16
// expect: 11 22 33 1 1 0 0 1 44 0
__global__ void shared_addresses(int* o) {
  __shared__ int fixed[4];
  extern __shared__ int dynamic[];
  int local[2] = {o[99], o[98]};
  fixed[2] = 11, dynamic[3] = 22;
  const unsigned at = __cvta_generic_to_shared(fixed);
  asm volatile("ld.shared.u32 %0, [%1 + 8];" : "=r"(o[0]) : "r"(at) : "memory");
  asm volatile("{ .reg .u64 wide; .reg .u32 at; cvta.to.shared.u64 wide, %1; cvt.u32.u64 at, wide;"
               "  ld.shared.u32 %0, [at + 12]; }"
               : "=r"(o[1])
               : "l"(dynamic)
               : "memory");
  *(int*)__cvta_shared_to_generic(at + 4) = 33;
  o[2] = fixed[1];
  const void* pointers[] = {fixed, dynamic + 3, o, local + o[99]};
  for (int i = 0; i < 4; ++i) o[3 + i] = __isShared(pointers[i + o[99]]);
  asm volatile("{ .reg .pred p; .reg .u64 a; cvta.shared.u64 a, %1; isspacep.shared p, a; selp.u32 %0, 1, 0, p; }"
               : "=r"(o[7])
               : "l"((unsigned long long)at));
  asm volatile("{ .reg .u64 a; cvta.to.global.u64 a, %0; prefetch.global.L2 [a]; st.global.u32 [a], 44; }" ::"l"(o + 8)
               : "memory");
  o[9] = at >> 24;
}

// Each half of the warp is by itself.
// launch: 1 64 0
// expect: 47 1 15 616 0 48 0 983040 872 16
__global__ void masks_of_half_a_warp(int* o) {
  const unsigned t = threadIdx.x, mask = t & 16 ? 0xffff0000 : 0xffff;
  int read, is_in_range, votes, sum, leader;
  asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, 1, 0x1000, %3; selp.s32 %1, 1, 0, p; }"
               : "=r"(read), "=r"(is_in_range)
               : "r"(t + (t < 48)), "r"(mask));
  asm volatile("{ .reg .pred p; setp.ge.u32 p, %1, 4; vote.sync.ballot.b32 %0, !p, %2; }"
               : "=r"(votes)
               : "r"(t % 16), "r"(mask));
  asm volatile("redux.sync.add.u32 %0, %1, %2;" : "=r"(sum) : "r"(t - 1), "r"(mask));
  asm volatile("{ .reg .pred p; elect.sync %0|p, %1; }" : "=r"(leader) : "r"(mask));
  if (t != 47 && t != 48) return;
  o += 5 * (t - 47);
  o[0] = read, o[1] = is_in_range, o[2] = votes, o[3] = sum, o[4] = leader;
}

// launch: 1 1 0
// expect: 1
// left out: gfx cpu sim
__global__ void what_is_not_translated(int* o) {
  asm volatile("pmevent 0;");
  o[0] = 1;
}

#line 995
// The statement's line is the one reported.
// launch: 1 1 0
// fails: inline_ptx.cu:1000
// skip: cuda hip nvcc
__global__ void a_trap(int* o) {
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %0, 0; @p trap; }" ::"r"(o[0]));
}

#line 1996
// launch: 1 1 0
// fails: inline_ptx.cu:2000
// skip: cpu cuda hip nvcc
__global__ void a_load_out_of_bounds(int* o) {
  asm volatile("ld.global.u32 %0, [%1 + 16384];" : "=r"(o[0]) : "l"(o));
}

// What is not chosen may be uninitialised.
// launch: 1 1 0
// expect: 5 5
__global__ void a_choice_is_no_use(int* o) {
  __shared__ float values[2];
  values[o[99]] = 5;
  float chosen;
  asm("{ .reg .pred p; setp.eq.s32 p, %3, 0; selp.f32 %0, %1, %2, p; }"
      : "=f"(chosen)
      : "f"(values[0]), "f"(values[1]), "r"(o[99]));
  o[0] = chosen;
  asm("prmt.b32 %0, %1, %2, 0x3210;" : "=f"(chosen) : "f"(values[0]), "f"(values[1]));
  o[1] = chosen;
}

// So may one of two numbers that are converted together.
// launch: 1 1 0
// expect: 15360 56 15360
__global__ void half_of_a_pair_is_enough(int* o) {
  __shared__ float values[2];
  values[o[99]] = 1;
  unsigned halves;
  unsigned short bytes;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(values[1]), "f"(values[0]));
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(values[1]), "f"(values[0]));
  o[0] = (halves & 0xffff) + o[99], o[1] = (bytes & 0xff) + o[99];
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"((unsigned short)o[1]));
  o[2] = halves;
}
