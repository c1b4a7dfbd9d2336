// Barriers, asynchronous copies and matrices in inline PTX.

#include <cuda_fp16.h>

#define PTX(text, ...) asm volatile(text __VA_ARGS__ : "memory")

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// launch: 1 96 0
// expect: 32 0 1 1 95..96 0..95
__global__ void barriers_for_all(int* o) {
  __shared__ int ring[96];
  const unsigned t = threadIdx.x;
  ring[(t + 1) % 96] = t;
  PTX("bar.sync 3;", ::);
  o[4 + t] = ring[t];
  int count, all, any, none;
  PTX("{ .reg .pred p, q; setp.lt.u32 p, %4, 32; bar.red.popc.u32 %0, 0, p;"
      "  bar.red.and.pred q, 0, p; selp.s32 %1, 1, 0, q;"
      "  barrier.red.or.aligned.pred q, 0, p; selp.s32 %2, 1, 0, q;"
      "  setp.eq.u32 p, %4, 96; barrier.cta.red.and.pred q, 1, !p; selp.s32 %3, 1, 0, q; }",
      : "=r"(count), "=r"(all), "=r"(any), "=r"(none) : "r"(t));
  if (t == 0) o[0] = count, o[1] = all, o[2] = any, o[3] = none;
}

// One warp fills a buffer for another, three times. The third takes no part.
// launch: 2 96 0
// expect: 0 6 12 18 24
__global__ void named_barriers(int* o) {
  __shared__ int buffer[32];
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int sum = 0;
  for (int round = 1; round <= 3 && warp < 2; ++round) {
    if (warp == 0) {
      if (round > 1) PTX("bar.sync 2, 64;", ::);
      buffer[31 - lane] = (31 - lane) * round;
      PTX("bar.arrive 1, %0;", : : "n"(64));
    } else {
      PTX("barrier.sync %0, 64;", : : "r"(warp));
      sum += buffer[lane];
      if (round < 3) PTX("barrier.arrive 2, 64;", ::);
    }
  }
  if (warp == 1 && blockIdx.x == 1) o[lane] = sum;
}

// Two pairs of warps count apart, twice, and the fifth warp takes no part.
// launch: 1 160 0
// expect: 22 1 0 13 1 0 21 1 0 13 1 0 0 0 0
__global__ void counted_reductions(int* o) {
  const unsigned t = threadIdx.x, pair = t / 64;
  for (int round = 0; round < 2 && pair < 2; ++round) {
    int count, any, all;
    PTX("{ .reg .pred p, q; setp.eq.u32 p, %4, 0; bar.red.popc.u32 %0, %3, 64, p;"
        "  barrier.red.or.pred q, %3, 64, p; selp.s32 %1, 1, 0, q;"
        "  bar.red.and.pred q, %3, 64, p; selp.s32 %2, 1, 0, q; }",
        : "=r"(count), "=r"(any), "=r"(all) : "r"(1 + pair), "r"(t % (3 + 2 * round)));
    int* own = o + 6 * pair + 3 * round;
    if (t % 64 == 40) own[0] = count, own[1] = any, own[2] = all;
  }
}

__device__ void copy16(void* to, const void* from) {
  PTX("cp.async.cg.shared.global [%0], [%1], 16;", : : "r"(shared_address(to)), "l"(from));
}
__device__ __noinline__ void commit() { PTX("cp.async.commit_group;", ::); }

__global__ void count_up(int* o) {
  for (int i = 0; i < 1024; ++i) o[1024 + i] = i;
}

// Two stages are in flight while a third is read. With 100 groups, the simulator's queue goes round.
// launch: 1 2 0
// setup: count_up
// expect: 40100 39700
__global__ void a_pipeline_of_copies(int* o) {
  __shared__ int4 stages[3][2];
  const int4* from = (const int4*)(o + 1024) + threadIdx.x;
  int sum = 0;
  for (int step = 0; step < 102; ++step) {
    if (step < 100) copy16(&stages[step % 3][threadIdx.x], from + 2 * step);
    commit();
    PTX("cp.async.wait_group 2;", ::);
    __syncthreads();
    if (step >= 2) sum += stages[(step - 2) % 3][1 - threadIdx.x].y;
    __syncthreads();
  }
  o[threadIdx.x] = sum;
}

