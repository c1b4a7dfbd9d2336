// The algorithms that search a range.
#pragma once

#include "../hide_macros.inc"

#include "policy.h"

namespace thrust {

namespace detail {
// The first index for which `is_before` is false, or `high`.
template <class IsBefore>
__GPU_HOST_INLINE Index bisect(Index low, Index high, IsBefore is_before) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_before(middle))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
}  // namespace detail

template <class Input, class Predicate>
__GPU_HOST_INLINE Input find_if(detail::Policy, Input first, Input last, Predicate holds) {
  while (first != last && !holds(*first)) ++first;
  return first;
}
__GPU_POLICY_IS_OPTIONAL(find_if)

template <class Input, class Predicate>
__GPU_HOST_INLINE Input find_if_not(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::find_if(seq, first, last, thrust::not_fn(holds));
}
__GPU_POLICY_IS_OPTIONAL(find_if_not)

template <class Input, class T>
__GPU_HOST_INLINE Input find(detail::Policy, Input first, Input last, T value) {
  return thrust::find_if(seq, first, last, detail::Equals<T>{value});
}
__GPU_POLICY_IS_OPTIONAL(find)

template <class Input, class Predicate>
__GPU_HOST_INLINE bool all_of(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::find_if_not(seq, first, last, holds) == last;
}
__GPU_POLICY_IS_OPTIONAL(all_of)

template <class Input, class Predicate>
__GPU_HOST_INLINE bool any_of(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::find_if(seq, first, last, holds) != last;
}
__GPU_POLICY_IS_OPTIONAL(any_of)

template <class Input, class Predicate>
__GPU_HOST_INLINE bool none_of(detail::Policy, Input first, Input last, Predicate holds) {
  return !thrust::any_of(seq, first, last, holds);
}
__GPU_POLICY_IS_OPTIONAL(none_of)

template <class Input, class Predicate>
__GPU_HOST_INLINE detail::Index count_if(detail::Policy, Input first, Input last, Predicate holds) {
  detail::Index found = 0;
  for (; first != last; ++first) found += bool(holds(*first));
  return found;
}
__GPU_POLICY_IS_OPTIONAL(count_if)

template <class Input, class T>
__GPU_HOST_INLINE detail::Index count(detail::Policy, Input first, Input last, T value) {
  return thrust::count_if(seq, first, last, detail::Equals<T>{value});
}
__GPU_POLICY_IS_OPTIONAL(count)

template <class Input, class Other, class Equal = equal_to<>>
__GPU_HOST_INLINE pair<Input, Other> mismatch(detail::Policy, Input first, Input last, Other other,
                                              Equal equal = {}) {
  for (; first != last && equal(*first, *other); ++first) ++other;
  return {first, other};
}
__GPU_POLICY_IS_OPTIONAL(mismatch)

template <class Input, class Other, class Equal = equal_to<>>
__GPU_HOST_INLINE bool equal(detail::Policy, Input first, Input last, Other other,
                             Equal equal = {}) {
  return thrust::mismatch(seq, first, last, other, equal).first == last;
}
__GPU_POLICY_IS_OPTIONAL(equal)

// These find the first of several equal items.
template <class Input, class Compare = less<>>
__GPU_HOST_INLINE Input min_element(detail::Policy, Input first, Input last, Compare compare = {}) {
  detail::Index best = 0;
  for (detail::Index i = 1; i < last - first; ++i)
    if (compare(first[i], first[best])) best = i;
  return first + best;
}
__GPU_POLICY_IS_OPTIONAL(min_element)

template <class Input, class Compare = less<>>
__GPU_HOST_INLINE Input max_element(detail::Policy, Input first, Input last, Compare compare = {}) {
  detail::Index best = 0;
  for (detail::Index i = 1; i < last - first; ++i)
    if (compare(first[best], first[i])) best = i;
  return first + best;
}
__GPU_POLICY_IS_OPTIONAL(max_element)

