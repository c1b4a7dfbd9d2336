// The functions of `util_ptx.cuh`, written on the primitives.
#pragma once

#include "../hide_macros.inc"

#include "lanes.h"

namespace __GPU_CUB {

__GPU_INLINE unsigned LaneId() { return __gpu::lane_id() - __gpu::warp_start(); }
__GPU_INLINE unsigned WarpId() { return __gpu::linear_thread() / __gpu::warp_size(); }

__GPU_INLINE __gpu::WarpMask LaneMaskLt() { return (__gpu::WarpMask(1) << LaneId()) - 1; }
__GPU_INLINE __gpu::WarpMask LaneMaskLe() { return (__gpu::WarpMask(2) << LaneId()) - 1; }
__GPU_INLINE __gpu::WarpMask LaneMaskGt() {
  return ~LaneMaskLe() & __gpu::low_lanes(__gpu::warp_size());
}
__GPU_INLINE __gpu::WarpMask LaneMaskGe() {
  return ~LaneMaskLt() & __gpu::low_lanes(__gpu::warp_size());
}

// The lanes of a warp's logical warp with that number.
template <int Width, int Architecture = 0>
__GPU_INLINE __gpu::WarpMask WarpMask(unsigned logical_warp) {
  const bool has_several = detail::is_power_of_two(Width) && Width < __gpu::warp_size();
  return __gpu::low_lanes(Width) << (has_several ? logical_warp * Width : 0);
}

__GPU_INLINE int RowMajorTid(int dim_x, int dim_y, int dim_z) {
  return (dim_z == 1 ? 0 : __gpu::thread_idx<2>() * dim_x * dim_y) +
         (dim_y == 1 ? 0 : __gpu::thread_idx<1>() * dim_x) + __gpu::thread_idx<0>();
}

__GPU_INLINE void CTA_SYNC() { __gpu::barrier(); }
__GPU_INLINE int CTA_SYNC_AND(int predicate) { return __syncthreads_and(predicate); }
__GPU_INLINE int CTA_SYNC_OR(int predicate) { return __syncthreads_or(predicate); }
__GPU_INLINE void WARP_SYNC(__gpu::WarpMask mask) { __syncwarp(mask); }
__GPU_INLINE int WARP_ANY(int predicate, __gpu::WarpMask mask) {
  return __any_sync(mask, predicate);
}
__GPU_INLINE int WARP_ALL(int predicate, __gpu::WarpMask mask) {
  return __all_sync(mask, predicate);
}
__GPU_INLINE __gpu::WarpMask WARP_BALLOT(int predicate, __gpu::WarpMask mask) {
  return __ballot_sync(mask, predicate);
}

namespace detail {
// hipCUB takes a mask of 32 bits for waves of 64, and ignores it.
template <__gpu::Shuffle Kind, int Width, class T>
__GPU_INLINE T shuffle_under(__gpu::u64 mask, T value, unsigned operand) {
  const __gpu::u64 lanes = __gpu::is_hip && !__GPU_NVPTX_OR(true, false)
                               ? __gpu::ballot(__gpu::Converged{}, true)
                               : __gpu::to_wave_mask(mask);
  return detail::shuffle_bytes<Kind>(lanes, value, operand, Lanes<Width>::stride());
}
}  // namespace detail

// A lane whose source lies before `first` or after `last` keeps its value.
template <int Width, class T>
__GPU_INLINE T ShuffleUp(T value, int distance, int first, __gpu::u64 mask) {
  const T lower = detail::shuffle_under<__gpu::Shuffle::up, Width>(mask, value, distance);
  return int(detail::Lanes<Width>::rank()) - distance >= first ? lower : value;
}
template <int Width, class T>
__GPU_INLINE T ShuffleDown(T value, int distance, int last, __gpu::u64 mask) {
  const T higher = detail::shuffle_under<__gpu::Shuffle::down, Width>(mask, value, distance);
  return int(detail::Lanes<Width>::rank()) + distance <= last ? higher : value;
}
template <int Width, class T>
__GPU_INLINE T ShuffleIndex(T value, int from, __gpu::u64 mask) {
  return detail::shuffle_under<__gpu::Shuffle::index, Width>(mask, value, from);
}

// The lanes of a whole warp whose labels have the same low bits.
template <int Bits>
__GPU_INLINE __gpu::WarpMask MatchAny(unsigned label) {
  __gpu::WarpMask same = __gpu::low_lanes(__gpu::warp_size());
  __GPU_UNROLL
  for (int bit = 0; bit < Bits; ++bit) {
    const bool is_set = label >> bit & 1;
    const __gpu::WarpMask set = __ballot_sync(~__gpu::WarpMask(0), is_set);
    same &= is_set ? set : ~set;
  }
  return same;
}

template <class Bits>
__GPU_INLINE unsigned BFE(Bits source, unsigned start, unsigned count) {
  if (start >= sizeof(Bits) * 8) return 0;
  return unsigned(source >> start) & (count < 32 ? (1u << count) - 1 : ~0u);
}
__GPU_INLINE void BFI(unsigned& result, unsigned into, unsigned field, unsigned start,
                      unsigned count) {
  const unsigned mask = (count < 32 ? (1u << count) - 1 : ~0u) << start % 32;
  result = start < 32 ? (into & ~mask) | (field << start & mask) : into;
}
__GPU_INLINE unsigned SHR_ADD(unsigned x, unsigned shift, unsigned addend) {
  return (x >> shift) + addend;
}
__GPU_INLINE unsigned SHL_ADD(unsigned x, unsigned shift, unsigned addend) {
  return (x << shift) + addend;
}
__GPU_INLINE unsigned IADD3(unsigned x, unsigned y, unsigned z) { return x + y + z; }
__GPU_INLINE int PRMT(unsigned a, unsigned b, unsigned selectors) {
  return __byte_perm(a, b, selectors);
}
__GPU_INLINE void ThreadTrap() { __trap(nullptr, 0, nullptr); }

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
