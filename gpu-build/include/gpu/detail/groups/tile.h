// Tiles of a size that is known at compile time.
#pragma once

#include "lanes.h"
#include "wide_tile.h"

namespace __gpu {

#if defined(__GPU_SOURCE_CUDA__)
constexpr u32 widest_warp_tile = 32;
#elif defined(__GPU_WAVE_SIZE__)
constexpr u32 widest_warp_tile = __GPU_WAVE_SIZE__;
#else
constexpr u32 widest_warp_tile = 64;
#endif

template <u32 Size>
class WarpTile : public LaneGroup<WarpTile<Size>> {
 public:
  __GPU_INLINE WarpTile(u32 meta_rank, u32 meta_size)
      : WarpTile::LaneGroup(low_lanes(Size) << first_lane(), meta_rank, meta_size) {
    if constexpr (Size > 32) assert(Size <= warp_size());
  }

  static __GPU_INLINE constexpr unsigned int num_threads() { return Size; }
  static __GPU_INLINE constexpr unsigned int size() { return Size; }
  static __GPU_INLINE unsigned int thread_rank() { return lane_id() % Size; }

#define __GPU_TILE_SHUFFLE(name, Kind)                                    \
  template <class T>                                                      \
  __GPU_INLINE T name(T value, unsigned int operand) const {              \
    return shuffle<Shuffle::Kind>(this->__lanes(), value, operand, Size); \
  }
  __GPU_TILE_SHUFFLE(shfl, index)
  __GPU_TILE_SHUFFLE(shfl_up, up)
  __GPU_TILE_SHUFFLE(shfl_down, down)
  __GPU_TILE_SHUFFLE(shfl_xor, butterfly)
#undef __GPU_TILE_SHUFFLE

  static __GPU_INLINE WarpMask __ranks(u64 lanes) {
    return lanes >> first_lane() & low_lanes(Size);
  }

 private:
  static __GPU_INLINE u32 first_lane() { return lane_id() & (wave_size() - 1) & -Size; }
};

template <u32 Size, bool IsWide = (Size > widest_warp_tile)>
struct TileOfSize {
  using type = WarpTile<Size>;
};
template <u32 Size>
struct TileOfSize<Size, true> {
  using type = WideTile<Size>;
};

}  // namespace __gpu

namespace cooperative_groups {

template <unsigned int Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

template <unsigned int Size>
class thread_block_tile<Size, void> : public __gpu::TileOfSize<Size>::type {
  static_assert(Size != 0 && (Size & (Size - 1)) == 0 && Size <= 1024,
                "a tile's size must be a power of two, and no more than 1024");

 public:
  __GPU_INLINE thread_block_tile(unsigned int meta_rank, unsigned int meta_size)
      : __gpu::TileOfSize<Size>::type(meta_rank, meta_size) {}
};

__GPU_FUNCTION thread_block_tile<1> this_thread() { return {0, 1}; }

/// For tiles wider than a warp, every thread of the parent must make the call.
template <unsigned int Size, class Parent>
__GPU_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  if constexpr (Size > __gpu::widest_warp_tile) __gpu::prepare_wide_tiles(parent);
  return {__gpu::u32(parent.thread_rank()) / Size, (__gpu::u32(parent.size()) + Size - 1) / Size};
}

}  // namespace cooperative_groups
