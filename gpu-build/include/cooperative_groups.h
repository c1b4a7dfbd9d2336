// Cooperative groups: the grid, a cluster, the block, its tiles, and the lanes that run together.
#pragma once

#include "gpu/detail/hide_macros.inc"

#include "gpu/detail/groups/grid.h"
#include "gpu/detail/groups/lanes.h"
#include "gpu/detail/groups/tile.h"
#ifdef __GPU_SOURCE_CUDA__
#include "gpu/detail/groups/cluster.h"
#endif

namespace cooperative_groups {

template <class Group>
__GPU_INLINE void sync(const Group& group) {
  group.sync();
}
template <class Group>
__GPU_INLINE auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
__GPU_INLINE auto group_size(const Group& group) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
__GPU_INLINE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__GPU_INLINE auto invoke_one_broadcast(const Group& group, Function&& function,
                                       Arguments&&... arguments) {
  __remove_cvref(decltype(function(static_cast<Arguments&&>(arguments)...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups

#include "gpu/detail/restore_macros.inc"
