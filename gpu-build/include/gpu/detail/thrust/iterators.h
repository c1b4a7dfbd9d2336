// The fancy iterators, and `device_ptr`.
#pragma once

#include "../hide_macros.inc"

#include "../iterator_base.h"
#include "functional.h"

namespace thrust {

struct use_default {};

using ::std::iterator_traits;

#define __GPU_TRAIT(name, member)                            \
  template <class Iterator>                                  \
  struct name {                                              \
    using type = typename iterator_traits<Iterator>::member; \
  };                                                         \
  template <class Iterator>                                  \
  using name##_t = typename name<Iterator>::type;
__GPU_TRAIT(iterator_value, value_type)
__GPU_TRAIT(iterator_reference, reference)
__GPU_TRAIT(iterator_pointer, pointer)
__GPU_TRAIT(iterator_difference, difference_type)
#undef __GPU_TRAIT

template <class Iterator>
__GPU_HOST_INLINE iterator_difference_t<Iterator> distance(Iterator first, Iterator last) {
  return last - first;
}
template <class Iterator, class Distance>
__GPU_HOST_INLINE void advance(Iterator& iterator, Distance distance) {
  iterator += distance;
}
template <class Iterator>
__GPU_HOST_INLINE Iterator next(Iterator iterator, iterator_difference_t<Iterator> distance = 1) {
  return iterator + distance;
}
template <class Iterator>
__GPU_HOST_INLINE Iterator prev(Iterator iterator, iterator_difference_t<Iterator> distance = 1) {
  return iterator - distance;
}

namespace detail {

using __gpu::iterators::Adaptor;

template <class Given, class Default>
using or_default = typename ::std::conditional<__is_same(Given, use_default), Default, Given>::type;

template <class Function, class Iterator>
using result_of = decltype(::std::declval<Function&>()(*::std::declval<Iterator>()));

// What a `transform_output_iterator` refers to.
template <class Function, class Iterator>
struct TransformedOutput {
  Function function;
  Iterator output;

  template <class T>
  __GPU_HOST_INLINE TransformedOutput& operator=(const T& value) {
    *output = function(value);
    return *this;
  }
};

}  // namespace detail

template <class T>
struct device_ptr : detail::Adaptor<device_ptr<T>, T*, __remove_cv(T), __add_lvalue_reference(T)> {
  using element_type = T;

  device_ptr() = default;
  __GPU_HOST_INLINE device_ptr(decltype(nullptr)) {}
  template <class Other>
  __GPU_HOST_INLINE explicit device_ptr(Other* raw) : device_ptr::Adaptor(static_cast<T*>(raw)) {}
  template <class Other, __gpu::enable_if<__is_convertible(Other*, T*)> = 0>
  __GPU_HOST_INLINE device_ptr(device_ptr<Other> other) : device_ptr(other.get()) {}

