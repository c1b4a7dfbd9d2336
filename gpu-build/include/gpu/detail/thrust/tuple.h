// `pair` and `tuple`. A kernel cannot assign the standard library's before C++20.
#pragma once

#include "../hide_macros.inc"

#include "base.h"

namespace thrust {

using ::std::tuple_element;
using ::std::tuple_size;

template <class First, class Second>
struct pair {
  using first_type = First;
  using second_type = Second;

  First first;
  Second second;

  __GPU_HOST_INLINE constexpr pair() : first(), second() {}
  __GPU_HOST_INLINE constexpr pair(const First& first, const Second& second)
      : first(first), second(second) {}
  template <class Left, class Right>
  __GPU_HOST_INLINE constexpr pair(const pair<Left, Right>& other)
      : first(other.first), second(other.second) {}
  template <class Left, class Right>
  __GPU_HOST_INLINE constexpr pair(const ::std::pair<Left, Right>& other)
      : first(other.first), second(other.second) {}

  __GPU_HOST_INLINE constexpr void swap(pair& other) { ::thrust::swap(*this, other); }
};

template <class First, class Second>
__GPU_HOST_INLINE constexpr pair<First, Second> make_pair(First first, Second second) {
  return {first, second};
}

template <class First, class Second, class Left, class Right>
__GPU_HOST_INLINE constexpr bool operator==(const pair<First, Second>& a,
                                            const pair<Left, Right>& b) {
  return a.first == b.first && a.second == b.second;
}
template <class First, class Second, class Left, class Right>
__GPU_HOST_INLINE constexpr bool operator<(const pair<First, Second>& a,
                                           const pair<Left, Right>& b) {
  return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
}

#define __GPU_GET(qualifier)                                                           \
  template <__gpu::usize Index, class First, class Second>                             \
  __GPU_HOST_INLINE constexpr decltype(auto) get(pair<First, Second> qualifier both) { \
    if constexpr (Index == 0)                                                          \
      return static_cast<First qualifier>(both.first);                                 \
    else                                                                               \
      return static_cast<Second qualifier>(both.second);                               \
  }
__GPU_GET(&)
__GPU_GET(const&)
__GPU_GET(&&)
#undef __GPU_GET

template <class... Types>
struct tuple;

namespace detail {

template <__gpu::usize Index, class T>
struct Field {
  T value;

  __GPU_HOST_INLINE constexpr Field() : value() {}
  template <class From>
  __GPU_HOST_INLINE constexpr Field(int, From&& from) : value(__GPU_FORWARD(from)) {}
};

// Assigning a reference assigns what it refers to.
template <__gpu::usize Index, class T>
struct Field<Index, T&> {
  T& value;

  __GPU_HOST_INLINE constexpr Field(int, T& from) : value(from) {}
  Field(const Field&) = default;
  __GPU_HOST_INLINE constexpr Field& operator=(const Field& other) {
    value = other.value;
    return *this;
  }
};

template <class Indices, class... Types>
struct Fields;

template <__gpu::usize... Index, class... Types>
struct Fields<__gpu::Indices<Index...>, Types...> : Field<Index, Types>... {
  Fields() = default;
  template <class... From>
  __GPU_HOST_INLINE constexpr Fields(int, From&&... from)
      : Field<Index, Types>(0, __GPU_FORWARD(from))... {}
  template <class... From>
  __GPU_HOST_INLINE constexpr Fields(const Fields<__gpu::Indices<Index...>, From...>& other)
      : Field<Index, Types>(0, static_cast<const Field<Index, From>&>(other).value)... {}

  template <class... From>
  __GPU_HOST_INLINE constexpr void assign(const Fields<__gpu::Indices<Index...>, From...>& other) {
    (void(Field<Index, Types>::value = static_cast<const Field<Index, From>&>(other).value), ...);
  }

  __GPU_HOST_INLINE constexpr void swap_with(Fields& other) {
    (swap_values(Field<Index, Types>::value, static_cast<Field<Index, Types>&>(other).value), ...);
  }

  // A tuple of references has no copy in which to keep its values.
  template <class... Inner>
  static __GPU_HOST_INLINE constexpr void swap_values(tuple<Inner...>& a, tuple<Inner...>& b) {
    a.swap(b);
  }
  template <class T>
  static __GPU_HOST_INLINE constexpr void swap_values(T& a, T& b) {
    T kept = a;
    a = b;
    b = kept;
  }

  template <class... Others>
  __GPU_HOST_INLINE constexpr bool equals(
      const Fields<__gpu::Indices<Index...>, Others...>& other) const {
    return (
        bool(Field<Index, Types>::value == static_cast<const Field<Index, Others>&>(other).value) &&
        ...);
  }

  template <class... Others>
  __GPU_HOST_INLINE constexpr bool precedes(
      const Fields<__gpu::Indices<Index...>, Others...>& other) const {
    bool is_less = false;
    (void)(differ(Field<Index, Types>::value, static_cast<const Field<Index, Others>&>(other).value,
                  is_less) ||
           ...);
    return is_less;
  }

