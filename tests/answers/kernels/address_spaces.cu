// Which memory a pointer leads to, and addresses within each kind.

__constant__ int first[3] = {1, 2, 3};
__constant__ __align__(16) int second[4] = {4, 5, 6, 7};
__device__ int variable;

#define IS_IN(space, pointer, bit)                                              \
  asm("{ .reg .pred p; isspacep." space " p, %1; @p or.b32 %0, %0, " #bit "; }" \
      : "+r"(by_ptx)                                                            \
      : "l"(pointer))

// 1 for global, 2 for shared, 4 for constant and 8 for local memory.
__device__ __noinline__ int space_of(const void* p) {
  int by_ptx = 0;
  IS_IN("global", p, 1);
  IS_IN("shared", p, 2);
  IS_IN("const", p, 4);
  IS_IN("local", p, 8);
  const int by_call = __isGlobal(p) + 2 * __isShared(p) + 4 * __isConstant(p) + 8 * __isLocal(p);
  return by_ptx == by_call ? by_call : -1;
}

__device__ __noinline__ int space_of_own_array(int index) {
  int own[4] = {index};
  return space_of(own + index);
}

__device__ void classify(int* o, bool waits) {
  __shared__ int tile[4];
  int local[4] = {};
  const void* pointers[] = {o, &variable, tile + 3, first + 2, second, local + 3, nullptr};
  if (waits) __syncthreads();
  for (int i = 0; i < 7; ++i) o[i] = space_of(pointers[i + o[99]]);
  o[7] = space_of_own_array(o[99]);
}

// launch: 1 1 0
// expect: 1 1 2 4 4 8 1 8
__global__ void each_pointer_is_in_one_space(int* o) { classify(o, false); }

// launch: 1 2 0
// expect: 1 1 2 4 4 8 1 8 1 1 2 4 4 8 1 8
__global__ void the_same_after_a_barrier(int* o) { classify(o + 8 * threadIdx.x, true); }

// launch: 1 1 0
// expect: 3 6 7 6 22 0
__global__ void constant_addresses(int* o) {
  const unsigned start = __cvta_generic_to_constant(first + o[99]);
  asm("ld.const.u32 %0, [%1 + 8];" : "=r"(o[0]) : "r"(start));
  asm("{ .reg .u64 a; cvta.to.const.u64 a, %2; ld.const.v2.u32 {%0, %1}, [a + 8]; }"
      : "=r"(o[1]), "=r"(o[2])
      : "l"(second + o[99]));
  const unsigned begin = __cvta_generic_to_constant(second);
  const unsigned end = __cvta_generic_to_constant(second + 4 + o[99]);
  o[3] = *(const int*)__cvta_constant_to_generic(begin + 8);
  for (unsigned at = begin; at < begin + 16; at += 4) o[4] += *(int*)__cvta_constant_to_generic(at);
  o[5] = begin % 16 + (__cvta_constant_to_generic(end) != second + 4);
}

__device__ void use_local_addresses(int* o, bool waits) {
  __align__(16) int local[4] = {10, 11, 12, int(threadIdx.x)};
  const unsigned at = __cvta_generic_to_local(local + o[99]);
  if (waits) __syncthreads();
  asm volatile("ld.local.v2.u32 {%0, %1}, [%2 + 8];" : "=r"(o[0]), "=r"(o[1]) : "r"(at) : "memory");
  asm volatile("{ .reg .u64 a; cvta.to.local.u64 a, %0; st.local.u32 [a + 4], 21; }" ::"l"(local)
               : "memory");
  *(int*)__cvta_local_to_generic(at) = 20;
  o[2] = local[o[99]], o[3] = local[o[99] + 1], o[4] = at % 16;
}

// launch: 1 2 0
// expect: 12 0 20 21 0 12 1 20 21 0
__global__ void local_addresses(int* o) { use_local_addresses(o + 5 * threadIdx.x, false); }

// launch: 1 2 0
// expect: 12 0 20 21 0 12 1 20 21 0
__global__ void local_addresses_outlast_a_barrier(int* o) {
  use_local_addresses(o + 5 * threadIdx.x, true);
}
