// The primitives of NVIDIA GPUs.
#pragma once

// The build replaces this call with a hidden kernel argument.
extern "C" __device__ __gpu::Channel* __gpu_channel() __attribute__((const));

namespace __gpu {

#define __GPU_AXES(name, reg)                  \
  template <int Axis>                          \
  __GPU_INLINE u32 name() {                    \
    if constexpr (Axis == 0)                   \
      return __nvvm_read_ptx_sreg_##reg##_x(); \
    else if constexpr (Axis == 1)              \
      return __nvvm_read_ptx_sreg_##reg##_y(); \
    else                                       \
      return __nvvm_read_ptx_sreg_##reg##_z(); \
  }
__GPU_AXES(thread_idx, tid)
__GPU_AXES(block_idx, ctaid)
__GPU_AXES(block_dim, ntid)
__GPU_AXES(grid_dim, nctaid)
#undef __GPU_AXES

__GPU_INLINE u32 linear_thread() {
  return (thread_idx<2>() * block_dim<1>() + thread_idx<1>()) * block_dim<0>() + thread_idx<0>();
}
__GPU_INLINE u32 wave_size() { return 32; }
__GPU_INLINE u32 lane_id() { return __nvvm_read_ptx_sreg_laneid(); }

__GPU_INLINE void barrier() { __syncthreads(); }
__GPU_INLINE u32 barrier_count(bool predicate) { return __nvvm_bar0_popc(predicate); }

// Those two are undefined unless a warp's lanes come to the same instruction. These are not.
#define __GPU_NATIVE_LOOSE_BARRIER
__GPU_INLINE void loose_barrier() { __nvvm_barrier_sync(0); }
__GPU_INLINE u32 loose_barrier_count(bool predicate) {
  u32 count;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }"
               : "=r"(count)
               : "r"(u32(predicate))
               : "memory");
  return count;
}