  __GPU_HOST_INLINE T* get() const { return this->base(); }
  __GPU_HOST_INLINE __add_lvalue_reference(T) operator*() const { return *get(); }
  __GPU_HOST_INLINE explicit operator bool() const { return get(); }
};

template <class T>
__GPU_HOST_INLINE device_ptr<T> device_pointer_cast(T* raw) {
  return device_ptr<T>(raw);
}
template <class T>
__GPU_HOST_INLINE device_ptr<T> device_pointer_cast(device_ptr<T> pointer) {
  return pointer;
}
template <class T>
__GPU_HOST_INLINE T* raw_pointer_cast(T* raw) {
  return raw;
}
template <class T>
__GPU_HOST_INLINE T* raw_pointer_cast(device_ptr<T> pointer) {
  return pointer.get();
}
template <class T>
__GPU_HOST_INLINE T& raw_reference_cast(T& value) {
  return value;
}

template <class T, class System = use_default, class Traversal = use_default,
          class Difference = use_default>
struct counting_iterator : detail::Adaptor<counting_iterator<T, System, Traversal, Difference>, T,
                                           T, T, detail::or_default<Difference, __PTRDIFF_TYPE__>> {
  counting_iterator() = default;
  __GPU_HOST_INLINE explicit counting_iterator(T first) : counting_iterator::Adaptor(first) {}
  __GPU_HOST_INLINE T operator*() const { return this->base(); }
};

template <class T>
__GPU_HOST_INLINE counting_iterator<T> make_counting_iterator(T first) {
  return counting_iterator<T>(first);
}

template <class T, class Index = use_default, class System = use_default>
class constant_iterator
    : public detail::Adaptor<constant_iterator<T, Index, System>,
                             detail::or_default<Index, __PTRDIFF_TYPE__>, T, T> {
 public:
  constant_iterator() = default;
  __GPU_HOST_INLINE constant_iterator(const T& value,
                                      detail::or_default<Index, __PTRDIFF_TYPE__> index = 0)
      : constant_iterator::Adaptor(index), constant(value) {}
  __GPU_HOST_INLINE T operator*() const { return constant; }
  __GPU_HOST_INLINE const T& value() const { return constant; }

 private:
  T constant{};
};

template <class T>
__GPU_HOST_INLINE constant_iterator<T> make_constant_iterator(T value) {
  return constant_iterator<T>(value);
}
template <class T, class Index>
__GPU_HOST_INLINE constant_iterator<T, Index> make_constant_iterator(T value, Index index) {
  return constant_iterator<T, Index>(value, index);
}

template <class System = use_default>
struct discard_iterator : detail::Adaptor<discard_iterator<System>, __PTRDIFF_TYPE__,
                                          __gpu::iterators::Sink, __gpu::iterators::Sink> {
  __GPU_HOST_INLINE discard_iterator(__PTRDIFF_TYPE__ index = 0)
      : discard_iterator::Adaptor(index) {}
  __GPU_HOST_INLINE __gpu::iterators::Sink operator*() const { return {}; }
};

__GPU_HOST_INLINE discard_iterator<> make_discard_iterator(__PTRDIFF_TYPE__ index = 0) {
  return discard_iterator<>(index);
}

template <class Function, class Iterator, class Reference = use_default, class Value = use_default>
class transform_iterator
    : public detail::Adaptor<
          transform_iterator<Function, Iterator, Reference, Value>, Iterator,
          detail::or_default<
              Value,
              __remove_cvref(detail::or_default<Reference, detail::result_of<Function, Iterator>>)>,
          detail::or_default<Reference, detail::result_of<Function, Iterator>>> {
 public:
  transform_iterator() = default;
  __GPU_HOST_INLINE explicit transform_iterator(Iterator input)
      : transform_iterator::Adaptor(input) {}
  __GPU_HOST_INLINE transform_iterator(Iterator input, Function function)
      : transform_iterator::Adaptor(input), function(function) {}
  __GPU_HOST_INLINE detail::or_default<Reference, detail::result_of<Function, Iterator>> operator*()
      const {
    return function(*this->base());
  }
  __GPU_HOST_INLINE Function functor() const { return function; }

 private:
  mutable Function function;
};

template <class Function, class Iterator>
__GPU_HOST_INLINE transform_iterator<Function, Iterator> make_transform_iterator(
    Iterator input, Function function) {
  return {input, function};
}

template <class Function, class Iterator>
class transform_output_iterator
    : public detail::Adaptor<transform_output_iterator<Function, Iterator>, Iterator,
                             iterator_value_t<Iterator>,
                             detail::TransformedOutput<Function, Iterator>> {
 public:
  transform_output_iterator() = default;
  __GPU_HOST_INLINE transform_output_iterator(Iterator output, Function function)
      : transform_output_iterator::Adaptor(output), function(function) {}
  __GPU_HOST_INLINE detail::TransformedOutput<Function, Iterator> operator*() const {
    return {function, this->base()};
  }

 private:
  Function function;
};

template <class Function, class Iterator>
__GPU_HOST_INLINE transform_output_iterator<Function, Iterator> make_transform_output_iterator(
    Iterator output, Function function) {
  return {output, function};
}

template <class Elements, class Indices>
class permutation_iterator
    : public detail::Adaptor<permutation_iterator<Elements, Indices>, Indices,
                             iterator_value_t<Elements>, iterator_reference_t<Elements>> {
 public:
  permutation_iterator() = default;
  __GPU_HOST_INLINE permutation_iterator(Elements elements, Indices indices)
      : permutation_iterator::Adaptor(indices), elements(elements) {}
  __GPU_HOST_INLINE iterator_reference_t<Elements> operator*() const {
    return elements[*this->base()];
  }

 private:
  Elements elements;
};

template <class Elements, class Indices>
__GPU_HOST_INLINE permutation_iterator<Elements, Indices> make_permutation_iterator(
    Elements elements, Indices indices) {
  return {elements, indices};
}

template <class Iterator>
class reverse_iterator
    : public __gpu::iterators::RandomAccess<reverse_iterator<Iterator>, iterator_value_t<Iterator>,
                                            iterator_reference_t<Iterator>> {
 public:
  reverse_iterator() = default;
  __GPU_HOST_INLINE explicit reverse_iterator(Iterator end) : end(end) {}
  __GPU_HOST_INLINE Iterator base() const { return end; }
  __GPU_HOST_INLINE iterator_reference_t<Iterator> operator*() const { return end[-1]; }
  __GPU_HOST_INLINE void advance(__PTRDIFF_TYPE__ distance) { end -= distance; }
  __GPU_HOST_INLINE __PTRDIFF_TYPE__ distance_from(const reverse_iterator& other) const {
    return other.end - end;
  }

 private:
  Iterator end{};
};

template <class Iterator>
__GPU_HOST_INLINE reverse_iterator<Iterator> make_reverse_iterator(Iterator end) {
  return reverse_iterator<Iterator>(end);
}

template <class Tuple>
class zip_iterator;

template <class... Iterators>
class zip_iterator<tuple<Iterators...>>
    : public __gpu::iterators::RandomAccess<zip_iterator<tuple<Iterators...>>,
                                            tuple<iterator_value_t<Iterators>...>,
                                            tuple<iterator_reference_t<Iterators>...>> {
  using References = tuple<iterator_reference_t<Iterators>...>;
  using Each = __gpu::indices_below<sizeof...(Iterators)>;

 public:
  zip_iterator() = default;
  __GPU_HOST_INLINE zip_iterator(tuple<Iterators...> iterators) : iterators(iterators) {}
  __GPU_HOST_INLINE const tuple<Iterators...>& get_iterator_tuple() const { return iterators; }
  __GPU_HOST_INLINE References operator*() const { return dereference(Each()); }
  __GPU_HOST_INLINE void advance(__PTRDIFF_TYPE__ distance) { advance(distance, Each()); }
  __GPU_HOST_INLINE __PTRDIFF_TYPE__ distance_from(const zip_iterator& other) const {
    return get<0>(iterators) - get<0>(other.iterators);
  }

 private:
  template <__gpu::usize... Index>
  __GPU_HOST_INLINE References dereference(__gpu::Indices<Index...>) const {
    return References(*get<Index>(iterators)...);
  }
  template <__gpu::usize... Index>
  __GPU_HOST_INLINE void advance(__PTRDIFF_TYPE__ distance, __gpu::Indices<Index...>) {
    (void(get<Index>(iterators) += distance), ...);
  }

  tuple<Iterators...> iterators;
};

#if __cpp_deduction_guides
template <class... Iterators>
zip_iterator(tuple<Iterators...>) -> zip_iterator<tuple<Iterators...>>;
#endif

template <class... Iterators>
__GPU_HOST_INLINE zip_iterator<tuple<Iterators...>> make_zip_iterator(
    tuple<Iterators...> iterators) {
  return iterators;
}
template <class... Iterators>
__GPU_HOST_INLINE zip_iterator<tuple<Iterators...>> make_zip_iterator(Iterators... iterators) {
  return tuple<Iterators...>(iterators...);
}

}  // namespace thrust

#include "../restore_macros.inc"
