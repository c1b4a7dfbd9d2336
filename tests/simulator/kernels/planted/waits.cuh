// Threads that wait for the wrong others, or for ever.

KERNEL(barrier_in_a_branch) {
  const int i = global_index();
  if (BUG(threadIdx.x < 16, true)) __syncthreads();  // !
  if (i < n) out[i] = i;                             // !
}

KERNEL(barrier_in_each_branch) {
  if (BUG(threadIdx.x, blockIdx.x) % 2) {
    atomicAdd(out, 1);
    __syncthreads();  // !
  } else {
    __syncthreads();  // !
    atomicAdd(out + 1, 1);
  }
}

KERNEL(barrier_in_an_uneven_loop) {
  int sum = 0;
  for (int start = 0; start + BUG(threadIdx.x, 0) < n; start += 64) {
    if (start + threadIdx.x < n) sum += in[start + threadIdx.x];
    __syncthreads();  // !
  }
  atomicAdd(out, sum);  // !
}

KERNEL(shuffle_from_outside_the_mask) {
  if (threadIdx.x >= 16) return;
  const int value = __shfl_sync(0xffff, in[threadIdx.x], BUG(20, 10));  // !
  out[16 * blockIdx.x + threadIdx.x] = value;                           // !
}

KERNEL(shuffle_from_a_lane_that_returned) {
  const int i = global_index();
  if (BUG(i >= n, false)) return;
  int sum = i < n ? in[i] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(all_lanes, sum, step);  // !
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);                                          // !
}

KERNEL(lane_outside_its_own_mask) {
  if (threadIdx.x < BUG(17, 16))
    out[17 * blockIdx.x + threadIdx.x] = __ballot_sync(0xffff, n);  // !
}

KERNEL(mask_names_lanes_at_a_barrier) {
  int value = threadIdx.x;
  if (threadIdx.x < 16) value = __shfl_xor_sync(BUG(all_lanes, 0xffff), value, 1);  // !
  __syncthreads();                                                                  // !
  atomicAdd(out, value);
}

KERNEL(endless_loop) {
  int sum = 0;
  for (unsigned char k = 0; k < BUG(n + 100, n); ++k) {  // !
    for (int repeat = 0; repeat < 9; ++repeat) sum += in[k % n];
  }
  atomicAdd(out, sum);
}

KERNEL(flag_that_nobody_sets) {
  if (global_index() == 32) atomicExch(&out[BUG(1, 0)], 1);
  if (global_index() != 0) return;
  while (atomicAdd(out, 0) == 0) {  // !
  }
}

KERNEL(barrier_for_too_many) {
  asm volatile("bar.sync 1, %0;" : : "n"(BUG(96, 64)));  // !
}

__device__ int digits(int value, const int* bases) {  // !
  if (value == BUG(-1, 0)) return 0;
  return bases[digits(value / 10, bases) % 8];
}
KERNEL(endless_recursion) {
  if (global_index() == 0) out[0] = digits(n, in);
}
