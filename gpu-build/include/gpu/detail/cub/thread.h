// What one thread does alone: accesses with cache hints, reductions and searches.
#pragma once

#include "../hide_macros.inc"

#include "operators.h"

namespace __GPU_CUB {

enum CacheLoadModifier {
  LOAD_DEFAULT,
  LOAD_CA,
  LOAD_CG,
  LOAD_CS,
  LOAD_CV,
  LOAD_LDG,
  LOAD_VOLATILE
};
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

// A hint applies only to a pointer.
template <CacheLoadModifier Hint, class Iterator>
__GPU_INLINE auto ThreadLoad(Iterator from) {
  if constexpr (Hint == LOAD_DEFAULT || !__is_pointer(Iterator)) {
    return *from;
  } else {
    using T = __remove_cvref(decltype(*from));
    const auto* bytes = (const Uninitialized<T>*)from;
    using Word = typename __gpu::Units<T>::Word;
    Uninitialized<T> value;
    if constexpr (Hint == LOAD_CA) value = __ldca(bytes);
    if constexpr (Hint == LOAD_CG) value = __ldcg(bytes);
    if constexpr (Hint == LOAD_CS) value = __ldcs(bytes);
    if constexpr (Hint == LOAD_CV) value = __ldcv(bytes);
    if constexpr (Hint == LOAD_LDG) value = __ldg(bytes);
    if constexpr (Hint == LOAD_VOLATILE)
      value =
          __gpu::load_units(bytes, [](const volatile Word* word) __GPU_LAMBDA { return *word; });
    return value.Alias();
  }
}

template <CacheStoreModifier Hint, class Iterator, class Value>
__GPU_INLINE void ThreadStore(Iterator to, Value value) {
  if constexpr (Hint == STORE_DEFAULT || !__is_pointer(Iterator)) {
    *to = value;
  } else {
    using T = __remove_cvref(decltype(*to));
    using Word = typename __gpu::Units<T>::Word;
    const T converted = value;
    const auto& from = reinterpret_cast<const Uninitialized<T>&>(converted);
    auto* bytes = (Uninitialized<T>*)to;
    if constexpr (Hint == STORE_WB) __stwb(bytes, from);
    if constexpr (Hint == STORE_CG) __stcg(bytes, from);
    if constexpr (Hint == STORE_CS) __stcs(bytes, from);
    if constexpr (Hint == STORE_WT) __stwt(bytes, from);
    if constexpr (Hint == STORE_VOLATILE)
      __gpu::store_units(bytes, from,
                         [](volatile Word* at, Word word) __GPU_LAMBDA { *at = word; });
  }
}

template <class T, int Items, class Operation, class Prefix>
__GPU_INLINE auto ThreadReduce(T (&items)[Items], Operation operation, Prefix prefix) {
  __remove_cvref(decltype(operation(prefix, items[0]))) total = prefix;
  __GPU_UNROLL
  for (int i = 0; i < Items; ++i) total = operation(total, items[i]);
  return total;
}

template <class T, int Items, class Operation>
__GPU_INLINE auto ThreadReduce(T (&items)[Items], Operation operation) {
  __remove_cvref(decltype(operation(items[0], items[0]))) total = items[0];
  __GPU_UNROLL
  for (int i = 1; i < Items; ++i) total = operation(total, items[i]);
  return total;
}

// Where CUB 2 has it.
namespace internal {
using ::__GPU_CUB::ThreadReduce;
}

namespace detail {
template <class Offset, class IsBefore>
__GPU_INLINE Offset partition_point(Offset count, IsBefore is_before) {
  Offset low = 0;
  while (low < count) {
    const Offset middle = low + (count - low) / 2;
    if (is_before(middle))
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}
}  // namespace detail

template <class Iterator, class Offset, class T>
__GPU_INLINE Offset LowerBound(Iterator sorted, Offset count, T value) {
  return detail::partition_point(count, [&](Offset i) __GPU_LAMBDA { return sorted[i] < value; });
}

template <class Iterator, class Offset, class T>
__GPU_INLINE Offset UpperBound(Iterator sorted, Offset count, T value) {
  return detail::partition_point(count,
                                 [&](Offset i) __GPU_LAMBDA { return !(value < sorted[i]); });
}

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
