// Tiles of several warps, which meet and pass values in shared memory.
#pragma once

#include "../sync/ordered.h"
#include "block.h"

namespace __gpu {

// For each tile of 64 to 1024 threads, how many waves have ever arrived at its barrier. A template,
// so that a file without such tiles has no such variable.
template <int = 0>
__GPU_INLINE u32* tile_arrivals() {
  __shared__ u32 arrivals[32];
  return arrivals;
}

template <u32 Size>
class WideTile {
 public:
  __GPU_INLINE WideTile(u32 meta_rank, u32 meta_size)
      : meta_rank_(meta_rank), meta_size_(meta_size) {}

  static __GPU_INLINE constexpr unsigned int num_threads() { return Size; }
  static __GPU_INLINE constexpr unsigned int size() { return Size; }
  static __GPU_INLINE unsigned int thread_rank() { return linear_thread() % Size; }
  __GPU_INLINE unsigned int meta_group_rank() const { return meta_rank_; }
  __GPU_INLINE unsigned int meta_group_size() const { return meta_size_; }

  static __GPU_INLINE void sync() { finish(phase()); }

  /// Every thread must name the same rank.
  template <class T>
  static __GPU_INLINE T shfl(T value, unsigned int rank) {
    return bit_cast<T>(*__share(value, thread_rank() == rank % Size, 0));
  }
  static __GPU_INLINE int any(int predicate) {
    const u32 vote = ballot(__lanes(), predicate) != 0;
    const auto* votes = __share(vote, thread_rank() % 32 == 0, thread_rank() / 32);
    return ballot(__lanes(), bit_cast<u32>(votes[lane_id() % (Size / 32)])) != 0;
  }
  static __GPU_INLINE int all(int predicate) { return !any(!predicate); }

  static __GPU_INLINE u64 __lanes() { return low_lanes(wave_size()); }

  // Plain words, because a shared variable cannot have a constructor.
  template <class T>
  struct alignas(T) __Slot {
    using Word = typename UnsignedOfSize<(alignof(T) < 8 ? alignof(T) : 8)>::type;
    Word words[sizeof(T) / sizeof(Word)];
  };

  // Gives the tile's slots, one for each 32 threads, once those that write have filled theirs.
  // Phases take turns at two sets, so no second barrier has to keep a slot until all have read it.
  template <class T>
  static __GPU_INLINE const __Slot<T>* __share(T value, bool writes, u32 slot) {
    __shared__ __Slot<T> sets[2][32];
    const u32 now = phase();
    __Slot<T>* slots = sets[now % 2] + linear_thread() / Size * (Size / 32);
    if (writes) slots[slot] = bit_cast<__Slot<T>>(value);
    finish(now);
    return slots;
  }

 private:
  static __GPU_INLINE u32* arrivals() {
    return tile_arrivals() + 1024 / Size + linear_thread() / Size;
  }
  static __GPU_INLINE u32 phase_of(u32 arrivals) {
    return wave_size() == 32 ? arrivals / (Size / 32) : arrivals / (Size / 64);
  }

  // `phase` cannot change until this thread has called `finish`, which is the barrier.
#if defined(__GPU_TARGET_NVPTX__) && __GPU_SM__ >= 700
  // An address in the shared space makes these twice as fast.
  static __GPU_INLINE u32 address() { return __cvta_generic_to_shared(arrivals()); }
  static __GPU_INLINE u32 phase() {
    u32 count;
    asm volatile("ld.acquire.cta.shared.u32 %0, [%1];" : "=r"(count) : "r"(address()) : "memory");
    return phase_of(count);
  }
  static __GPU_INLINE void finish(u32 now) {
    wave_sync(__lanes());
    if (lane_id() == 0)
      asm volatile("red.release.cta.shared.add.u32 [%0], 1;" : : "r"(address()) : "memory");
    while (phase() == now) {
    }
  }
#else
  static __GPU_INLINE u32 phase(int order = __ATOMIC_RELAXED) {
    return phase_of(ordered::load<Scope::block>(arrivals(), order));
  }
  static __GPU_INLINE void finish(u32 now) {
    wave_sync(__lanes());
    if (lane_id() == 0) {
      ordered::fetch<Atomic::add, Scope::block>(arrivals(), 1u, __ATOMIC_RELEASE);
      while (phase(__ATOMIC_ACQUIRE) == now) {
      }
    }
    wave_sync(__lanes());
  }
#endif

  u32 meta_rank_;
  u32 meta_size_;
};

// The first barrier lets the tiles of an earlier partition finish with their counts.
template <int Unused = 0>
__GPU_INLINE void prepare_wide_tiles(const cooperative_groups::thread_block&) {
  barrier();
  if (linear_thread() < 32) tile_arrivals<Unused>()[linear_thread()] = 0;
  barrier();
}

// The block's partition has prepared for every size.
template <u32 Size>
__GPU_INLINE void prepare_wide_tiles(const WideTile<Size>&) {}

}  // namespace __gpu