__device__ void await(unsigned barrier, int parity) {
  PTX("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "  @!done bra again; }",
      : : "r"(barrier), "r"(parity));
}

// launch: 1 64 0
// setup: count_up
// expect: 252 7 0 1 3
__global__ void mbarriers(int* o) {
  __shared__ unsigned long long barriers[2];
  __shared__ int4 rows[64];
  const unsigned t = threadIdx.x, all = shared_address(barriers), own = all + 8;
  if (t == 0) PTX("mbarrier.init.shared.b64 [%0], 64;", : : "r"(all));
  __syncthreads();

  copy16(rows + t, o + 1024 + 4 * t);
  PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", : : "r"(all));
  await(all, 0);
  if (t == 0) o[0] = rows[63].x;
  if (t == 40) rows[0].w = 7;
  PTX("{ .reg .b64 token; .reg .pred done; mbarrier.arrive.b64 token, [%0];"
      "  again: mbarrier.test_wait.b64 done, [%0], token; @!done bra again; }",
      : : "l"(barriers));
  if (t != 0) return;
  o[1] = rows[0].w;

  // Bytes keep a phase open too, and a thread that drops out is not expected again.
  PTX("{ .reg .b64 token; .reg .pred done; mbarrier.init.shared.b64 [%3], 4;"
      "  mbarrier.arrive_drop.shared.b64 _, [%3]; mbarrier.arrive.shared.b64 _, [%3], 2;"
      "  mbarrier.arrive.expect_tx.shared.b64 token, [%3], 32;"
      "  mbarrier.test_wait.shared.b64 done, [%3], token; selp.s32 %0, 1, 0, done;"
      "  mbarrier.complete_tx.shared.b64 [%3], 32;"
      "  mbarrier.test_wait.shared.b64 done, [%3], token; selp.s32 %1, 1, 0, done;"
      "  mbarrier.arrive.noComplete.shared.b64 token, [%3], 1; mbarrier.pending_count.b64 %2, token;"
      "  mbarrier.inval.shared.b64 [%3]; }",
      : "=r"(o[2]), "=r"(o[3]), "=r"(o[4]) : "r"(own));
}

// launch: 1 64 0
// expect: 42
__global__ void a_message_behind_fences(int* o) {
  if (threadIdx.x == 63) {
    o[2] = 42;
    PTX("fence.acq_rel.gpu; red.relaxed.gpu.global.add.s32 [%0], 1;", : : "l"(o + 1));
  } else if (threadIdx.x == 0) {
    for (int flag = 0; flag == 0;) PTX("ld.global.acquire.gpu.b32 %0, [%1];", : "=r"(flag) : "l"(o + 1));
    PTX("membar.gl; griddepcontrol.wait;", ::);
    o[0] = o[2];
  }
}

// Warps with different roles meet from different statements.
// launch: 1 96 0
// expect: 7*64
__global__ void one_barrier_in_several_places(int* o) {
  __shared__ int given[32];
  const unsigned t = threadIdx.x;
  if (t >= 64) {
    given[t - 64] = 7;
    PTX("barrier.sync 0;", ::);
    PTX("bar.sync 5;", ::);
  } else {
    PTX("barrier.sync 0;", ::);
    o[t] = given[t % 32];
    PTX("bar.sync 5;", ::);
  }
}

__device__ void arrive(unsigned barrier) { PTX("mbarrier.arrive.shared.b64 _, [%0];", : : "r"(barrier)); }

// One warp fills two stages in turn, and another empties them. Each has one lane that arrives.
template <bool AwaitsOwnStage>
__device__ void hand_over(int* o) {
  __shared__ unsigned long long barriers[4];
  __shared__ int stages[2][32];
  const unsigned lane = threadIdx.x % 32, full = shared_address(barriers), empty = full + 16;
  if (threadIdx.x < 4) PTX("mbarrier.init.shared.b64 [%0], 1;", : : "r"(full + 8 * lane));
  __syncthreads();
  for (int step = 0; step < (AwaitsOwnStage ? 6 : 2); ++step) {
    const int stage = step % 2, parity = step / 2 % 2;
    if (threadIdx.x < 32) {
      await(empty + 8 * stage, parity ^ 1);
      stages[stage][lane] = step;
    } else {
      await(full + 8 * (AwaitsOwnStage ? stage : 0), parity);
      o[lane] += stages[stage][31 - lane];
    }
    __syncwarp();
    if (lane == 0) arrive((threadIdx.x < 32 ? full : empty) + 8 * stage);
  }
}

