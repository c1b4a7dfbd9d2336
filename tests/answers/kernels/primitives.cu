// The primitives, reached as IR from another front end reaches them: through declarations alone.

using u32 = unsigned;
using u64 = unsigned long long;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;

#define DECLARE(Result, name, ...) extern "C" __device__ Result __gpu_##name(__VA_ARGS__);
#define AXES(name) DECLARE(u32, name##_x) DECLARE(u32, name##_y) DECLARE(u32, name##_z)
AXES(thread_idx) AXES(block_idx) AXES(block_dim) AXES(grid_dim)
DECLARE(u32, thread_rank)
DECLARE(u64, thread_cycles)
DECLARE(void, thread_pause, u32)
DECLARE(void, block_sync)
DECLARE(u32, block_sync_count, bool)

// launch: 2x3x4 5x6x7 0
// expect: 3 4 5 1 2 3 5 6 7 2 3 4
// skip: nvcc
__global__ void indices(int* o) {
  const bool is_last = __gpu_block_idx_x() * __gpu_block_idx_y() * __gpu_block_idx_z() == 6;
  if (!is_last || __gpu_thread_rank() != (5 * 6 + 4) * 5 + 3) return;
#define WRITE(name) *o++ = __gpu_##name##_x(), *o++ = __gpu_##name##_y(), *o++ = __gpu_##name##_z()
  WRITE(thread_idx), WRITE(block_idx), WRITE(block_dim), WRITE(grid_dim);
}

// launch: 1 96 0
// expect: 32 1..96 0
// skip: nvcc
__global__ void barriers(int* o) {
  __shared__ int ring[96];
  const u32 t = __gpu_thread_rank();
  ring[t] = t;
  __gpu_block_sync();
  o[1 + t] = ring[(t + 1) % 96];
  const u32 count = __gpu_block_sync_count(t % 3 == 0);
  if (t == 95) o[0] = count;
}

DECLARE(u32, warp_lane)
DECLARE(u32, warp_active)
DECLARE(void, warp_sync, u32)
DECLARE(u32, warp_ballot, u32, bool)
DECLARE(bool, warp_any, u32, bool)
DECLARE(bool, warp_all, u32, bool)
#define SHUFFLE(name) DECLARE(u32, warp_shuffle_##name, u32, u32, u32, u32)
SHUFFLE(idx) SHUFFLE(up) SHUFFLE(down) SHUFFLE(xor)
DECLARE(u32, warp_match_u32, u32, u32)
DECLARE(u32, warp_match_u64, u32, u64)
#define REDUCE(name, T) DECLARE(T, warp_reduce_##name##_##T, u32, T)
REDUCE(add, u32) REDUCE(min, u32) REDUCE(max, u32) REDUCE(min, i32) REDUCE(max, i32)
REDUCE(and, u32) REDUCE(or, u32) REDUCE(xor, u32)

// What thread 41 sees, in the upper half of a wave of 64.
// launch: 1 64 0
// expect: 9 1 7 0 1 1 0 43 39 45 40 3840 65280 1520 32 63 -8 23 32 63 32 42
// skip: nvcc
__global__ void warps(int* o) {
  __shared__ u32 posted[64];
  const u32 t = __gpu_thread_rank(), all = ~0u;
  const auto note = [&](u32 value) {
    if (t == 41) *o++ = value;
  };
  note(__gpu_warp_lane());
  note(__gpu_warp_active() >> 9 & 1);
  note(__gpu_warp_ballot(all, t < 35));
  note(__gpu_warp_any(all, t == 3));
  note(__gpu_warp_any(all, t == 63));
  note(__gpu_warp_all(all, t > 3));
  note(__gpu_warp_all(all, t < 63));
  note(__gpu_warp_shuffle_idx(all, t, 3, 8));
  note(__gpu_warp_shuffle_up(all, t, 2, 32));
  note(__gpu_warp_shuffle_down(all, t, 4, 32));
  note(__gpu_warp_shuffle_xor(all, t, 1, 32));
  note(__gpu_warp_match_u32(all, t / 4));
  note(__gpu_warp_match_u64(all, u64(t / 8) << 32));
  note(__gpu_warp_reduce_add_u32(all, t));
  note(__gpu_warp_reduce_min_u32(all, t));
  note(__gpu_warp_reduce_max_u32(all, t));
  note(__gpu_warp_reduce_min_i32(all, t - 40));
  note(__gpu_warp_reduce_max_i32(all, t - 40));
  note(__gpu_warp_reduce_and_u32(all, t));
  note(__gpu_warp_reduce_or_u32(all, t));
  note(__gpu_warp_reduce_xor_u32(all, t + 1) & 63);
  posted[t] = t;
  __gpu_warp_sync(all);
  note(posted[t ^ 3]);
}

