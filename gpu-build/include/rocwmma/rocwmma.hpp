// rocWMMA: products of small matrices that a whole wave holds together. docs/wmma.md describes it.
#pragma once

#include "../gpu/detail/wmma/wave_product.h"
#include "../hip/hip_bfloat16.h"
#include "../hip/hip_fp16.h"
#include "rocwmma-version.hpp"

#define ROCWMMA_DEVICE __device__
#define ROCWMMA_HOST __host__
#define ROCWMMA_HOST_DEVICE __host__ __device__
#define ROCWMMA_KERNEL __global__

// Files pick their tiles by these, so a target counts as the series that has its size of wave.
#define ROCWMMA_WAVE64_MODE (__GPU_MATRIX_LANES == 64)
#define ROCWMMA_WAVE32_MODE (__GPU_MATRIX_LANES == 32)
#define ROCWMMA_ARCH_GFX9 ROCWMMA_WAVE64_MODE
#define ROCWMMA_ARCH_GFX11 ROCWMMA_WAVE32_MODE
#define ROCWMMA_ARCH_HOST 0

namespace rocwmma {

using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
using index_t = int32_t;
using float16_t = _Float16;
using hfloat16_t = __half;
using bfloat16_t = hip_bfloat16;
using float32_t = float;
using float64_t = double;

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t : uint32_t { mem_row_major, mem_col_major };

struct Constants {
  static constexpr uint32_t AMDGCN_WAVE_SIZE_32 = 32;
  static constexpr uint32_t AMDGCN_WAVE_SIZE_64 = 64;
  static constexpr uint32_t AMDGCN_WAVE_SIZE = __GPU_MATRIX_LANES;
};

template <class Dividend, class Divisor>
__GPU_HOST_INLINE constexpr Dividend ceil_div(Dividend dividend, Divisor divisor) {
  return (dividend + divisor - 1) / divisor;
}
template <class Dividend, class Divisor>
__GPU_HOST_INLINE constexpr Dividend ceilDiv(Dividend dividend, Divisor divisor) {
  return ceil_div(dividend, divisor);
}

template <class MatrixT, uint32_t BlockM, uint32_t BlockN, uint32_t BlockK, class DataT,
          class DataLayoutT = void>
class alignas(8) fragment {
  static constexpr bool __is_a = __is_same(MatrixT, matrix_a),
                        __is_b = __is_same(MatrixT, matrix_b);
  static_assert(
      BlockM && BlockM % 16 == 0 && BlockN && BlockN % 16 == 0 && BlockK > 1 &&
          (BlockK & (BlockK - 1)) == 0,
      "a fragment's rows and columns must be multiples of 16, and its depth a power of 2");

 public:
  using __places =
      __type_pack_element<__is_a + 2 * __is_b, __gpu::wave_matrix::Result<BlockM, BlockN>,
                          __gpu::wave_matrix::Left<BlockM, BlockK>,
                          __gpu::wave_matrix::Right<BlockN, BlockK>>;
  using element_type = DataT;
  static constexpr uint32_t num_elements = __places::count;

  static __GPU_HOST_INLINE constexpr uint32_t height() { return __is_b ? BlockK : BlockM; }
  static __GPU_HOST_INLINE constexpr uint32_t width() { return __is_a ? BlockK : BlockN; }
  static __GPU_HOST_INLINE constexpr uint32_t blockDim() { return __is_a ? BlockM : BlockN; }
  static __GPU_HOST_INLINE constexpr uint32_t kDim() { return __is_a || __is_b ? BlockK : BlockM; }
  static __GPU_HOST_INLINE constexpr uint32_t size() { return num_elements; }

  __GPU_INLINE DataT& operator[](uint32_t index) { return x[index]; }
  __GPU_INLINE const DataT& operator[](uint32_t index) const { return x[index]; }

  DataT x[num_elements];
};

#define __GPU_ROCWMMA_OPERATION                                                            \
  template <class MatrixT, uint32_t BlockM, uint32_t BlockN, uint32_t BlockK, class DataT, \
            class DataLayoutT>                                                             \
  __GPU_INLINE void
#define __GPU_ROCWMMA_FRAGMENT fragment<MatrixT, BlockM, BlockN, BlockK, DataT, DataLayoutT>

__GPU_ROCWMMA_OPERATION fill_fragment(__GPU_ROCWMMA_FRAGMENT& frag, __gpu::same_as<DataT> value) {
#pragma unroll
  for (DataT& element : frag.x) element = value;
}

__GPU_ROCWMMA_OPERATION load_matrix_sync(__GPU_ROCWMMA_FRAGMENT& frag,
                                         const __gpu::same_as<DataT>* data, uint32_t ldm,
                                         layout_t layout) {
  using Places = typename __GPU_ROCWMMA_FRAGMENT::__places;
  __gpu::wave_matrix::load<Places>(frag.x, data, ldm, layout == mem_row_major);
}

__GPU_ROCWMMA_OPERATION store_matrix_sync(__gpu::same_as<DataT>* data,
                                          const __GPU_ROCWMMA_FRAGMENT& frag, uint32_t ldm,
                                          layout_t layout) {
  using Places = typename __GPU_ROCWMMA_FRAGMENT::__places;
  __gpu::wave_matrix::store<Places>(data, frag.x, ldm, layout == mem_row_major);
}

template <class DataLayoutT>
__GPU_INLINE layout_t __layout_of() {
  static_assert(__is_same(DataLayoutT, row_major) || __is_same(DataLayoutT, col_major),
                "this fragment's type has no layout, so pass `mem_row_major` or `mem_col_major`");
  return __is_same(DataLayoutT, row_major) ? mem_row_major : mem_col_major;
}

__GPU_ROCWMMA_OPERATION load_matrix_sync(__GPU_ROCWMMA_FRAGMENT& frag,
                                         const __gpu::same_as<DataT>* data, uint32_t ldm) {
  load_matrix_sync(frag, data, ldm, __layout_of<DataLayoutT>());
}

__GPU_ROCWMMA_OPERATION store_matrix_sync(__gpu::same_as<DataT>* data,
                                          const __GPU_ROCWMMA_FRAGMENT& frag, uint32_t ldm) {
  store_matrix_sync(data, frag, ldm, __layout_of<DataLayoutT>());
}

#undef __GPU_ROCWMMA_FRAGMENT
#undef __GPU_ROCWMMA_OPERATION

template <uint32_t BlockM, uint32_t BlockN, uint32_t BlockK, class InputT, class ComputeT,
          class LayoutA, class LayoutB, class LayoutC, class LayoutD>
__GPU_INLINE void mma_sync(
    fragment<accumulator, BlockM, BlockN, BlockK, ComputeT, LayoutD>& d,
    const fragment<matrix_a, BlockM, BlockN, BlockK, InputT, LayoutA>& a,
    const fragment<matrix_b, BlockM, BlockN, BlockK, InputT, LayoutB>& b,
    const fragment<accumulator, BlockM, BlockN, BlockK, ComputeT, LayoutC>& c) {
  __gpu::wave_matrix::multiply<BlockM, BlockN, BlockK>(d.x, a.x, b.x, c.x);
}

__GPU_INLINE void synchronize_workgroup() { __gpu::barrier(); }

}  // namespace rocwmma
