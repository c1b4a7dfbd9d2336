// `memcpy_async` by a group. Each call is one stage, which `wait` makes visible to the group.
#pragma once

#include "../gpu/detail/hide_macros.inc"

#include "../cooperative_groups.h"
#include "../gpu/detail/sync/async_copy.h"

namespace __gpu {

template <class T, usize Promised, class Group>
__GPU_INLINE void start_stage(const Group& group, void* to, const void* from, usize bytes) {
  constexpr usize alignment = copy_alignment<T, Promised>;
  const CopyShare share = share_of(group, to, from, bytes);
  // Unless the caller has named the width, the addresses may allow more than the type promises.
  if constexpr (Promised == 0 && (alignment == 4 || alignment == 8)) {
    if ((usize(to) | usize(from)) % 16 == 0) {
      start_copies<16, false>(share);
      return commit_copies();
    }
  }
  start_copies<alignment, Promised == alignment>(share);
  commit_copies();
}

}  // namespace __gpu

namespace cooperative_groups {

/// `bytes` is a number, or a `cuda::aligned_size_t`.
template <class Group, class T, class Shape>
__GPU_INLINE void memcpy_async(const Group& group, T* to, const T* from, const Shape& bytes) {
  __gpu::start_stage<T, __gpu::promised_alignment<Shape>>(group, to, from, size_t(bytes));
}

/// Here the sizes count elements, and the smaller one holds.
template <class Group, class T, class ToCount, class FromCount>
__GPU_INLINE void memcpy_async(const Group& group, T* to, const ToCount& to_count, const T* from,
                               const FromCount& from_count) {
  constexpr size_t one = __gpu::promised_alignment<ToCount>;
  constexpr size_t other = __gpu::promised_alignment<FromCount>;
  const size_t count = min(size_t(to_count), size_t(from_count));
  __gpu::start_stage<T, (one < other ? one : other)>(group, to, from, count * sizeof(T));
}

/// Waits for all but the latest `Pending` stages.
template <unsigned int Pending, class Group>
__GPU_INLINE void wait_prior(const Group& group) {
  __gpu::await_copies<Pending>();
  group.sync();
}

template <class Group>
__GPU_INLINE void wait(const Group& group) {
  cooperative_groups::wait_prior<0>(group);
}

}  // namespace cooperative_groups

#include "../gpu/detail/restore_macros.inc"
