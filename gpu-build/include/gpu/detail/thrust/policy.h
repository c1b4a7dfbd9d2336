// The execution policies. Under each of them, an algorithm runs in the thread that calls it.
//
// The algorithms take random-access iterators and use no memory of their own. They go by index,
// since an iterator that holds a lambda cannot be assigned.
#pragma once

#include "../hide_macros.inc"

#include "iterators.h"

namespace thrust {
namespace detail {

struct Policy {
  // Host code names a stream or an allocator.
  template <class Stream>
  __GPU_HOST_INLINE Policy on(const Stream&) const {
    return {};
  }
  template <class Allocator>
  __GPU_HOST_INLINE Policy operator()(const Allocator&) const {
    return {};
  }
};

using Index = __PTRDIFF_TYPE__;

// Values, since an iterator's reference may be a proxy.
template <class First, class Second>
__GPU_HOST_INLINE void swap_at(First a, Second b) {
  const iterator_value_t<First> kept = *a;
  *a = *b;
  *b = kept;
}

template <class T>
struct Equals {
  T wanted;

  template <class Item>
  __GPU_HOST_INLINE bool operator()(const Item& item) const {
    return item == wanted;
  }
};

}  // namespace detail

constexpr detail::Policy seq{}, device{}, host{};

namespace cuda {
constexpr detail::Policy par{}, par_nosync{};
}
namespace hip {
constexpr detail::Policy par{}, par_nosync{};
}

}  // namespace thrust

// Adds an algorithm's forms that take no policy.
#define __GPU_POLICY_IS_OPTIONAL(name)                                                           \
  template <class First, class... Rest, __gpu::enable_if<!__is_same(First, detail::Policy)> = 0> \
  __GPU_HOST_INLINE auto name(First first, Rest... rest)                                         \
      -> decltype(::thrust::name(detail::Policy(), first, rest...)) {                            \
    return ::thrust::name(detail::Policy(), first, rest...);                                     \
  }

#include "../restore_macros.inc"
