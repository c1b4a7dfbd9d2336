// The primitives under C names, for IR that did not come from our headers. docs/primitives.md
// describes them.
//
// No kernel includes this file: the build compiles it as CUDA, whatever the module's language, and
// links those that the module declares. So a warp has 32 lanes here on every target.
#pragma once

#include "wave.h"

#define __GPU_PRIMITIVE(Result, name) \
  extern "C" __device__ __attribute__((always_inline, nodebug)) Result __gpu_##name

namespace __gpu {

#define __GPU_AXES(name, primitive)                           \
  __GPU_PRIMITIVE(u32, name##_x)() { return primitive<0>(); } \
  __GPU_PRIMITIVE(u32, name##_y)() { return primitive<1>(); } \
  __GPU_PRIMITIVE(u32, name##_z)() { return primitive<2>(); }
__GPU_AXES(thread_idx, thread_idx)
__GPU_AXES(block_idx, block_idx)
__GPU_AXES(block_dim, block_dim)
__GPU_AXES(grid_dim, grid_dim)

__GPU_PRIMITIVE(u32, thread_rank)() { return linear_thread(); }
__GPU_PRIMITIVE(u64, thread_cycles)() { return cycles(); }
__GPU_PRIMITIVE(void, thread_pause)(u32 nanoseconds) { pause(nanoseconds); }

__GPU_PRIMITIVE(void, block_sync)() { barrier(); }
__GPU_PRIMITIVE(u32, block_sync_count)(bool predicate) { return barrier_count(predicate); }
__GPU_PRIMITIVE(void, block_meet)() { loose_barrier(); }
__GPU_PRIMITIVE(u32, block_meet_count)(bool predicate) { return loose_barrier_count(predicate); }
__GPU_PRIMITIVE(u32, block_dynamic_bytes)() { return dynamic_shared_bytes(); }

__GPU_PRIMITIVE(u32, lane_count)() { return wave_size(); }
__GPU_PRIMITIVE(u32, lane_id)() { return lane_id(); }
__GPU_PRIMITIVE(void, lane_sync)() { wave_sync(whole_wave()); }
__GPU_PRIMITIVE(u64, lane_ballot)(bool predicate) { return ballot(whole_wave(), predicate); }
__GPU_PRIMITIVE(u32, lane_read)(u64 lanes, u32 value, u32 from) {
  return read_lane(lanes, value, from);
}
__GPU_PRIMITIVE(u32, lane_fetch)(u32 value, u32 from) { return gpu::bpermute(from, value); }
__GPU_PRIMITIVE(u32, lane_send)(u32 value, u32 to) { return gpu::permute(to, value); }

#define __GPU_WAVE_SHUFFLE(name, Kind)                                             \
  __GPU_PRIMITIVE(u32, lane_shuffle_##name)(u32 value, u32 operand) {              \
    return shuffle_word<Shuffle::Kind>(whole_wave(), value, operand, wave_size()); \
  }
__GPU_WAVE_SHUFFLE(up, up)
__GPU_WAVE_SHUFFLE(down, down)
__GPU_WAVE_SHUFFLE(xor, butterfly)

__GPU_PRIMITIVE(u32, warp_lane)() { return lane_id() - warp_start(); }
__GPU_PRIMITIVE(u32, warp_active)() { return to_warp_mask(active_lanes()); }
__GPU_PRIMITIVE(void, warp_sync)(u32 mask) { wave_sync(to_wave_mask(mask)); }
__GPU_PRIMITIVE(u32, warp_ballot)(u32 mask, bool predicate) {
  return to_warp_mask(ballot(to_wave_mask(mask), predicate));
}
__GPU_PRIMITIVE(bool, warp_any)(u32 mask, bool predicate) {
  return vote_any(to_wave_mask(mask), predicate);
}
__GPU_PRIMITIVE(bool, warp_all)(u32 mask, bool predicate) {
  return vote_all(to_wave_mask(mask), predicate);
}

#define __GPU_SHUFFLE(name, Kind)                                                          \
  __GPU_PRIMITIVE(u32, warp_shuffle_##name)(u32 mask, u32 value, u32 operand, u32 width) { \
    return shuffle_word<Shuffle::Kind>(to_wave_mask(mask), value, operand, width);         \
  }
__GPU_SHUFFLE(idx, index)
__GPU_SHUFFLE(up, up)
__GPU_SHUFFLE(down, down)
__GPU_SHUFFLE(xor, butterfly)

#define __GPU_MATCH(T)                                           \
  __GPU_PRIMITIVE(u32, warp_match_##T)(u32 mask, T value) {      \
    return to_warp_mask(match_lanes(to_wave_mask(mask), value)); \
  }
__GPU_MATCH(u32)
__GPU_MATCH(u64)

#define __GPU_REDUCE(name, Op, T)                                   \
  __GPU_PRIMITIVE(T, warp_reduce_##name##_##T)(u32 mask, T value) { \
    return reduce_lanes<Atomic::Op>(to_wave_mask(mask), value);     \
  }
__GPU_REDUCE(add, add, u32)
__GPU_REDUCE(min, min, u32)
__GPU_REDUCE(max, max, u32)
__GPU_REDUCE(min, min, i32)
__GPU_REDUCE(max, max, i32)
__GPU_REDUCE(and, bit_and, u32)
__GPU_REDUCE(or, bit_or, u32)
__GPU_REDUCE(xor, bit_xor, u32)

// Returns the expression with `S` as the scope. A constant leaves one arm after inlining, and a
// number that is no scope counts as the widest.
#define __GPU_IN_SCOPE(scope, ...)       \
  switch (scope) {                       \
    case Scope::block: {                 \
      constexpr Scope S = Scope::block;  \
      return __VA_ARGS__;                \
    }                                    \
    case Scope::device: {                \
      constexpr Scope S = Scope::device; \
      return __VA_ARGS__;                \
    }                                    \
    default: {                           \
      constexpr Scope S = Scope::system; \
      return __VA_ARGS__;                \
    }                                    \
  }

// A GPU's atomic instructions do not work on a thread's own memory.
__GPU_PRIMITIVE(bool, atomic_reaches)([[maybe_unused]] const void* address) {
#ifdef __GPU_TARGET_CPU__
  return true;
#else
  return !__isLocal(address);
#endif
}

__GPU_PRIMITIVE(void, atomic_fence)(Scope scope) { __GPU_IN_SCOPE(scope, fence<S>()) }

using f32 = float;
using f64 = double;

#define __GPU_UPDATE(name, Op, T)                                              \
  __GPU_PRIMITIVE(T, atomic_##name##_##T)(T * address, T value, Scope scope) { \
    __GPU_IN_SCOPE(scope, atomic<Atomic::Op, S>(address, value))               \
  }
#define __GPU_WORD_ATOMICS(T, Signed)                                                              \
  __GPU_PRIMITIVE(T, atomic_load_##T)(const T* address, Scope scope){__GPU_IN_SCOPE(               \
      scope, atomic_load<S>(address))} __GPU_PRIMITIVE(void, atomic_store_##T)(T * address,        \
                                                                               T value,            \
                                                                               Scope scope){       \
      __GPU_IN_SCOPE(scope, atomic_store<S>(address, value))} __GPU_PRIMITIVE(T,                   \
                                                                              atomic_cas_##T)(     \
      T * address, T expected, T desired, Scope scope){__GPU_IN_SCOPE(                             \
      scope, compare_exchange<S>(address, expected, desired))} __GPU_UPDATE(exchange, exchange, T) \
      __GPU_UPDATE(add, add, T) __GPU_UPDATE(and, bit_and, T) __GPU_UPDATE(or, bit_or, T)          \
          __GPU_UPDATE(xor, bit_xor, T) __GPU_UPDATE(min, min, T) __GPU_UPDATE(max, max, T)        \
              __GPU_UPDATE(min, min, Signed) __GPU_UPDATE(max, max, Signed)
__GPU_WORD_ATOMICS(u32, i32)
__GPU_WORD_ATOMICS(u64, i64)
__GPU_UPDATE(inc, increment, u32)
__GPU_UPDATE(dec, decrement, u32)
__GPU_UPDATE(add, add, f32)
__GPU_UPDATE(add, add, f64)

#define __GPU_APPROXIMATION(name, T) \
  __GPU_PRIMITIVE(T, math_##name##_##T)(T x) { return math::name(x); }
__GPU_APPROXIMATION(exp2_approx, f32)
__GPU_APPROXIMATION(log2_approx, f32)
__GPU_APPROXIMATION(rsqrt_approx, f32)
__GPU_APPROXIMATION(sin_approx, f32)
__GPU_APPROXIMATION(cos_approx, f32)
__GPU_APPROXIMATION(tanh_approx, f32)
__GPU_APPROXIMATION(exp2_flushed, f32)
__GPU_APPROXIMATION(log2_flushed, f32)
__GPU_APPROXIMATION(sqrt_flushed, f32)
__GPU_APPROXIMATION(rcp_flushed, f32)
__GPU_APPROXIMATION(rcp_flushed, f64)
__GPU_APPROXIMATION(rsqrt_flushed, f32)
__GPU_APPROXIMATION(rsqrt_flushed, f64)
__GPU_PRIMITIVE(f32, math_divide_approx_f32)(f32 a, f32 b) { return math::divide_approx(a, b); }
__GPU_PRIMITIVE(f32, math_divide_flushed_f32)(f32 a, f32 b) { return math::divide_flushed(a, b); }

}  // namespace __gpu

#include "report_primitives.h"
