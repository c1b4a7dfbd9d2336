// The algorithms that sort, and those on sorted ranges. All of them are stable.
#pragma once

#include "../hide_macros.inc"

#include "searching.h"
#include "transforming.h"

namespace thrust {

namespace detail {

template <class Iterator>
__GPU_HOST_INLINE void rotate(Iterator first, Iterator middle, Iterator last) {
  if (first == middle || middle == last) return;
  thrust::reverse(seq, first, middle);
  thrust::reverse(seq, middle, last);
  thrust::reverse(seq, first, last);
}

// `items` is two sorted runs. This makes each side of `half` two sorted runs of the items that
// belong on that side.
template <class Iterator, class Compare>
__GPU_HOST_INLINE void split_merge(Iterator items, Index half, Index size, Compare& compare) {
  const Index right = thrust::is_sorted_until(seq, items, items + size, compare) - items;
  if (right == size) return;
  const Index staying = detail::bisect(
      thrust::max<Index>(0, half - (size - right)), thrust::min(half, right),
      [&](Index i) __GPU_LAMBDA { return !compare(items[right + half - 1 - i], items[i]); });
  detail::rotate(items + staying, items + right, items + (right + half - staying));
}

template <class Iterator, class Compare>
__GPU_HOST_INLINE void insertion_sort(Iterator items, Index size, Compare& compare) {
  for (Index i = 1; i < size; ++i) {
    const iterator_value_t<Iterator> item = items[i];
    Index place = i;
    for (; place > 0 && compare(item, items[place - 1]); --place) items[place] = items[place - 1];
    items[place] = item;
  }
}

// A merge sort that needs neither memory nor a stack, and takes n log^2 n steps. Each merge is
// split in halves, level by level, until an insertion sort can finish it.
template <class Iterator, class Compare>
__GPU_HOST_INLINE void sort_in_place(Iterator items, Index size, Compare& compare) {
  constexpr Index shortest = 16;
  for (Index sorted = shortest;; sorted *= 2) {
    for (Index half = sorted / 2; half >= shortest; half /= 2)
      for (Index start = 0; start + half < size; start += 2 * half)
        detail::split_merge(items + start, half, thrust::min(2 * half, size - start), compare);
    for (Index start = 0; start < size; start += shortest)
      detail::insertion_sort(items + start, thrust::min(Index(shortest), size - start), compare);
    if (sorted >= size) return;
  }
}

template <bool KeepsLeft, bool KeepsCommon, bool KeepsRight, class Left, class Right, class Output,
          class Compare>
__GPU_HOST_INLINE Output combine_sets(Left left, Left left_end, Right right, Right right_end,
                                      Output output, Compare& compare) {
  while (left != left_end || right != right_end) {
    if (right == right_end || (left != left_end && compare(*left, *right))) {
      if constexpr (KeepsLeft) *output++ = *left;
      ++left;
    } else if (left == left_end || compare(*right, *left)) {
      if constexpr (KeepsRight) *output++ = *right;
      ++right;
    } else {
      if constexpr (KeepsCommon) *output++ = *left;
      ++left, ++right;
    }
  }
  return output;
}

}  // namespace detail

template <class Input, class Compare = less<>>
__GPU_HOST_INLINE void stable_sort(detail::Policy, Input first, Input last, Compare compare = {}) {
  // Compares values, since an iterator's reference may be a proxy.
  const auto is_before = [&](iterator_value_t<Input> a, iterator_value_t<Input> b)
                             __GPU_LAMBDA { return bool(compare(a, b)); };
  detail::sort_in_place(first, last - first, is_before);
}
__GPU_POLICY_IS_OPTIONAL(stable_sort)

template <class Input, class Compare = less<>>
__GPU_HOST_INLINE void sort(detail::Policy, Input first, Input last, Compare compare = {}) {
  thrust::stable_sort(seq, first, last, compare);
}
__GPU_POLICY_IS_OPTIONAL(sort)

template <class Keys, class Values, class Compare = less<>>
__GPU_HOST_INLINE void stable_sort_by_key(detail::Policy, Keys first, Keys last, Values values,
                                          Compare compare = {}) {
  const auto both = thrust::make_zip_iterator(first, values);
  thrust::stable_sort(seq, both, both + (last - first),
                      [&](auto& a, auto& b) __GPU_LAMBDA { return compare(get<0>(a), get<0>(b)); });
}
__GPU_POLICY_IS_OPTIONAL(stable_sort_by_key)

template <class Keys, class Values, class Compare = less<>>
__GPU_HOST_INLINE void sort_by_key(detail::Policy, Keys first, Keys last, Values values,
                                   Compare compare = {}) {
  thrust::stable_sort_by_key(seq, first, last, values, compare);
}
__GPU_POLICY_IS_OPTIONAL(sort_by_key)

template <class Input, class Other, class Values, class OtherValues, class KeyOutput, class Output,
          class Compare = less<>>
__GPU_HOST_INLINE pair<KeyOutput, Output> merge_by_key(detail::Policy, Input first, Input last,
                                                       Other other, Other other_end, Values values,
                                                       OtherValues other_values,
                                                       KeyOutput key_output, Output output,
                                                       Compare compare = {}) {
  for (; first != last || other != other_end; ++key_output, ++output) {
    if (first == last || (other != other_end && compare(*other, *first))) {
      *key_output = *other++;
      *output = *other_values++;
    } else {
      *key_output = *first++;
      *output = *values++;
    }
  }
  return {key_output, output};
}
__GPU_POLICY_IS_OPTIONAL(merge_by_key)

template <class Input, class Other, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output merge(detail::Policy, Input first, Input last, Other other,
                               Other other_end, Output output, Compare compare = {}) {
  const discard_iterator<> none;
  return thrust::merge_by_key(seq, first, last, other, other_end, none, none, output, none, compare)
      .first;
}
__GPU_POLICY_IS_OPTIONAL(merge)

template <class Input, class Other, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output set_union(detail::Policy, Input first, Input last, Other other,
                                   Other other_end, Output output, Compare compare = {}) {
  return detail::combine_sets<true, true, true>(first, last, other, other_end, output, compare);
}
__GPU_POLICY_IS_OPTIONAL(set_union)

template <class Input, class Other, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output set_intersection(detail::Policy, Input first, Input last, Other other,
                                          Other other_end, Output output, Compare compare = {}) {
  return detail::combine_sets<false, true, false>(first, last, other, other_end, output, compare);
}
__GPU_POLICY_IS_OPTIONAL(set_intersection)

template <class Input, class Other, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output set_difference(detail::Policy, Input first, Input last, Other other,
                                        Other other_end, Output output, Compare compare = {}) {
  return detail::combine_sets<true, false, false>(first, last, other, other_end, output, compare);
}
__GPU_POLICY_IS_OPTIONAL(set_difference)

template <class Input, class Other, class Output, class Compare = less<>>
__GPU_HOST_INLINE Output set_symmetric_difference(detail::Policy, Input first, Input last,
                                                  Other other, Other other_end, Output output,
                                                  Compare compare = {}) {
  return detail::combine_sets<true, false, true>(first, last, other, other_end, output, compare);
}
__GPU_POLICY_IS_OPTIONAL(set_symmetric_difference)

}  // namespace thrust

#include "../restore_macros.inc"
