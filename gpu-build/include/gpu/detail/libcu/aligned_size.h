// The size of a copy, with a promise about its alignment.
#pragma once

namespace cuda {

/// The size and both addresses are multiples of `Alignment`.
template <size_t Alignment>
struct aligned_size_t {
  static_assert(Alignment != 0 && (Alignment & (Alignment - 1)) == 0,
                "an alignment must be a power of two");
  static constexpr size_t align = Alignment;
  size_t value;

  __GPU_HOST_INLINE constexpr explicit aligned_size_t(size_t size) : value(size) {}
  __GPU_HOST_INLINE constexpr operator size_t() const { return value; }
};

}  // namespace cuda
