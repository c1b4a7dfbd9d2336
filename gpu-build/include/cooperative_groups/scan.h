// Scans over a tile or a coalesced group.
#pragma once

#include "../gpu/detail/hide_macros.inc"

#include "reduce.h"

namespace __gpu {

// What `operation` makes of the warps before this one. `in_warp` is the scan within each warp.
template <u32 Size, class T, class Operation>
__GPU_INLINE T scan_earlier_warps(const WideTile<Size>& tile, T in_warp, Operation operation) {
  constexpr u32 warps = Size / 32;
  const u32 rank = tile.thread_rank();
  const auto* totals = tile.__share(in_warp, rank % 32 == 31, rank / 32);
  const T scanned =
      scan_segment(tile.__lanes(), warps, bit_cast<T>(totals[rank % warps]), operation);
  return shuffle<Shuffle::index>(tile.__lanes(), scanned, (rank / 32 - 1) % warps, warps);
}

}  // namespace __gpu

namespace cooperative_groups {

template <unsigned int Size, class T, class Operation = plus<T>>
__GPU_INLINE T inclusive_scan(const thread_block_tile<Size>& tile, T value,
                              Operation operation = {}) {
  const auto in_order = __gpu::higher_first<T>(operation);
  if constexpr (Size <= __gpu::widest_warp_tile) {
    return __gpu::scan_segment(tile.__lanes(), Size, value, in_order);
  } else {
    const T in_warp = __gpu::scan_segment(tile.__lanes(), 32, value, in_order);
    const T earlier = __gpu::scan_earlier_warps(tile, in_warp, in_order);
    return tile.thread_rank() < 32 ? in_warp : T(operation(in_warp, earlier));
  }
}

template <class T, class Operation = plus<T>>
__GPU_INLINE T inclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
  return __gpu::scan_scattered(group.__lanes(), value, __gpu::higher_first<T>(operation));
}

/// The first thread gets `T()`.
template <class Group, class T, class Operation = plus<T>>
__GPU_INLINE T exclusive_scan(const Group& group, T value, Operation operation = {}) {
  if constexpr (__is_base_of(thread_group, Group)) {
    const T lower = group.shfl_up(cooperative_groups::inclusive_scan(group, value, operation), 1);
    return group.thread_rank() == 0 ? T() : lower;
  } else {
    const auto in_order = __gpu::higher_first<T>(operation);
    const T in_warp = __gpu::scan_segment(group.__lanes(), 32, value, in_order);
    const T lower = __gpu::shuffle<__gpu::Shuffle::up>(group.__lanes(), in_warp, 1, 32);
    const T earlier = __gpu::scan_earlier_warps(group, in_warp, in_order);
    const unsigned int rank = group.thread_rank();
    if (rank < 32) return rank == 0 ? T() : lower;
    return rank % 32 == 0 ? earlier : T(operation(lower, earlier));
  }
}

/// Combines the group's total with a `cuda::atomic` or a `cuda::atomic_ref`, in relaxed order. The
/// scan starts from what that held.
template <class Group, class Target, class T, class Operation = plus<T>>
__GPU_INLINE T inclusive_scan_update(const Group& group, Target&& target, T value,
                                     Operation operation = {}) {
  const T scanned = cooperative_groups::inclusive_scan(group, value, operation);
  const unsigned int last = group.size() - 1;
  const T old =
      group.thread_rank() == last ? __gpu::fetch_and_apply(target, scanned, operation) : scanned;
  return operation(group.shfl(old, last), scanned);
}

template <class Group, class Target, class T, class Operation = plus<T>>
__GPU_INLINE T exclusive_scan_update(const Group& group, Target&& target, T value,
                                     Operation operation = {}) {
  const T lower = cooperative_groups::exclusive_scan(group, value, operation);
  const unsigned int rank = group.thread_rank(), last = group.size() - 1;
  const T total = rank == 0 ? value : T(operation(lower, value));
  const T old = rank == last ? __gpu::fetch_and_apply(target, total, operation) : total;
  const T start = group.shfl(old, last);
  return rank == 0 ? start : T(operation(start, lower));
}

}  // namespace cooperative_groups

#include "../gpu/detail/restore_macros.inc"
