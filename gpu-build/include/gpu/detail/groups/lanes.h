// Groups of a warp's lanes whose size is known only at run time.
#pragma once

#include "block.h"

namespace __gpu {

// What tiles and coalesced groups share. `Group::__ranks` turns lanes into a mask of ranks.
template <class Group>
class LaneGroup : public cooperative_groups::thread_group {
 public:
  __GPU_INLINE LaneGroup(u64 lanes, u32 meta_rank, u32 meta_size)
      : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

  __GPU_INLINE void sync() const { wave_sync(__lanes()); }
  __GPU_INLINE unsigned int thread_rank() const {
    return __builtin_popcountll(lanes_below(__lanes()));
  }
  __GPU_INLINE unsigned int num_threads() const { return __builtin_popcountll(__lanes()); }
  __GPU_INLINE unsigned int size() const { return num_threads(); }
  __GPU_INLINE unsigned int meta_group_rank() const { return meta_rank_; }
  __GPU_INLINE unsigned int meta_group_size() const { return meta_size_; }

  __GPU_INLINE int any(int predicate) const { return vote_any(__lanes(), predicate); }
  __GPU_INLINE int all(int predicate) const { return vote_all(__lanes(), predicate); }
  __GPU_INLINE WarpMask ballot(int predicate) const {
    return self().__ranks(__gpu::ballot(__lanes(), predicate));
  }
  template <class T>
  __GPU_INLINE WarpMask match_any(T value) const {
    return self().__ranks(match_lanes(__lanes(), match_key(value)));
  }
  template <class T>
  __GPU_INLINE WarpMask match_all(T value, int& all_equal) const {
    const WarpMask present = ballot(true);
    all_equal = match_any(value) == present;
    return all_equal ? present : 0;
  }

 private:
  __GPU_INLINE const Group& self() const { return static_cast<const Group&>(*this); }

  u32 meta_rank_;
  u32 meta_size_;
};

// The lane of `lanes` that has `rank` others below it.
__GPU_INLINE u32 lane_of_rank(u64 lanes, u32 rank) {
  u32 lane = 0;
#pragma unroll
  for (u32 step = 32; step != 0; step /= 2)
    if (__builtin_popcountll(lanes & low_lanes(lane + step)) <= rank) lane += step;
  return lane;
}

}  // namespace __gpu

namespace cooperative_groups {

class coalesced_group : public __gpu::LaneGroup<coalesced_group> {
 public:
  using LaneGroup::LaneGroup;

  template <class T>
  __GPU_INLINE T shfl(T value, unsigned int rank) const {
    return __gpu::read_value(__lanes(), value, __gpu::lane_of_rank(__lanes(), rank % size()));
  }
  template <class T>
  __GPU_INLINE T shfl_up(T value, unsigned int delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class T>
  __GPU_INLINE T shfl_down(T value, unsigned int delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }

  __GPU_INLINE __gpu::WarpMask __ranks(__gpu::u64 lanes) const {
    __gpu::WarpMask ranks = 0, rank = 1;
    for (__gpu::u64 left = __lanes(); left != 0; left &= left - 1, rank *= 2)
      if (lanes & left & -left) ranks |= rank;
    return ranks;
  }
};

__GPU_FUNCTION coalesced_group coalesced_threads() {
  return {__gpu::to_wave_mask(__activemask()), 0, 1};
}

// A part of a group of any kind, which counts as such a group does.
class __runtime_tile : public coalesced_group {
 public:
  using coalesced_group::coalesced_group;
  using thread_group::num_threads;
  using thread_group::size;
  using thread_group::thread_rank;
};

/// Splits a group into runs of `size` ranks, a power of two that is no more than the warp's size.
__GPU_FUNCTION __runtime_tile tiled_partition(const thread_group& parent, unsigned int size) {
  const unsigned int rank = parent.thread_rank(), total = parent.size();
  const unsigned int first = rank & -size;
  const unsigned int count = min(size, total - first);
  __gpu::u64 lanes = parent.__lanes();
  if (lanes) {
    lanes &= ~0ull << __gpu::lane_of_rank(lanes, first);
    lanes &= __gpu::low_lanes(__gpu::lane_of_rank(lanes, count - 1) + 1);
  } else {
    lanes = __gpu::low_lanes(count) << (first & (__gpu::wave_size() - 1));
  }
  return {lanes, rank / size, (total + size - 1) / size};
}

/// A group that fits in one run stays as it is, with its place among its siblings.
template <class Group, __gpu::enable_if<__is_same(Group, coalesced_group)> = 0>
__GPU_INLINE coalesced_group tiled_partition(const Group& parent, unsigned int size) {
  if (parent.size() <= size) return parent;
  return tiled_partition(static_cast<const thread_group&>(parent), size);
}

/// The lanes that pass `true` have rank 1, unless all agree and so make one group.
template <class Group>
__GPU_INLINE coalesced_group binary_partition(const __gpu::LaneGroup<Group>& parent, bool side) {
  const __gpu::u64 yes = __gpu::ballot(parent.__lanes(), side);
  const __gpu::u64 no = __gpu::ballot(parent.__lanes(), !side);
  const bool is_split = yes != 0 && no != 0;
  return {side ? yes : no, is_split && side, is_split ? 2u : 1u};
}

/// Groups the lanes that give the same label. The groups are ranked by their first lanes.
template <class Group, class Label>
__GPU_INLINE coalesced_group labeled_partition(const __gpu::LaneGroup<Group>& parent, Label label) {
  if constexpr (__is_same(Label, bool)) return binary_partition(parent, label);
  const __gpu::u64 lanes = __gpu::match_lanes(parent.__lanes(), __gpu::match_key(label));
  const __gpu::u64 leaders = __gpu::ballot(parent.__lanes(), __gpu::lanes_below(lanes) == 0);
  return {lanes, __gpu::u32(__builtin_popcountll(leaders & ((lanes & -lanes) - 1))),
          __gpu::u32(__builtin_popcountll(leaders))};
}

}  // namespace cooperative_groups
