// The standard's atomics under `cuda::std`. They have the system's scope.
#pragma once

namespace cuda::std {

template <class T>
struct atomic : ::cuda::atomic<T> {
  atomic() = default;
  __GPU_HOST_INLINE constexpr atomic(T value) noexcept : ::cuda::atomic<T>(value) {}
  atomic& operator=(const atomic&) volatile = delete;
  __GPU_HOST_INLINE T operator=(T desired) volatile noexcept {
    return this->store(desired), desired;
  }
};

template <class T>
struct atomic_ref : ::cuda::atomic_ref<T> {
  __GPU_HOST_INLINE constexpr explicit atomic_ref(T& object) noexcept
      : ::cuda::atomic_ref<T>(object) {}
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) const = delete;
  __GPU_HOST_INLINE __remove_cv(T) operator=(__remove_cv(T) desired) const noexcept {
    return this->store(desired), desired;
  }
};

using atomic_bool = atomic<bool>;
using atomic_char = atomic<char>;
using atomic_schar = atomic<signed char>;
using atomic_uchar = atomic<unsigned char>;
using atomic_short = atomic<short>;
using atomic_ushort = atomic<unsigned short>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned int>;
using atomic_long = atomic<long>;
using atomic_ulong = atomic<unsigned long>;
using atomic_llong = atomic<long long>;
using atomic_ullong = atomic<unsigned long long>;
using atomic_int8_t = atomic<int8_t>;
using atomic_uint8_t = atomic<uint8_t>;
using atomic_int16_t = atomic<int16_t>;
using atomic_uint16_t = atomic<uint16_t>;
using atomic_int32_t = atomic<int32_t>;
using atomic_uint32_t = atomic<uint32_t>;
using atomic_int64_t = atomic<int64_t>;
using atomic_uint64_t = atomic<uint64_t>;
using atomic_intptr_t = atomic<intptr_t>;
using atomic_uintptr_t = atomic<uintptr_t>;
using atomic_size_t = atomic<size_t>;
using atomic_ptrdiff_t = atomic<ptrdiff_t>;

class atomic_flag {
  using Order = memory_order;

 public:
  atomic_flag() = default;
  __GPU_HOST_INLINE constexpr atomic_flag(bool is_set) noexcept : is_set(is_set) {}

  __GPU_HOST_INLINE bool test(Order order = Order::seq_cst) const volatile noexcept {
    return is_set.load(order);
  }
  __GPU_HOST_INLINE bool test_and_set(Order order = Order::seq_cst) volatile noexcept {
    return is_set.exchange(1, order);
  }
  __GPU_HOST_INLINE void clear(Order order = Order::seq_cst) volatile noexcept {
    is_set.store(0, order);
  }
  __GPU_HOST_INLINE void wait(bool old, Order order = Order::seq_cst) const volatile noexcept {
    is_set.wait(old, order);
  }
  __GPU_HOST_INLINE void notify_one() volatile noexcept {}
  __GPU_HOST_INLINE void notify_all() volatile noexcept {}

 private:
  ::cuda::atomic<unsigned int> is_set;
};

__GPU_HOST_FUNCTION void atomic_thread_fence(memory_order order) {
  ::cuda::atomic_thread_fence(order, thread_scope_system);
}
using ::cuda::atomic_signal_fence;

template <class T>
__GPU_HOST_INLINE T kill_dependency(T value) noexcept {
  return value;
}

// The functions in C's style. The `_explicit` ones take the orders last.
#define __GPU_FORWARD(name, member, Object, ...)                                 \
  template <__VA_ARGS__ class... Arguments>                                      \
  __GPU_HOST_INLINE auto name(Object* object, Arguments... arguments) noexcept { \
    return const_cast<__remove_const(Object)*>(object)->member(arguments...);    \
  }
#define __GPU_OF_ATOMIC(member)                                               \
  __GPU_FORWARD(atomic_##member, member, const volatile atomic<T>, class T, ) \
  __GPU_FORWARD(atomic_##member##_explicit, member, const volatile atomic<T>, class T, )
#define __GPU_OF_FLAG(member)                                             \
  __GPU_FORWARD(atomic_flag_##member, member, const volatile atomic_flag) \
  __GPU_FORWARD(atomic_flag_##member##_explicit, member, const volatile atomic_flag)
__GPU_OF_ATOMIC(load)
__GPU_OF_ATOMIC(store)
__GPU_OF_ATOMIC(exchange)
__GPU_OF_ATOMIC(fetch_add)
__GPU_OF_ATOMIC(fetch_sub)
__GPU_OF_ATOMIC(fetch_and)
__GPU_OF_ATOMIC(fetch_or)
__GPU_OF_ATOMIC(fetch_xor)
__GPU_OF_ATOMIC(wait)
__GPU_FORWARD(atomic_notify_one, notify_one, const volatile atomic<T>, class T, )
__GPU_FORWARD(atomic_notify_all, notify_all, const volatile atomic<T>, class T, )
__GPU_FORWARD(atomic_is_lock_free, is_lock_free, const volatile atomic<T>, class T, )
__GPU_OF_FLAG(test)
__GPU_OF_FLAG(test_and_set)
__GPU_OF_FLAG(clear)
__GPU_OF_FLAG(wait)
__GPU_FORWARD(atomic_flag_notify_one, notify_one, const volatile atomic_flag)
__GPU_FORWARD(atomic_flag_notify_all, notify_all, const volatile atomic_flag)
#undef __GPU_OF_FLAG
#undef __GPU_OF_ATOMIC
#undef __GPU_FORWARD

#define __GPU_COMPARE_EXCHANGE(name)                                                             \
  template <class T, class... Orders>                                                            \
  __GPU_HOST_INLINE bool atomic_compare_exchange_##name(volatile atomic<T>* object, T* expected, \
                                                        __gpu::same_as<T> desired,               \
                                                        Orders... orders) noexcept {             \
    return object->compare_exchange_strong(*expected, desired, orders...);                       \
  }
__GPU_COMPARE_EXCHANGE(weak)
__GPU_COMPARE_EXCHANGE(weak_explicit)
__GPU_COMPARE_EXCHANGE(strong)
__GPU_COMPARE_EXCHANGE(strong_explicit)
#undef __GPU_COMPARE_EXCHANGE

template <class T>
__GPU_HOST_INLINE void atomic_init(volatile atomic<T>* object, __gpu::same_as<T> value) noexcept {
  ::new ((void*)object) atomic<T>(value);
}

}  // namespace cuda::std

#define LIBCUDACXX_ATOMIC_FLAG_INIT {false}
#define LIBCUDACXX_ATOMIC_VAR_INIT(value) {value}
