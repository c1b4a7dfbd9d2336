// `cuda::memcpy_async`, for a barrier or a pipeline. Each has a `__copy` that makes a thread's
// share.
#pragma once

#include "../sync/async_copy.h"
#include "aligned_size.h"

namespace cuda {

enum class async_contract_fulfillment { none, async };

/// `bytes` is a number or an `aligned_size_t`. All the group's threads make the same call.
template <class Group, class T, class U, class Shape, class Waiter,
          class = decltype(&Waiter::template __copy<1, true>)>
__GPU_HOST_INLINE async_contract_fulfillment memcpy_async(const Group& group, T* to, const U* from,
                                                          Shape bytes, Waiter& waiter) {
  static_assert(__is_void(T) || __is_trivially_copyable(T),
                "`memcpy_async` needs a trivially copyable type");
  // Pointers to different types are as good as `void*`.
  using Element = typename std::conditional<__is_same(T, U), T, void>::type;
  constexpr size_t promised = __gpu::promised_alignment<Shape>;
  constexpr size_t alignment = __gpu::copy_alignment<Element, promised>;
  waiter.template __copy<alignment, promised == alignment>(
      __gpu::share_of(group, to, from, size_t(bytes)));
  return async_contract_fulfillment::async;
}

/// This thread makes the whole copy.
template <class T, class U, class Shape, class Waiter,
          class = decltype(&Waiter::template __copy<1, true>)>
__GPU_HOST_INLINE async_contract_fulfillment memcpy_async(T* to, const U* from, Shape bytes,
                                                          Waiter& waiter) {
  return ::cuda::memcpy_async(__gpu::OneThread(), to, from, bytes, waiter);
}

}  // namespace cuda
