// The algorithms that write one result for each item.
#pragma once

#include "../hide_macros.inc"

#include "policy.h"

namespace thrust {

template <class Input, class Function>
__GPU_HOST_INLINE Input for_each(detail::Policy, Input first, Input last, Function function) {
  for (; first != last; ++first) function(*first);
  return last;
}
__GPU_POLICY_IS_OPTIONAL(for_each)

template <class Input, class Count, class Function>
__GPU_HOST_INLINE Input for_each_n(detail::Policy, Input first, Count count, Function function) {
  return thrust::for_each(seq, first, first + count, function);
}
__GPU_POLICY_IS_OPTIONAL(for_each_n)

template <class Input, class Output>
__GPU_HOST_INLINE Output copy(detail::Policy, Input first, Input last, Output output) {
  for (detail::Index i = 0; i < last - first; ++i) output[i] = first[i];
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(copy)

template <class Input, class Count, class Output>
__GPU_HOST_INLINE Output copy_n(detail::Policy, Input first, Count count, Output output) {
  return thrust::copy(seq, first, first + count, output);
}
__GPU_POLICY_IS_OPTIONAL(copy_n)

template <class Output, class T>
__GPU_HOST_INLINE void fill(detail::Policy, Output first, Output last, const T& value) {
  for (; first != last; ++first) *first = value;
}
__GPU_POLICY_IS_OPTIONAL(fill)

template <class Output, class Count, class T>
__GPU_HOST_INLINE Output fill_n(detail::Policy, Output first, Count count, const T& value) {
  for (; count > 0; --count, ++first) *first = value;
  return first;
}
__GPU_POLICY_IS_OPTIONAL(fill_n)

template <class Output, class Function>
__GPU_HOST_INLINE void generate(detail::Policy, Output first, Output last, Function function) {
  for (; first != last; ++first) *first = function();
}
__GPU_POLICY_IS_OPTIONAL(generate)

template <class Output, class Count, class Function>
__GPU_HOST_INLINE Output generate_n(detail::Policy, Output first, Count count, Function function) {
  for (; count > 0; --count, ++first) *first = function();
  return first;
}
__GPU_POLICY_IS_OPTIONAL(generate_n)

template <class Output, class Function>
__GPU_HOST_INLINE void tabulate(detail::Policy, Output first, Output last, Function function) {
  for (detail::Index i = 0; i < last - first; ++i) first[i] = function(i);
}
__GPU_POLICY_IS_OPTIONAL(tabulate)

template <class Output, class T = iterator_value_t<Output>>
__GPU_HOST_INLINE void sequence(detail::Policy, Output first, Output last, T start = T(0),
                                __gpu::same_as<T> step = T(1)) {
  for (detail::Index i = 0; i < last - first; ++i) first[i] = start + step * T(i);
}
__GPU_POLICY_IS_OPTIONAL(sequence)

template <class Input, class Output, class Function>
__GPU_HOST_INLINE Output transform(detail::Policy, Input first, Input last, Output output,
                                   Function function) {
  for (detail::Index i = 0; i < last - first; ++i) output[i] = function(first[i]);
  return output + (last - first);
}
template <class Input, class Other, class Output, class Function>
__GPU_HOST_INLINE Output transform(detail::Policy, Input first, Input last, Other other,
                                   Output output, Function function) {
  for (detail::Index i = 0; i < last - first; ++i) output[i] = function(first[i], other[i]);
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(transform)

template <class Input, class Stencil, class Output, class Function, class Predicate>
__GPU_HOST_INLINE Output transform_if(detail::Policy, Input first, Input last, Stencil stencil,
                                      Output output, Function function, Predicate holds) {
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) output[i] = function(first[i]);
  return output + (last - first);
}
template <class Input, class Output, class Function, class Predicate>
__GPU_HOST_INLINE Output transform_if(detail::Policy, Input first, Input last, Output output,
                                      Function function, Predicate holds) {
  return thrust::transform_if(seq, first, last, first, output, function, holds);
}
template <class Input, class Other, class Stencil, class Output, class Function, class Predicate>
__GPU_HOST_INLINE Output transform_if(detail::Policy, Input first, Input last, Other other,
                                      Stencil stencil, Output output, Function function,
                                      Predicate holds) {
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) output[i] = function(first[i], other[i]);
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(transform_if)

template <class Input, class Stencil, class Predicate, class T>
__GPU_HOST_INLINE void replace_if(detail::Policy, Input first, Input last, Stencil stencil,
                                  Predicate holds, const T& value) {
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) first[i] = value;
}
template <class Input, class Predicate, class T>
__GPU_HOST_INLINE void replace_if(detail::Policy, Input first, Input last, Predicate holds,
                                  const T& value) {
  return thrust::replace_if(seq, first, last, first, holds, value);
}
__GPU_POLICY_IS_OPTIONAL(replace_if)

template <class Input, class T>
__GPU_HOST_INLINE void replace(detail::Policy, Input first, Input last, T old_value, T value) {
  thrust::replace_if(seq, first, last, detail::Equals<T>{old_value}, value);
}
__GPU_POLICY_IS_OPTIONAL(replace)

template <class Input, class Stencil, class Output, class Predicate, class T>
__GPU_HOST_INLINE Output replace_copy_if(detail::Policy, Input first, Input last, Stencil stencil,
                                         Output output, Predicate holds, const T& value) {
  for (detail::Index i = 0; i < last - first; ++i) {
    if (holds(stencil[i]))
      output[i] = value;
    else
      output[i] = first[i];
  }
  return output + (last - first);
}
template <class Input, class Output, class Predicate, class T>
__GPU_HOST_INLINE Output replace_copy_if(detail::Policy, Input first, Input last, Output output,
                                         Predicate holds, const T& value) {
  return thrust::replace_copy_if(seq, first, last, first, output, holds, value);
}
__GPU_POLICY_IS_OPTIONAL(replace_copy_if)

template <class Input, class Output, class T>
__GPU_HOST_INLINE Output replace_copy(detail::Policy, Input first, Input last, Output output,
                                      T old_value, T value) {
  return thrust::replace_copy_if(seq, first, last, output, detail::Equals<T>{old_value}, value);
}
__GPU_POLICY_IS_OPTIONAL(replace_copy)

template <class Map, class Input, class Output>
__GPU_HOST_INLINE Output gather(detail::Policy, Map first, Map last, Input input, Output output) {
  for (detail::Index i = 0; i < last - first; ++i) output[i] = input[first[i]];
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(gather)

template <class Map, class Stencil, class Input, class Output, class Predicate = identity<>>
__GPU_HOST_INLINE Output gather_if(detail::Policy, Map first, Map last, Stencil stencil,
                                   Input input, Output output, Predicate holds = {}) {
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) output[i] = input[first[i]];
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(gather_if)

template <class Input, class Map, class Output>
__GPU_HOST_INLINE void scatter(detail::Policy, Input first, Input last, Map map, Output output) {
  for (detail::Index i = 0; i < last - first; ++i) output[map[i]] = first[i];
}
__GPU_POLICY_IS_OPTIONAL(scatter)

template <class Input, class Map, class Stencil, class Output, class Predicate = identity<>>
__GPU_HOST_INLINE void scatter_if(detail::Policy, Input first, Input last, Map map, Stencil stencil,
                                  Output output, Predicate holds = {}) {
  for (detail::Index i = 0; i < last - first; ++i)
    if (holds(stencil[i])) output[map[i]] = first[i];
}
__GPU_POLICY_IS_OPTIONAL(scatter_if)

template <class Input, class Other>
__GPU_HOST_INLINE Other swap_ranges(detail::Policy, Input first, Input last, Other other) {
  for (; first != last; ++first, ++other) detail::swap_at(first, other);
  return other;
}
__GPU_POLICY_IS_OPTIONAL(swap_ranges)

template <class Input>
__GPU_HOST_INLINE void reverse(detail::Policy, Input first, Input last) {
  for (; last - first > 1; ++first) detail::swap_at(first, --last);
}
__GPU_POLICY_IS_OPTIONAL(reverse)

template <class Input, class Output>
__GPU_HOST_INLINE Output reverse_copy(detail::Policy, Input first, Input last, Output output) {
  for (detail::Index i = 0; i < last - first; ++i) output[i] = last[-1 - i];
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(reverse_copy)

template <class Input, class Output>
__GPU_HOST_INLINE Output uninitialized_copy(detail::Policy, Input first, Input last,
                                            Output output) {
  for (detail::Index i = 0; i < last - first; ++i)
    ::new ((void*)__builtin_addressof(output[i])) iterator_value_t<Output>(first[i]);
  return output + (last - first);
}
__GPU_POLICY_IS_OPTIONAL(uninitialized_copy)

template <class Input, class Count, class Output>
__GPU_HOST_INLINE Output uninitialized_copy_n(detail::Policy, Input first, Count count,
                                              Output output) {
  return thrust::uninitialized_copy(seq, first, first + count, output);
}
__GPU_POLICY_IS_OPTIONAL(uninitialized_copy_n)

template <class Output, class Count, class T>
__GPU_HOST_INLINE Output uninitialized_fill_n(detail::Policy, Output first, Count count,
                                              const T& value) {
  return thrust::uninitialized_copy_n(seq, constant_iterator<T>(value), count, first);
}
__GPU_POLICY_IS_OPTIONAL(uninitialized_fill_n)

template <class Output, class T>
__GPU_HOST_INLINE void uninitialized_fill(detail::Policy, Output first, Output last,
                                          const T& value) {
  thrust::uninitialized_fill_n(seq, first, last - first, value);
}
__GPU_POLICY_IS_OPTIONAL(uninitialized_fill)

}  // namespace thrust

#include "../restore_macros.inc"