  template <class Left, class Right>
  static __GPU_HOST_INLINE constexpr bool differ(const Left& a, const Right& b, bool& is_less) {
    is_less = bool(a < b);
    return is_less || b < a;
  }
};

template <class... Types>
struct List {
  template <class... From, __gpu::enable_if<(__is_constructible(Types, From) && ...)> = 0>
  static __host__ __device__ int is_made_of(List<From...>);
};

// A type if the `Types` can be made of as many `From`.
template <class Types, class... From>
using if_made_of = decltype(Types::is_made_of(List<From...>()));

}  // namespace detail

template <class... Types>
struct tuple {
  detail::Fields<__gpu::indices_below<sizeof...(Types)>, Types...> fields;

  tuple() = default;
  template <int Count = sizeof...(Types), __gpu::enable_if<Count != 0> = 0>
  __GPU_HOST_INLINE constexpr tuple(const Types&... values) : fields(0, values...) {}
  template <class... From, __gpu::enable_if<sizeof...(From) == sizeof...(Types)> = 0,
            detail::if_made_of<detail::List<Types...>, const From&...> = 0>
  __GPU_HOST_INLINE constexpr tuple(const tuple<From...>& other) : fields(other.fields) {}
  template <class First, class Second,
            detail::if_made_of<detail::List<Types...>, const First&, const Second&> = 0>
  __GPU_HOST_INLINE constexpr tuple(const pair<First, Second>& both)
      : fields(0, both.first, both.second) {}

  template <class... From, __gpu::enable_if<sizeof...(From) == sizeof...(Types)> = 0>
  __GPU_HOST_INLINE constexpr tuple& operator=(const tuple<From...>& other) {
    fields.assign(other.fields);
    return *this;
  }
  template <class First, class Second>
  __GPU_HOST_INLINE constexpr tuple& operator=(const pair<First, Second>& both) {
    return *this = tuple<const First&, const Second&>(both);
  }

  template <__gpu::usize Index>
  __GPU_HOST_INLINE constexpr __type_pack_element<Index, Types...>& get() {
    return static_cast<detail::Field<Index, __type_pack_element<Index, Types...>>&>(fields).value;
  }
  template <__gpu::usize Index>
  __GPU_HOST_INLINE constexpr const __type_pack_element<Index, Types...>& get() const {
    return const_cast<tuple&>(*this).template get<Index>();
  }

  __GPU_HOST_INLINE constexpr void swap(tuple& other) { fields.swap_with(other.fields); }
};

#if __cpp_deduction_guides
template <class... Types>
tuple(Types...) -> tuple<Types...>;
#endif

#define __GPU_GET(qualifier)                                                                       \
  template <__gpu::usize Index, class... Types>                                                    \
  __GPU_HOST_INLINE constexpr __type_pack_element<Index, Types...> qualifier get(                  \
      tuple<Types...> qualifier all) {                                                             \
    return static_cast<__type_pack_element<Index, Types...> qualifier>(all.template get<Index>()); \
  }
__GPU_GET(&)
__GPU_GET(const&)
__GPU_GET(&&)
#undef __GPU_GET

template <class... Types>
__GPU_HOST_INLINE constexpr tuple<Types...> make_tuple(Types... values) {
  return tuple<Types...>(values...);
}

template <class... Types>
__GPU_HOST_INLINE constexpr tuple<Types&...> tie(Types&... variables) {
  return tuple<Types&...>(variables...);
}

template <class... Types>
__GPU_HOST_INLINE constexpr void swap(tuple<Types...>& a, tuple<Types...>& b) {
  a.swap(b);
}

template <class... Left, class... Right>
__GPU_HOST_INLINE constexpr bool operator==(const tuple<Left...>& a, const tuple<Right...>& b) {
  return a.fields.equals(b.fields);
}
template <class... Left, class... Right>
__GPU_HOST_INLINE constexpr bool operator<(const tuple<Left...>& a, const tuple<Right...>& b) {
  return a.fields.precedes(b.fields);
}

#define __GPU_COMPARISON(Template, sign, ...)                                   \
  template <class... Left, class... Right>                                      \
  __GPU_HOST_INLINE constexpr bool operator sign(const Template<Left...>& a,    \
                                                 const Template<Right...>& b) { \
    return __VA_ARGS__;                                                         \
  }
#define __GPU_COMPARISONS(Template)         \
  __GPU_COMPARISON(Template, !=, !(a == b)) \
  __GPU_COMPARISON(Template, >, b < a)      \
  __GPU_COMPARISON(Template, <=, !(b < a))  \
  __GPU_COMPARISON(Template, >=, !(a < b))
__GPU_COMPARISONS(pair)
__GPU_COMPARISONS(tuple)
#undef __GPU_COMPARISONS
#undef __GPU_COMPARISON

}  // namespace thrust

namespace std {

template <class... Types>
struct tuple_size<thrust::tuple<Types...>> : integral_constant<size_t, sizeof...(Types)> {};
template <size_t Index, class... Types>
struct tuple_element<Index, thrust::tuple<Types...>> {
  using type = __type_pack_element<Index, Types...>;
};

template <class First, class Second>
struct tuple_size<thrust::pair<First, Second>> : integral_constant<size_t, 2> {};
template <size_t Index, class First, class Second>
struct tuple_element<Index, thrust::pair<First, Second>> {
  using type = __type_pack_element<Index, First, Second>;
};

}  // namespace std

#include "../restore_macros.inc"