// launch: 1 64 0
// expect: 15*32
__global__ void stages_are_handed_over(int* o) { hand_over<true>(o); }

#define MULTIPLY(d, a, b)                                                                        \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3},"             \
               "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                   \
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                  \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

// Each warp multiplies 16 by 32 by 8 in fragments, and counts where plain loops agree.
// launch: 1 96 0
// expect: 384
__global__ void a_product_of_fragments(int* o) {
  __shared__ __align__(16) half a[16][32], b[3][32][8];
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int i = threadIdx.x; i < 512; i += 96) a[i / 32][i % 32] = i * i % 13 - 6;
  for (int i = threadIdx.x; i < 768; i += 96) b[i / 256][i / 8 % 32][i % 8] = i * 7 % 11 - 5;
  __syncthreads();
  float d[4] = {};
  for (int k = 0; k < 32; k += 16) {
    unsigned x[4], y[2];
    PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];",
        : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
        : "r"(shared_address(&a[lane % 16][k + lane / 16 * 8])));
    PTX("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];",
        : "=r"(y[0]), "=r"(y[1]) : "l"(b[warp][k + lane % 16]));
    MULTIPLY(d, x, y);
  }
  for (int i = 0; i < 4; ++i) {
    float sum = 0;
    for (int k = 0; k < 32; ++k)
      sum += float(a[lane / 4 + i / 2 * 8][k]) * float(b[warp][k][lane % 4 * 2 + i % 2]);
    atomicAdd(o, sum == d[i]);
  }
}

// The simulator finds the rest.

// launch: 1 64 0
// fails: data race
// skip: cpu cuda hip nvcc
__global__ void a_wait_for_the_wrong_stage(int* o) { hand_over<false>(o); }

// launch: 1 128 0
// fails: data race
// skip: cpu cuda hip nvcc
__global__ void a_read_across_named_barriers(int* o) {
  __shared__ int values[128];
  values[threadIdx.x] = threadIdx.x;
  PTX("bar.sync %0, 64;", : : "r"(1 + threadIdx.x / 64));
  o[threadIdx.x] = values[threadIdx.x % 64];
}

// launch: 1 64 0
// fails: divergent barrier
// skip: cpu cuda hip nvcc
__global__ void barriers_of_different_numbers(int*) {
  if (threadIdx.x < 32)
    PTX("bar.sync 1;", ::);
  else
    __syncthreads();
}

// launch: 1 1 0
// fails: use of data that an asynchronous copy has not delivered
// skip: cpu cuda hip nvcc
__global__ void a_read_before_the_wait(int* o) {
  __shared__ int4 stages[2];
  copy16(stages, o + 4), commit();
  copy16(stages + 1, o + 8), commit();
  PTX("cp.async.wait_group 1;", ::);
  o[0] = stages[0].x + stages[1].x;
}

// launch: 1 32 0
// fails: misaligned
// skip: cpu cuda hip nvcc
__global__ void a_misaligned_row(int* o) {
  __shared__ int4 rows[33];
  rows[threadIdx.x] = {};
  PTX("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];", : "=r"(o[threadIdx.x]) : "l"(&rows[threadIdx.x].z));
}

// launch: 1 32 0
// fails: index 7 of shared `rows`, whose length is 7
// skip: cpu cuda hip nvcc
__global__ void a_row_out_of_bounds(int* o) {
  __shared__ int4 rows[7];
  PTX("stmatrix.sync.aligned.m8n8.x1.b16 [%0], {%1};", : : "l"(rows + threadIdx.x), "r"(1));
}

// launch: 1 32 0
// fails: not all lanes of the warp reach
// skip: cpu cuda hip nvcc
__global__ void a_product_without_all_lanes(int* o) {
  const unsigned ones[4] = {1, 1, 1, 1};
  float d[4] = {};
  if (threadIdx.x < 31) MULTIPLY(d, ones, ones);
  o[threadIdx.x] = d[0] + d[1];
}