__GPU_INLINE u32 dynamic_shared_bytes() {
  u32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

__GPU_INLINE u32 member_mask(u64 lanes) { return u32(lanes); }
__GPU_INLINE u32 member_mask(Converged) { return __nvvm_activemask(); }

template <class Lanes>
__GPU_INLINE void wave_sync(Lanes lanes) {
  __nvvm_bar_warp_sync(member_mask(lanes));
}

template <class Lanes>
__GPU_INLINE u32 read_lane(Lanes lanes, u32 value, u32 from_lane) {
  return __nvvm_shfl_sync_idx_i32(member_mask(lanes), value, from_lane, 31);
}

template <class Lanes>
__GPU_INLINE u64 ballot(Lanes lanes, bool predicate) {
  return __nvvm_vote_ballot_sync(member_mask(lanes), predicate);
}

#define __GPU_NATIVE_ACTIVE_LANES
__GPU_INLINE u64 active_lanes() { return __nvvm_activemask(); }

#define __GPU_NATIVE_VOTE
template <class Lanes>
__GPU_INLINE bool vote_any(Lanes lanes, bool predicate) {
  return __nvvm_vote_any_sync(member_mask(lanes), predicate);
}
template <class Lanes>
__GPU_INLINE bool vote_all(Lanes lanes, bool predicate) {
  return __nvvm_vote_all_sync(member_mask(lanes), predicate);
}

#define __GPU_NATIVE_SHUFFLE
template <Shuffle Kind, class Lanes>
__GPU_INLINE u32 shuffle_word(Lanes lanes, u32 value, u32 operand, u32 width) {
  const u32 mask = member_mask(lanes);
  const u32 segment = (32 - width) << 8;
  if constexpr (Kind == Shuffle::index)
    return __nvvm_shfl_sync_idx_i32(mask, value, operand, segment | 31);
  else if constexpr (Kind == Shuffle::up)
    return __nvvm_shfl_sync_up_i32(mask, value, operand, segment);
  else if constexpr (Kind == Shuffle::down)
    return __nvvm_shfl_sync_down_i32(mask, value, operand, segment | 31);
  else
    return __nvvm_shfl_sync_bfly_i32(mask, value, operand, segment | 31);
}

#if __GPU_SM__ >= 700
#define __GPU_NATIVE_MATCH
__GPU_INLINE u64 match_lanes(u64 lanes, u32 value) {
  return __nvvm_match_any_sync_i32(u32(lanes), value);
}
__GPU_INLINE u64 match_lanes(u64 lanes, u64 value) {
  return __nvvm_match_any_sync_i64(u32(lanes), value);
}
#endif

#if __GPU_SM__ >= 800
#define __GPU_NATIVE_REDUCE
template <Atomic Op, class T>
__GPU_INLINE T reduce_lanes(u64 lanes, T value) {
  constexpr bool is_signed = __is_signed(T);
  const u32 mask = u32(lanes);
  if constexpr (Op == Atomic::add) return __nvvm_redux_sync_add(value, mask);
  if constexpr (Op == Atomic::min && is_signed) return __nvvm_redux_sync_min(value, mask);
  if constexpr (Op == Atomic::max && is_signed) return __nvvm_redux_sync_max(value, mask);
  if constexpr (Op == Atomic::min && !is_signed) return __nvvm_redux_sync_umin(value, mask);
  if constexpr (Op == Atomic::max && !is_signed) return __nvvm_redux_sync_umax(value, mask);
  if constexpr (Op == Atomic::bit_and) return __nvvm_redux_sync_and(value, mask);
  if constexpr (Op == Atomic::bit_or) return __nvvm_redux_sync_or(value, mask);
  if constexpr (Op == Atomic::bit_xor) return __nvvm_redux_sync_xor(value, mask);
}
#endif

template <Scope S>
__GPU_INLINE void fence() {
  if constexpr (S == Scope::block)
    __nvvm_membar_cta();
  else if constexpr (S == Scope::device)
    __nvvm_membar_gl();
  else
    __nvvm_membar_sys();
}

// LLVM drops the scope of an atomic operation on this target. That leaves read-modify-writes with
// the device's, and from LLVM 20 on compare-and-swap with the system's. The rest is written out.
#define __GPU_PTX_ATOM(S, instruction, ...)                         \
  if constexpr (S == Scope::block)                                  \
    asm volatile("atom.cta." instruction : __VA_ARGS__ : "memory"); \
  else if constexpr (S == Scope::device)                            \
    asm volatile("atom." instruction : __VA_ARGS__ : "memory");     \
  else                                                              \
    asm volatile("atom.sys." instruction : __VA_ARGS__ : "memory")

#define __GPU_NATIVE_COMPARE_EXCHANGE
template <Scope S, class T>
__GPU_INLINE T compare_exchange(T* address, T expected, T desired) {
  T old;
#define __GPU_CAS(type, reg)                                                                      \
  __GPU_PTX_ATOM(S, "cas." type " %0, [%1], %2, %3;", "=" reg(old) : "l"(address), reg(expected), \
                 reg(desired))
  if constexpr (sizeof(T) == 2) {
#if __GPU_SM__ >= 700
    __GPU_CAS("b16", "h");
#else
    // LLVM makes this of a 32-bit one.
    old = expected;
    __atomic_compare_exchange_n(address, &old, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
  } else if constexpr (sizeof(T) == 4) {
    __GPU_CAS("b32", "r");
  } else {
    __GPU_CAS("b64", "l");
  }
#undef __GPU_CAS
  return old;
}

template <Atomic Op, Scope S, class T>
constexpr bool has_native_atomic =
    (S != Scope::device && sizeof(T) >= 4) || Op == Atomic::increment || Op == Atomic::decrement;

template <Atomic Op, Scope S, class T>
__GPU_INLINE T native_atomic(T* address, T value) {
  if constexpr (S == Scope::device && Op == Atomic::increment)
    return __nvvm_atom_inc_gen_ui(address, value);
  if constexpr (S == Scope::device && Op == Atomic::decrement)
    return __nvvm_atom_dec_gen_ui(address, value);

  T old;
#define __GPU_RMW(condition, instruction, reg)                                                \
  if constexpr (condition) {                                                                  \
    __GPU_PTX_ATOM(S, instruction " %0, [%1], %2;", "=" reg(old) : "l"(address), reg(value)); \
  }
#define __GPU_INTEGER_RMW(condition, instruction)                                  \
  __GPU_RMW(condition&& __is_integral(T) && sizeof(T) == 4, instruction "32", "r") \
  __GPU_RMW(condition&& __is_integral(T) && sizeof(T) == 8, instruction "64", "l")
  __GPU_RMW(Op == Atomic::add && __is_same(T, float), "add.f32", "f")
  __GPU_RMW(Op == Atomic::add && __is_same(T, double), "add.f64", "d")
  __GPU_RMW(Op == Atomic::increment, "inc.u32", "r")
  __GPU_RMW(Op == Atomic::decrement, "dec.u32", "r")
  __GPU_INTEGER_RMW(Op == Atomic::add, "add.u")
  __GPU_INTEGER_RMW(Op == Atomic::exchange, "exch.b")
  __GPU_INTEGER_RMW(Op == Atomic::min && __is_signed(T), "min.s")
  __GPU_INTEGER_RMW(Op == Atomic::max && __is_signed(T), "max.s")
  __GPU_INTEGER_RMW(Op == Atomic::min && !__is_signed(T), "min.u")
  __GPU_INTEGER_RMW(Op == Atomic::max && !__is_signed(T), "max.u")
  __GPU_INTEGER_RMW(Op == Atomic::bit_and, "and.b")
  __GPU_INTEGER_RMW(Op == Atomic::bit_or, "or.b")
  __GPU_INTEGER_RMW(Op == Atomic::bit_xor, "xor.b")
#undef __GPU_INTEGER_RMW
#undef __GPU_RMW
  return old;
}

__GPU_INLINE u64 cycles() { return __nvvm_read_ptx_sreg_clock64(); }
__GPU_INLINE void pause(u32 nanoseconds) {
#if __GPU_SM__ >= 700
  __nvvm_nanosleep(nanoseconds);
#endif
}

__GPU_INLINE Channel* channel() { return __gpu_channel(); }

[[noreturn]] __GPU_INLINE void exit_thread() {
  __nvvm_exit();
  __builtin_unreachable();
}

}  // namespace __gpu
