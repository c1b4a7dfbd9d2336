// The algorithms that combine items, from the first to the last. An output may be its input.
#pragma once

#include "../hide_macros.inc"

#include "policy.h"

namespace thrust {

namespace detail {
template <class Keys, class Equal>
__GPU_HOST_INLINE Index end_of_run(Keys keys, Index place, Index count, Equal& equal) {
  while (++place < count && equal(keys[place - 1], keys[place])) {
  }
  return place;
}
}  // namespace detail

template <class Input, class T = iterator_value_t<Input>, class Operation = plus<T>>
__GPU_HOST_INLINE T reduce(detail::Policy, Input first, Input last, T total = T(),
                           Operation operation = {}) {
  for (; first != last; ++first) total = operation(total, *first);
  return total;
}
__GPU_POLICY_IS_OPTIONAL(reduce)

template <class Input, class Function, class T, class Operation>
__GPU_HOST_INLINE T transform_reduce(detail::Policy, Input first, Input last, Function function,
                                     T total, Operation operation) {
  for (; first != last; ++first) total = operation(total, function(*first));
  return total;
}
__GPU_POLICY_IS_OPTIONAL(transform_reduce)

template <class Input, class Other, class T, class Add = plus<T>, class Multiply = multiplies<T>>
__GPU_HOST_INLINE T inner_product(detail::Policy, Input first, Input last, Other other, T total,
                                  Add add = {}, Multiply multiply = {}) {
  for (; first != last; ++first, ++other) total = add(total, multiply(*first, *other));
  return total;
}
__GPU_POLICY_IS_OPTIONAL(inner_product)

template <class Keys, class Values, class KeyOutput, class Output, class Equal = equal_to<>,
          class Operation = plus<>>
__GPU_HOST_INLINE pair<KeyOutput, Output> reduce_by_key(detail::Policy, Keys first, Keys last,
                                                        Values values, KeyOutput key_output,
                                                        Output output, Equal equal = {},
                                                        Operation operation = {}) {
  for (; first != last; ++key_output, ++output) {
    iterator_value_t<Keys> key = *first;
    iterator_value_t<Values> total = *values;
    for (++first, ++values; first != last && equal(key, *first); ++first, ++values)
      total = operation(total, *values);
    *key_output = key;
    *output = total;
  }
  return {key_output, output};
}
__GPU_POLICY_IS_OPTIONAL(reduce_by_key)

template <class Input, class Output, class T, class Operation>
__GPU_HOST_INLINE Output inclusive_scan(detail::Policy, Input first, Input last, Output output,
                                        T total, Operation operation) {
  for (; first != last; ++first, ++output) *output = total = operation(total, *first);
  return output;
}
template <class Input, class Output, class Operation = plus<>>
__GPU_HOST_INLINE Output inclusive_scan(detail::Policy, Input first, Input last, Output output,
                                        Operation operation = {}) {
  if (first == last) return output;
  const iterator_value_t<Input> start = *first;
  *output = start;
  return thrust::inclusive_scan(seq, first + 1, last, output + 1, start, operation);
}
__GPU_POLICY_IS_OPTIONAL(inclusive_scan)

template <class Input, class Output, class T = iterator_value_t<Input>, class Operation = plus<>>
__GPU_HOST_INLINE Output exclusive_scan(detail::Policy, Input first, Input last, Output output,
                                        T total = T(), Operation operation = {}) {
  for (; first != last; ++first, ++output) {
    const T before = total;
    total = operation(total, *first);
    *output = before;
  }
  return output;
}
__GPU_POLICY_IS_OPTIONAL(exclusive_scan)

template <class Input, class Output, class Function, class Operation>
__GPU_HOST_INLINE Output transform_inclusive_scan(detail::Policy, Input first, Input last,
                                                  Output output, Function function,
                                                  Operation operation) {
  const auto items = thrust::make_transform_iterator(first, function);
  return thrust::inclusive_scan(seq, items, items + (last - first), output, operation);
}
__GPU_POLICY_IS_OPTIONAL(transform_inclusive_scan)

template <class Input, class Output, class Function, class T, class Operation>
__GPU_HOST_INLINE Output transform_exclusive_scan(detail::Policy, Input first, Input last,
                                                  Output output, Function function, T initial,
                                                  Operation operation) {
  const auto items = thrust::make_transform_iterator(first, function);
  return thrust::exclusive_scan(seq, items, items + (last - first), output, initial, operation);
}
__GPU_POLICY_IS_OPTIONAL(transform_exclusive_scan)

template <class Keys, class Values, class Output, class Equal = equal_to<>,
          class Operation = plus<>>
__GPU_HOST_INLINE Output inclusive_scan_by_key(detail::Policy, Keys first, Keys last, Values values,
                                               Output output, Equal equal = {},
                                               Operation operation = {}) {
  for (detail::Index start = 0, end; start < last - first; start = end) {
    end = detail::end_of_run(first, start, last - first, equal);
    thrust::inclusive_scan(seq, values + start, values + end, output + start, operation);
  }
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(inclusive_scan_by_key)

template <class Keys, class Values, class Output, class T = iterator_value_t<Values>,
          class Equal = equal_to<>, class Operation = plus<>>
__GPU_HOST_INLINE Output exclusive_scan_by_key(detail::Policy, Keys first, Keys last, Values values,
                                               Output output, T initial = T(), Equal equal = {},
                                               Operation operation = {}) {
  for (detail::Index start = 0, end; start < last - first; start = end) {
    end = detail::end_of_run(first, start, last - first, equal);
    thrust::exclusive_scan(seq, values + start, values + end, output + start, initial, operation);
  }
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(exclusive_scan_by_key)

template <class Input, class Output, class Operation = minus<>>
__GPU_HOST_INLINE Output adjacent_difference(detail::Policy, Input first, Input last, Output output,
                                             Operation operation = {}) {
  for (detail::Index i = last - first - 1; i > 0; --i)
    output[i] = operation(first[i], first[i - 1]);
  if (first != last) *output = *first;
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(adjacent_difference)

}  // namespace thrust

#include "../restore_macros.inc"