// On AMD this needs the lane scheduler.
// launch: 1 4 0
// expect: 11 20 13 22
// skip: nvcc
__global__ void lanes_meet_across_a_branch(int* o) {
  const u32 t = __gpu_thread_rank();
  if (t % 2 == 0)
    o[t] = __gpu_warp_shuffle_xor(15, t + 20, 1, 32);
  else
    o[t] = __gpu_warp_shuffle_xor(15, t + 10, 1, 32);
}

DECLARE(void, atomic_fence, u32)
#define UPDATE(name, T) DECLARE(T, atomic_##name##_##T, T*, T, u32)
#define ATOMICS(T, Signed)                                                                       \
  DECLARE(T, atomic_load_##T, const T*, u32) DECLARE(void, atomic_store_##T, T*, T, u32)         \
  DECLARE(T, atomic_cas_##T, T*, T, T, u32) UPDATE(exchange, T) UPDATE(add, T) UPDATE(and, T)    \
  UPDATE(or, T) UPDATE(xor, T) UPDATE(min, T) UPDATE(max, T) UPDATE(min, Signed) UPDATE(max, Signed)
ATOMICS(u32, i32) ATOMICS(u64, i64)
UPDATE(inc, u32) UPDATE(dec, u32) UPDATE(add, f32) UPDATE(add, f64)

// Each block takes one scope, and each operation returns what the one before it left.
#define CHAIN(T, Signed)                                       \
  const u32 scope = __gpu_block_idx_x();                       \
  T* word = (T*)(o + 64) + scope;                              \
  o += 12 * scope;                                             \
  __gpu_atomic_store_##T(word, 5, scope);                      \
  *o++ = __gpu_atomic_cas_##T(word, 4, 9, scope);              \
  *o++ = __gpu_atomic_cas_##T(word, 5, 6, scope);              \
  *o++ = __gpu_atomic_exchange_##T(word, 7, scope);            \
  *o++ = __gpu_atomic_add_##T(word, 7, scope);                 \
  *o++ = __gpu_atomic_and_##T(word, 11, scope);                \
  *o++ = __gpu_atomic_or_##T(word, 3, scope);                  \
  *o++ = __gpu_atomic_xor_##T(word, 6, scope);                 \
  *o++ = __gpu_atomic_max_##T(word, -4, scope);                \
  *o++ = __gpu_atomic_min_##T(word, 2, scope);                 \
  *o++ = __gpu_atomic_min_##Signed((Signed*)word, -3, scope);  \
  *o++ = __gpu_atomic_max_##Signed((Signed*)word, 1, scope);   \
  *o++ = __gpu_atomic_load_##T(word, scope);

// launch: 3 1 0
// expect: 5 5 6 7 14 10 11 13 -4 2 -3 1 5 5 6 7 14 10 11 13 -4 2 -3 1 5 5 6 7 14 10 11 13 -4 2 -3 1
// skip: nvcc
__global__ void atomics_of_32_bits(int* o) { CHAIN(u32, i32) }

// launch: 3 1 0
// expect: 5 5 6 7 14 10 11 13 -4 2 -3 1 5 5 6 7 14 10 11 13 -4 2 -3 1 5 5 6 7 14 10 11 13 -4 2 -3 1
// skip: nvcc
__global__ void atomics_of_64_bits(int* o) { CHAIN(u64, i64) }

// The sums are 64.0f and 128.0.
// launch: 4 32 0
// expect: 8 2 1115684864 0 0 1080033280
// skip: nvcc
__global__ void contended_atomics(int* o) {
  __gpu_atomic_inc_u32((u32*)o, 9, 1);
  __gpu_atomic_dec_u32((u32*)o + 1, 9, 1);
  __gpu_atomic_add_f32((f32*)o + 2, 0.5f, 1);
  __gpu_atomic_add_f64((f64*)o + 2, 1.0, 1);
}

// launch: 1 64 0
// expect: 64 0 1
// skip: nvcc
__global__ void a_lock_within_a_warp(int* o) {
  const u64 start = __gpu_thread_cycles();
  while (__gpu_atomic_cas_u32((u32*)o + 1, 0, 1, 1) != 0) __gpu_thread_pause(20);
  __gpu_atomic_fence(1);
  if (++o[0] == 64) o[2] = __gpu_thread_cycles() != start;
  __gpu_atomic_fence(1);
  __gpu_atomic_store_u32((u32*)o + 1, 0, 1);
}

DECLARE(bool, atomic_reaches, const void*)

// launch: 1 1 0
// expect: 1 1
// skip: nvcc
__global__ void atomics_reach_buffers_and_shared_memory(int* o) {
  __shared__ int staged;
  o[0] = __gpu_atomic_reaches(o);
  o[1] = __gpu_atomic_reaches(&staged);
}

#define MATH(name, T) DECLARE(T, math_##name##_##T, T)
MATH(exp2_approx, f32) MATH(log2_approx, f32) MATH(rsqrt_approx, f32) MATH(sin_approx, f32)
MATH(cos_approx, f32) MATH(tanh_approx, f32) MATH(exp2_flushed, f32) MATH(log2_flushed, f32)
MATH(rsqrt_flushed, f32) MATH(sqrt_flushed, f32) MATH(rcp_flushed, f32)
MATH(rsqrt_flushed, f64) MATH(rcp_flushed, f64)
DECLARE(f32, math_divide_approx_f32, f32, f32)
DECLARE(f32, math_divide_flushed_f32, f32, f32)

// In hundredths, at 0.7.
// launch: 1 1 0
// expect: 162 -51 120 64 76 60 162 -51 120 84 143 120 143 429 429
// skip: nvcc
__global__ void approximations(int* o) {
  const f32 x = 0.7f + o[100];
  const f64 results[] = {
      __gpu_math_exp2_approx_f32(x),   __gpu_math_log2_approx_f32(x),
      __gpu_math_rsqrt_approx_f32(x),  __gpu_math_sin_approx_f32(x),
      __gpu_math_cos_approx_f32(x),    __gpu_math_tanh_approx_f32(x),
      __gpu_math_exp2_flushed_f32(x),  __gpu_math_log2_flushed_f32(x),
      __gpu_math_rsqrt_flushed_f32(x), __gpu_math_sqrt_flushed_f32(x),
      __gpu_math_rcp_flushed_f32(x),   __gpu_math_rsqrt_flushed_f64(x),
      __gpu_math_rcp_flushed_f64(x),   __gpu_math_divide_approx_f32(3, x),
      __gpu_math_divide_flushed_f32(3, x)};
  for (const f64 result : results) *o++ = lrint(100 * result);
}

#line 996
// The simulator names the line of the call.
// launch: 1 1 0
// fails: primitives.cu:1001
// skip: cpu cuda hip nvcc
__global__ void an_atomic_out_of_bounds(int* o) {
  __gpu_atomic_add_u32((u32*)o + 4096, 1, 1);
}

#line 1996
// The odd lanes are not in the mask.
// launch: 1 4 0
// fails: primitives.cu:2001
// skip: cpu cuda hip nvcc
__global__ void a_shuffle_from_an_absent_lane(int* o) {
  if (threadIdx.x % 2 == 0 && __gpu_warp_shuffle_xor(5, 1, 1, 32)) o[0] = 1;
}