template <class Input, class Compare = less<>>
__GPU_HOST_INLINE pair<Input, Input> minmax_element(detail::Policy, Input first, Input last,
                                                    Compare compare = {}) {
  return {thrust::min_element(seq, first, last, compare),
          thrust::max_element(seq, first, last, compare)};
}
__GPU_POLICY_IS_OPTIONAL(minmax_element)

template <class Input, class Predicate>
__GPU_HOST_INLINE Input partition_point(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::find_if_not(seq, first, last, holds);
}
__GPU_POLICY_IS_OPTIONAL(partition_point)

template <class Input, class Predicate>
__GPU_HOST_INLINE bool is_partitioned(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::none_of(seq, thrust::find_if_not(seq, first, last, holds), last, holds);
}
__GPU_POLICY_IS_OPTIONAL(is_partitioned)

template <class Input, class Compare = less<>>
__GPU_HOST_INLINE Input is_sorted_until(detail::Policy, Input first, Input last,
                                        Compare compare = {}) {
  for (detail::Index i = 1; i < last - first; ++i)
    if (compare(first[i], first[i - 1])) return first + i;
  return last;
}
__GPU_POLICY_IS_OPTIONAL(is_sorted_until)

template <class Input, class Compare = less<>>
__GPU_HOST_INLINE bool is_sorted(detail::Policy, Input first, Input last, Compare compare = {}) {
  return thrust::is_sorted_until(seq, first, last, compare) == last;
}
__GPU_POLICY_IS_OPTIONAL(is_sorted)

template <class Input, class T, class Compare = less<>>
__GPU_HOST_INLINE Input lower_bound(detail::Policy, Input first, Input last, const T& value,
                                    Compare compare = {}) {
  return first + detail::bisect(0, last - first, [&](detail::Index i) __GPU_LAMBDA {
           return compare(first[i], value);
         });
}
template <class Input, class Values, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output lower_bound(detail::Policy, Input first, Input last, Values values,
                                     Values values_end, Output output, Compare compare = {}) {
  for (; values != values_end; ++values, ++output)
    *output = thrust::lower_bound(seq, first, last, *values, compare) - first;
  return output;
}
__GPU_POLICY_IS_OPTIONAL(lower_bound)

template <class Input, class T, class Compare = less<>>
__GPU_HOST_INLINE Input upper_bound(detail::Policy, Input first, Input last, const T& value,
                                    Compare compare = {}) {
  return first + detail::bisect(0, last - first, [&](detail::Index i) __GPU_LAMBDA {
           return !compare(value, first[i]);
         });
}
template <class Input, class Values, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output upper_bound(detail::Policy, Input first, Input last, Values values,
                                     Values values_end, Output output, Compare compare = {}) {
  for (; values != values_end; ++values, ++output)
    *output = thrust::upper_bound(seq, first, last, *values, compare) - first;
  return output;
}
__GPU_POLICY_IS_OPTIONAL(upper_bound)

template <class Input, class T, class Compare = less<>>
__GPU_HOST_INLINE bool binary_search(detail::Policy, Input first, Input last, const T& value,
                                     Compare compare = {}) {
  const Input found = thrust::lower_bound(seq, first, last, value, compare);
  return found != last && !compare(value, *found);
}
template <class Input, class Values, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output binary_search(detail::Policy, Input first, Input last, Values values,
                                       Values values_end, Output output, Compare compare = {}) {
  for (; values != values_end; ++values, ++output)
    *output = thrust::binary_search(seq, first, last, *values, compare);
  return output;
}
__GPU_POLICY_IS_OPTIONAL(binary_search)

template <class Input, class T, class Compare = less<>>
__GPU_HOST_INLINE pair<Input, Input> equal_range(detail::Policy, Input first, Input last,
                                                 const T& value, Compare compare = {}) {
  return {thrust::lower_bound(seq, first, last, value, compare),
          thrust::upper_bound(seq, first, last, value, compare)};
}
__GPU_POLICY_IS_OPTIONAL(equal_range)

}  // namespace thrust

#include "../restore_macros.inc"
