// The algorithms that keep some items, or part them from the others.
#pragma once

#include "../hide_macros.inc"

#include "folding.h"
#include "sorting.h"

namespace thrust {

template <class Input, class Stencil, class Output, class Predicate>
__GPU_HOST_INLINE Output copy_if(detail::Policy, Input first, Input last, Stencil stencil,
                                 Output output, Predicate holds) {
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) *output++ = first[i];
  return output;
}
template <class Input, class Output, class Predicate>
__GPU_HOST_INLINE Output copy_if(detail::Policy, Input first, Input last, Output output,
                                 Predicate holds) {
  return thrust::copy_if(seq, first, last, first, output, holds);
}
__GPU_POLICY_IS_OPTIONAL(copy_if)

template <class Input, class Stencil, class Output, class Predicate>
__GPU_HOST_INLINE Output remove_copy_if(detail::Policy, Input first, Input last, Stencil stencil,
                                        Output output, Predicate holds) {
  return thrust::copy_if(seq, first, last, stencil, output, thrust::not_fn(holds));
}
template <class Input, class Output, class Predicate>
__GPU_HOST_INLINE Output remove_copy_if(detail::Policy, Input first, Input last, Output output,
                                        Predicate holds) {
  return thrust::remove_copy_if(seq, first, last, first, output, holds);
}
__GPU_POLICY_IS_OPTIONAL(remove_copy_if)

template <class Input, class Stencil, class Predicate>
__GPU_HOST_INLINE Input remove_if(detail::Policy, Input first, Input last, Stencil stencil,
                                  Predicate holds) {
  return thrust::remove_copy_if(seq, first, last, stencil, first, holds);
}
template <class Input, class Predicate>
__GPU_HOST_INLINE Input remove_if(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::remove_if(seq, first, last, first, holds);
}
__GPU_POLICY_IS_OPTIONAL(remove_if)

template <class Input, class Output, class T>
__GPU_HOST_INLINE Output remove_copy(detail::Policy, Input first, Input last, Output output,
                                     T value) {
  return thrust::remove_copy_if(seq, first, last, output, detail::Equals<T>{value});
}
__GPU_POLICY_IS_OPTIONAL(remove_copy)

template <class Input, class T>
__GPU_HOST_INLINE Input remove(detail::Policy, Input first, Input last, T value) {
  return thrust::remove_copy(seq, first, last, first, value);
}
__GPU_POLICY_IS_OPTIONAL(remove)

template <class Keys, class Values, class KeyOutput, class Output, class Equal = equal_to<>>
__GPU_HOST_INLINE pair<KeyOutput, Output> unique_by_key_copy(detail::Policy, Keys first, Keys last,
                                                             Values values, KeyOutput key_output,
                                                             Output output, Equal equal = {}) {
  return thrust::reduce_by_key(seq, first, last, values, key_output, output, equal, project1st<>());
}
__GPU_POLICY_IS_OPTIONAL(unique_by_key_copy)

template <class Keys, class Values, class Equal = equal_to<>>
__GPU_HOST_INLINE pair<Keys, Values> unique_by_key(detail::Policy, Keys first, Keys last,
                                                   Values values, Equal equal = {}) {
  return thrust::unique_by_key_copy(seq, first, last, values, first, values, equal);
}
__GPU_POLICY_IS_OPTIONAL(unique_by_key)

template <class Input, class Output, class Equal = equal_to<>>
__GPU_HOST_INLINE Output unique_copy(detail::Policy, Input first, Input last, Output output,
                                     Equal equal = {}) {
  return thrust::unique_by_key_copy(seq, first, last, discard_iterator<>(), output,
                                    discard_iterator<>(), equal)
      .first;
}
__GPU_POLICY_IS_OPTIONAL(unique_copy)

template <class Input, class Equal = equal_to<>>
__GPU_HOST_INLINE Input unique(detail::Policy, Input first, Input last, Equal equal = {}) {
  return thrust::unique_copy(seq, first, last, first, equal);
}
__GPU_POLICY_IS_OPTIONAL(unique)

template <class Input, class Equal = equal_to<>>
__GPU_HOST_INLINE detail::Index unique_count(detail::Policy, Input first, Input last,
                                             Equal equal = {}) {
  return thrust::unique_copy(seq, first, last, discard_iterator<>(), equal).base();
}
__GPU_POLICY_IS_OPTIONAL(unique_count)

template <class Input, class Stencil, class Output, class Rest, class Predicate>
__GPU_HOST_INLINE pair<Output, Rest> stable_partition_copy(detail::Policy, Input first, Input last,
                                                           Stencil stencil, Output output,
                                                           Rest rest, Predicate holds) {
  for (detail::Index i = 0; i < last - first; ++i) {
    if (holds(stencil[i]))
      *output++ = first[i];
    else
      *rest++ = first[i];
  }
  return {output, rest};
}
template <class Input, class Output, class Rest, class Predicate>
__GPU_HOST_INLINE pair<Output, Rest> stable_partition_copy(detail::Policy, Input first, Input last,
                                                           Output output, Rest rest,
                                                           Predicate holds) {
  return thrust::stable_partition_copy(seq, first, last, first, output, rest, holds);
}
__GPU_POLICY_IS_OPTIONAL(stable_partition_copy)

template <class... Arguments>
__GPU_HOST_INLINE auto partition_copy(detail::Policy, Arguments... arguments) {
  return thrust::stable_partition_copy(seq, arguments...);
}
__GPU_POLICY_IS_OPTIONAL(partition_copy)

template <class Input, class Stencil, class Predicate>
__GPU_HOST_INLINE Input partition(detail::Policy, Input first, Input last, Stencil stencil,
                                  Predicate holds) {
  detail::Index kept = 0;
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) detail::swap_at(first + kept++, first + i);
  return first + kept;
}
template <class Input, class Predicate>
__GPU_HOST_INLINE Input partition(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::partition(seq, first, last, first, holds);
}
__GPU_POLICY_IS_OPTIONAL(partition)

template <class Input, class Stencil, class Predicate>
__GPU_HOST_INLINE Input stable_partition(detail::Policy, Input first, Input last, Stencil stencil,
                                         Predicate holds) {
  const detail::Index size = last - first;
  // Joins partitioned runs in pairs. How many items of a run hold does not depend on their order.
  for (detail::Index width = 1; width < size; width *= 2) {
    for (detail::Index middle = width; middle < size; middle += 2 * width) {
      const detail::Index start = middle - width, end = thrust::min(middle + width, size);
      const auto left = thrust::count_if(seq, stencil + start, stencil + middle, holds);
      const auto right = thrust::count_if(seq, stencil + middle, stencil + end, holds);
      detail::rotate(first + (start + left), first + middle, first + (middle + right));
    }
  }
  return first + thrust::count_if(seq, stencil, stencil + size, holds);
}
template <class Input, class Predicate>
__GPU_HOST_INLINE Input stable_partition(detail::Policy, Input first, Input last, Predicate holds) {
  return thrust::stable_partition(seq, first, last, first, holds);
}
__GPU_POLICY_IS_OPTIONAL(stable_partition)

}  // namespace thrust

#include "../restore_macros.inc"
