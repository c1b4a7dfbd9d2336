// The operators of CUB 2, and what the collectives know about them and about CUB 3's.
#pragma once

#include "../hide_macros.inc"

#include "../std_basics.h"
#include "base.h"

// CUB 3's operators are libcu++'s. Ours must not meet a copy of that under `include`.
#if defined(__GPU_OWN_CUB) && !__has_include(<cuda/std/detail/__config>)
#define __GPU_CUB_HAS_LIBCU
#include "../cuda_extrema.h"
#include "../cuda_std.h"
#endif

namespace __GPU_CUB {

template <class KeyType, class ValueType>
struct KeyValuePair {
  using Key = KeyType;
  using Value = ValueType;

  Key key;
  Value value;

  KeyValuePair() = default;
  __GPU_HOST_INLINE constexpr KeyValuePair(const Key& key, const Value& value)
      : key(key), value(value) {}
  __GPU_HOST_INLINE bool operator==(const KeyValuePair& other) const {
    return key == other.key && value == other.value;
  }
  __GPU_HOST_INLINE bool operator!=(const KeyValuePair& other) const {
    return key != other.key || value != other.value;
  }
};

#define __GPU_CUB_OPERATOR(Name, sign)                                     \
  struct Name {                                                            \
    template <class Left, class Right>                                     \
    __GPU_HOST_INLINE constexpr auto operator()(Left&& a, Right&& b) const \
        -> decltype(static_cast<Left&&>(a) sign static_cast<Right&&>(b)) { \
      return static_cast<Left&&>(a) sign static_cast<Right&&>(b);          \
    }                                                                      \
  };
__GPU_CUB_OPERATOR(Sum, +)
__GPU_CUB_OPERATOR(Difference, -)
__GPU_CUB_OPERATOR(Division, /)
__GPU_CUB_OPERATOR(Equality, ==)
__GPU_CUB_OPERATOR(Inequality, !=)
#undef __GPU_CUB_OPERATOR

// Of two equal or unordered operands, these give the first.
struct Max {
  template <class Left, class Right>
  __GPU_HOST_INLINE constexpr typename ::std::common_type<Left, Right>::type operator()(
      Left&& a, Right&& b) const {
    return b > a ? b : a;
  }
};

struct Min {
  template <class Left, class Right>
  __GPU_HOST_INLINE constexpr typename ::std::common_type<Left, Right>::type operator()(
      Left&& a, Right&& b) const {
    return b < a ? b : a;
  }
};

// Of two equal values, these give the one with the smaller key.
struct ArgMax {
  template <class Key, class T>
  __GPU_HOST_INLINE KeyValuePair<Key, T> operator()(KeyValuePair<Key, T> a,
                                                    KeyValuePair<Key, T> b) const {
    if (b.value > a.value || (b.value == a.value && b.key < a.key)) return b;
    return a;
  }
};

struct ArgMin {
  template <class Key, class T>
  __GPU_HOST_INLINE KeyValuePair<Key, T> operator()(KeyValuePair<Key, T> a,
                                                    KeyValuePair<Key, T> b) const {
    if (b.value < a.value || (b.value == a.value && b.key < a.key)) return b;
    return a;
  }
};

template <class To>
struct CastOp {
  template <class From>
  __GPU_HOST_INLINE To operator()(From&& value) const {
    return (To)value;
  }
};

template <class Operation>
struct InequalityWrapper {
  Operation op;

  __GPU_HOST_INLINE InequalityWrapper(Operation op) : op(op) {}
  template <class Left, class Right>
  __GPU_HOST_INLINE bool operator()(Left&& a, Right&& b) {
    return !op(static_cast<Left&&>(a), static_cast<Right&&>(b));
  }
};

template <class Operation>
struct SwizzleScanOp {
  Operation op;

  __GPU_HOST_INLINE SwizzleScanOp(Operation op) : op(op) {}
  template <class T>
  __GPU_HOST_INLINE T operator()(T a, T b) {
    return op(b, a);
  }
};

// A key counts the segments that have started, and a value starts again with each.
template <class Operation>
struct ReduceBySegmentOp {
  Operation op;

  ReduceBySegmentOp() = default;
  __GPU_HOST_INLINE ReduceBySegmentOp(Operation op) : op(op) {}
  template <class Pair>
  __GPU_HOST_INLINE Pair operator()(const Pair& a, Pair b) {
    if (!b.key) b.value = op(a.value, b.value);
    b.key = a.key + b.key;
    return b;
  }
};

// A value starts again where the key changes.
template <class Operation>
struct ReduceByKeyOp {
  Operation op;

  ReduceByKeyOp() = default;
  __GPU_HOST_INLINE ReduceByKeyOp(Operation op) : op(op) {}
  template <class Pair>
  __GPU_HOST_INLINE Pair operator()(const Pair& a, Pair b) {
    if (a.key == b.key) b.value = op(a.value, b.value);
    return b;
  }
};

namespace detail {

// What an operator is known to compute for a `T`, where that allows quicker code.
enum class Meaning { unknown, sum, min, max };

template <class Operation, class T, template <class> class Function>
constexpr bool is_instance =
    __is_same(Operation, Function<T>) || __is_same(Operation, Function<void>);

template <class Operation, class T>
constexpr Meaning meaning_of =
    __is_same(Operation, Sum) || is_instance<Operation, T, ::std::plus> ? Meaning::sum
    : __is_same(Operation, Min)                                         ? Meaning::min
    : __is_same(Operation, Max)                                         ? Meaning::max
#ifdef __GPU_CUB_HAS_LIBCU
    : is_instance<Operation, T, ::cuda::minimum> ? Meaning::min
    : is_instance<Operation, T, ::cuda::maximum> ? Meaning::max
#endif
                                                 : Meaning::unknown;

// Such a sum can be undone by a subtraction. But the simulator cannot tell that this takes out an
// item which nothing wrote, as at the end of a partial tile.
template <class Operation, class T>
constexpr bool is_integer_sum =
#ifdef __GPU_SIM__
    false;
#else
    meaning_of<Operation, T> == Meaning::sum && __is_integral(T) && !__is_same(T, bool);
#endif

// Calls an operator with lvalues, since many take their operands by reference.
template <class T, class Operation>
__GPU_INLINE T apply(Operation& operation, T a, T b) {
#ifdef __GPU_SIM__
  // For the same reason, an extreme is picked with no branch.
  constexpr Meaning meaning = meaning_of<Operation, T>;
  if constexpr ((meaning == Meaning::min || meaning == Meaning::max) && __is_arithmetic(T) &&
                sizeof(T) <= 8) {
    using Bits = __gpu::bits_of<T>;
    const Bits second = -Bits(meaning == Meaning::min ? b < a : a < b);
    return __gpu::bit_cast<T>(
        Bits((__gpu::bit_cast<Bits>(a) & ~second) | (__gpu::bit_cast<Bits>(b) & second)));
  }
#endif
  return static_cast<T>(operation(a, b));
}

template <class T, int Items, class Operation>
__GPU_INLINE __remove_cv(T) reduce_items(T (&items)[Items], Operation& operation) {
  __remove_cv(T) total = items[0];
  __GPU_UNROLL
  for (int i = 1; i < Items; ++i) total = detail::apply<__remove_cv(T)>(operation, total, items[i]);
  return total;
}

}  // namespace detail
}  // namespace __GPU_CUB

#include "../restore_macros.inc"
