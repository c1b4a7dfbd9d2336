// WMMA's fragments: each lane's part of a matrix, with NVIDIA's number of elements.
#pragma once

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

}  // namespace nvcuda::wmma

namespace __gpu::fragments {

using namespace nvcuda::wmma;
using experimental::precision::b1;
using experimental::precision::s4;
using experimental::precision::u4;
using precision::tf32;

template <class Element, class... Choices>
constexpr bool is_among = (__is_same(Element, Choices) || ...);

// The type of `x[i]`, and the size of an element in it.
template <class Element>
using Storage = __type_pack_element<is_among<Element, u4, b1> + 2 * is_among<Element, s4> +
                                        3 * is_among<Element, tf32>,
                                    Element, unsigned, int, float>;
template <class Element>
constexpr int element_bits = is_among<Element, b1>       ? 1
                             : is_among<Element, u4, s4> ? 4
                                                         : 8 * sizeof(Storage<Element>);

template <class Use, int m, int n, int k, class Element, class Layout>
constexpr bool exists() {
  const bool is_usual = k == 16 && m * n == 256 && (m == 8 || m == 16 || m == 32);
  const bool is_for_tf32 = m == 16 && n == 16 && k == 8, is_small = m == 8 && n == 8;
  if (is_among<Use, accumulator>)
    return is_among<Layout, void> &&
           ((is_usual && is_among<Element, __half, float, int>) ||
            (is_for_tf32 && is_among<Element, float>) ||
            (is_small && k == 4 && is_among<Element, double>) ||
            (is_small && (k == 32 || k == 128) && is_among<Element, int>));
  const bool is_along_depth = is_among<Use, matrix_a> == is_among<Layout, row_major>;
  return is_among<Use, matrix_a, matrix_b> && is_among<Layout, row_major, col_major> &&
         ((is_usual && is_among<Element, __half, __nv_bfloat16, signed char, unsigned char>) ||
          (is_for_tf32 && is_among<Element, tf32>) ||
          (is_small && k == 4 && is_among<Element, double>) ||
          (is_small && is_along_depth && element_bits<Element> < 8 &&
           k * element_bits<Element> == 128));
}

// An operand of halves has 16 in every shape, as Volta needed. Those that it has no use for are
// copies of the first ones.
template <class Use, int m, int n, int k, class Element>
constexpr int element_count =
    is_among<Use, accumulator>  ? m * n / 32
    : is_among<Element, __half> ? 16
                                : (is_among<Use, matrix_a> ? m : n) * k / 32;

}  // namespace __gpu::fragments

namespace nvcuda::wmma {

template <class Element>
struct helper_traits {
  using element_type = Element;
  using storage_element_type = __gpu::fragments::Storage<Element>;
  using fill_argument_type = storage_element_type;
};

// Programs name this base to write one function for all fragments.
template <class Element, int element_count, int storage_count = element_count>
struct __align__(8) __frag_base {
  enum { num_elements = element_count };
  enum { num_storage_elements = storage_count };
  using element_type = Element;
  using storage_element_type = __gpu::fragments::Storage<Element>;

  storage_element_type x[storage_count];
};

template <class Use, int m, int n, int k, class Element, class Layout = void>
    class fragment : public __frag_base < Element,
    __gpu::fragments::element_count<Use, m, n, k, Element>,
    __gpu::fragments::element_bits<Element>
    <8 ? 1 : __gpu::fragments::element_count<Use, m, n, k, Element>> {
  static_assert(__gpu::fragments::exists<Use, m, n, k, Element, Layout>(),
                "WMMA has no fragment of this shape, element type and layout");
};

template <class Element, int element_count, int storage_count>
__GPU_INLINE void fill_fragment(__frag_base<Element, element_count, storage_count>& whole,
                                const typename helper_traits<Element>::fill_argument_type& value) {
  constexpr int bits = __gpu::fragments::element_bits<Element>;
  if constexpr (bits < 32) {
    // Whole registers, so that a loop's accumulator is not kept as single halves.
    using Bits = __gpu::bits_of<__gpu::fragments::Storage<Element>>;
    constexpr __gpu::u32 mask = (1 << bits) - 1;
    const __gpu::u32 word = (__gpu::bit_cast<Bits>(value) & mask) * (~0u / mask);
#pragma unroll
    for (int i = 0; i < element_count * bits / 32; ++i)
      reinterpret_cast<__gpu::u32*>(whole.x)[i] = word;
  } else {
    const auto own = value;
#pragma unroll
    for (int i = 0; i < element_count; ++i) whole.x[i] = own;
  }
}

}  // namespace nvcuda::wmma
