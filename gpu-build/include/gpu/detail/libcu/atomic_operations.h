// The members that `atomic` and `atomic_ref` share.
#pragma once

#include "../sync/ordered.h"
#include "../sync/poll.h"
#include "scope.h"

namespace __gpu {

template <class T>
struct AtomicOperand {
  using type = T;
};
template <class T>
struct AtomicOperand<T*> {
  using type = ptrdiff_t;
};

// `Self::__address()` gives the value's address. Each member is `const volatile`, so that one
// definition serves every kind of object.
template <class Self, class T, Scope Within>
class AtomicOperations {
  static_assert(__is_trivially_copyable(T), "an atomic's type must be trivially copyable");
  static_assert(sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8,
                "an atomic's type must have 1, 2, 4 or 8 bytes");
  using Bits = bits_of<T>;
  using Order = cuda::memory_order;
  static constexpr Order seq_cst = Order::seq_cst;

 public:
  using value_type = T;
  using difference_type = typename AtomicOperand<T>::type;

  static constexpr bool is_always_lock_free = true;
  __GPU_HOST_INLINE bool is_lock_free() const volatile noexcept { return true; }

  __GPU_HOST_INLINE T load(Order order = seq_cst) const volatile noexcept {
    return bit_cast<T>(ordered::load<Within>(bits(), int(order)));
  }
  __GPU_HOST_INLINE void store(T value, Order order = seq_cst) const volatile noexcept {
    ordered::store<Within>(bits(), bit_cast<Bits>(value), int(order));
  }
  __GPU_HOST_INLINE operator T() const volatile noexcept { return load(); }

  __GPU_HOST_INLINE T exchange(T value, Order order = seq_cst) const volatile noexcept {
    return bit_cast<T>(
        ordered::fetch<Atomic::exchange, Within>(bits(), bit_cast<Bits>(value), int(order)));
  }

  __GPU_HOST_INLINE bool compare_exchange_strong(T& expected, T desired, Order success,
                                                 Order failure) const volatile noexcept {
    Bits seen = bit_cast<Bits>(expected);
    if (ordered::compare_exchange<Within>(bits(), seen, bit_cast<Bits>(desired), int(success),
                                          ordered::without_release(int(failure))))
      return true;
    __builtin_memcpy((void*)__builtin_addressof(expected), &seen, sizeof seen);
    return false;
  }
  __GPU_HOST_INLINE bool compare_exchange_strong(T& expected, T desired,
                                                 Order order = seq_cst) const volatile noexcept {
    return compare_exchange_strong(expected, desired, order, order);
  }
  __GPU_HOST_INLINE bool compare_exchange_weak(T& expected, T desired, Order success,
                                               Order failure) const volatile noexcept {
    return compare_exchange_strong(expected, desired, success, failure);
  }
  __GPU_HOST_INLINE bool compare_exchange_weak(T& expected, T desired, Order order = seq_cst) const
      volatile noexcept {
    return compare_exchange_strong(expected, desired, order, order);
  }

  // A waiting thread polls, so there is nobody to wake.
  __GPU_HOST_INLINE void wait(T old, Order order = seq_cst) const volatile noexcept {
    poll([&]() __GPU_LAMBDA {
      return ordered::load<Within>(bits(), int(order)) != bit_cast<Bits>(old);
    });
  }
  __GPU_HOST_INLINE void notify_one() const volatile noexcept {}
  __GPU_HOST_INLINE void notify_all() const volatile noexcept {}

  __GPU_HOST_INLINE T fetch_add(difference_type value, Order order = seq_cst) const
      volatile noexcept {
    if constexpr (__is_pointer(T)) {
      const Bits bytes = Bits(value) * sizeof(*declared<T>());
      return bit_cast<T>(ordered::fetch<Atomic::add, Within>(bits(), bytes, int(order)));
    } else if constexpr (__is_integral(T) || __is_same(T, float) || __is_same(T, double)) {
      return fetch<Atomic::add>(value, order);
    } else {
      return update(order, [=](T old) __GPU_LAMBDA { return old + value; });
    }
  }
  __GPU_HOST_INLINE T fetch_sub(difference_type value, Order order = seq_cst) const
      volatile noexcept {
    return fetch_add(negate(value), order);
  }

  // A value that does not compare, as a NaN, changes nothing.
#define __GPU_EXTREME(name, is_better)                                                       \
  __GPU_HOST_INLINE T fetch_##name(T value, Order order = seq_cst) const volatile noexcept { \
    if constexpr (__is_integral(T))                                                          \
      return fetch<Atomic::name>(value, order);                                              \
    else                                                                                     \
      return update(order, [=](T old) __GPU_LAMBDA { return is_better ? value : old; });     \
  }
  __GPU_EXTREME(min, value < old)
  __GPU_EXTREME(max, old < value)
#undef __GPU_EXTREME

#define __GPU_BITWISE(name, Op, sign)                                                \
  __GPU_HOST_INLINE T name(T value, Order order = seq_cst) const volatile noexcept { \
    static_assert(__is_integral(T), "`" #name "` needs an integer");                 \
    return fetch<Atomic::Op>(value, order);                                          \
  }                                                                                  \
  __GPU_HOST_INLINE T operator sign## = (T value) const volatile noexcept {          \
    return name(value) sign value;                                                   \
  }
  __GPU_BITWISE(fetch_and, bit_and, &)
  __GPU_BITWISE(fetch_or, bit_or, |)
  __GPU_BITWISE(fetch_xor, bit_xor, ^)
#undef __GPU_BITWISE

  __GPU_HOST_INLINE T operator+=(difference_type value) const volatile noexcept {
    // Signed atomics wrap.
    if constexpr (__is_integral(T))
      return T(Bits(fetch_add(value)) + Bits(value));
    else
      return fetch_add(value) + value;
  }
  __GPU_HOST_INLINE T operator-=(difference_type value) const volatile noexcept {
    return *this += negate(value);
  }
  __GPU_HOST_INLINE T operator++() const volatile noexcept { return *this += 1; }
  __GPU_HOST_INLINE T operator--() const volatile noexcept { return *this -= 1; }
  __GPU_HOST_INLINE T operator++(int) const volatile noexcept { return fetch_add(1); }
  __GPU_HOST_INLINE T operator--(int) const volatile noexcept { return fetch_sub(1); }

 private:
  __GPU_HOST_INLINE Bits* bits() const volatile {
    return (Bits*)static_cast<const Self*>(const_cast<const AtomicOperations*>(this))->__address();
  }

  template <Atomic Op>
  __GPU_HOST_INLINE T fetch(T value, Order order) const volatile {
    return ordered::fetch<Op, Within>(reinterpret_cast<T*>(bits()), value, int(order));
  }

  template <class Update>
  __GPU_HOST_INLINE T update(Order order, Update next) const volatile {
    return bit_cast<T>(ordered::update<Within>(bits(), int(order), [=](Bits old) __GPU_LAMBDA {
      return bit_cast<Bits>(T(next(bit_cast<T>(old))));
    }));
  }
};

}  // namespace __gpu
