// Matrices that a wave of 32 or 64 lanes holds together, for rocWMMA, whose layouts are not
// defined.
//
// Each 32 lanes work as a warp does in `mma.sync`. Of two such warps, each has all of the left
// operand, and every other group of 8 columns of the right operand and the result.
#pragma once

#ifdef __AMDGCN_WAVEFRONT_SIZE
#define __GPU_MATRIX_LANES __AMDGCN_WAVEFRONT_SIZE
#else
#define __GPU_MATRIX_LANES 32
#endif

namespace __gpu::wave_matrix {

// The warps that a fragment's size counts on. The CPU's waves may turn out to have two, and a lane
// then holds each of its elements twice.
constexpr u32 known_warps = __GPU_MATRIX_LANES / 32;

__GPU_INLINE u32 own_warp() { return (lane_id() - warp_start()) / 32; }
__GPU_INLINE u32 quad() { return lane_id() % 32 / 4; }
__GPU_INLINE u32 place_in_quad() { return lane_id() % 4; }

struct Place {
  u32 row, column;
  // Whether another element stands for the same one in memory.
  bool is_copy;
};

// Where this warp's `index`th group of columns starts.
template <u32 Columns>
__GPU_INLINE Place group_of_columns(u32 index) {
  const u32 column = 8 * (index * (warp_size() / 32) + own_warp());
  return {0, column % Columns, column >= Columns};
}

// A quad shares out the depth. Any order will do, since both operands have the same.
template <u32 Depth>
constexpr u32 own_depth = (Depth + 3) / 4;

template <u32 Rows, u32 Depth>
struct Left {
  static constexpr u32 count = Rows / 8 * own_depth<Depth>;
  static __GPU_INLINE Place of(u32 index) {
    const u32 depth = place_in_quad() * own_depth<Depth> + index % own_depth<Depth>;
    return {index / own_depth<Depth> * 8 + quad(), depth % Depth, own_warp() || depth >= Depth};
  }
};

template <u32 Columns, u32 Depth>
struct Right {
  static constexpr u32 count = Columns / 8 / known_warps * own_depth<Depth>;
  static __GPU_INLINE Place of(u32 index) {
    const u32 depth = place_in_quad() * own_depth<Depth> + index % own_depth<Depth>;
    const Place group = group_of_columns<Columns>(index / own_depth<Depth>);
    return {depth % Depth, group.column + quad(), group.is_copy || depth >= Depth};
  }
};

// Tiles of 16 by 8, of which a lane has four elements. Those of one group of columns come together.
template <u32 Rows, u32 Columns>
struct Result {
  static constexpr u32 count = Rows * Columns / 32 / known_warps;
  static __GPU_INLINE Place of(u32 index) {
    const Place group = group_of_columns<Columns>(index / (Rows / 4));
    return {index % (Rows / 4) / 2 * 8 + quad(), group.column + 2 * place_in_quad() + index % 2,
            group.is_copy};
  }
};

// Calls `body` with each index in a range. The simulator unrolls no loop, and an array that is
// indexed by a variable would stay in memory there.
template <u32 Count, u32 First = 0, class Body>
__GPU_INLINE void each(const Body& body) {
  if constexpr (Count == 1) {
    body(First);
  } else {
    each<Count / 2, First>(body);
    each<Count - Count / 2, First + Count / 2>(body);
  }
}

// AMD's lanes move a matrix in step, so kernels put no barrier between that and their own accesses.
template <class Places, class Move>
__GPU_INLINE void move(u32 stride, bool is_by_rows, const Move& move_element) {
  const u32 row_step = is_by_rows ? stride : 1, column_step = is_by_rows ? 1 : stride;
  wave_sync(to_wave_mask(~WarpMask()));
  each<Places::count>([&](u32 index) __GPU_LAMBDA {
    const Place place = Places::of(index);
    move_element(index, u64(place.row) * row_step + u64(place.column) * column_step, place.is_copy);
  });
  wave_sync(to_wave_mask(~WarpMask()));
}

template <class Places, class Element>
__GPU_INLINE void load(Element* own, const Element* matrix, u32 stride, bool is_by_rows) {
  move<Places>(stride, is_by_rows,
               [&](u32 index, u64 offset, bool) __GPU_LAMBDA { own[index] = matrix[offset]; });
}

template <class Places, class Element>
__GPU_INLINE void store(Element* matrix, const Element* own, u32 stride, bool is_by_rows) {
  move<Places>(stride, is_by_rows, [&](u32 index, u64 offset, bool is_copy) __GPU_LAMBDA {
    if (!is_copy) matrix[offset] = own[index];
  });
}

}  // namespace __gpu::wave_matrix
