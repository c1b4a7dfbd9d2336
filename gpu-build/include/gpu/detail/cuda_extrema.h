// `cuda::maximum` and `cuda::minimum`, which CUB's headers bring too.
#pragma once

// Of two equal or unordered operands, each gives the first.
#define __GPU_EXTREME(name, takes_second)                                                  \
  template <class T = void>                                                                \
  struct name {                                                                            \
    __GPU_HOST_INLINE constexpr T operator()(const T& a, const T& b) const {               \
      return takes_second ? b : a;                                                         \
    }                                                                                      \
  };                                                                                       \
  template <>                                                                              \
  struct name<void> {                                                                      \
    template <class Left, class Right>                                                     \
    __GPU_HOST_INLINE constexpr typename ::std::common_type<Left, Right>::type operator()( \
        const Left& a, const Right& b) const {                                             \
      return takes_second ? b : a;                                                         \
    }                                                                                      \
  };

namespace cuda {
__GPU_EXTREME(maximum, a < b)
__GPU_EXTREME(minimum, b < a)
}  // namespace cuda

#undef __GPU_EXTREME
