// The function objects, and the placeholders from which expressions make more.
#pragma once

#include "../hide_macros.inc"

#include "tuple.h"

namespace thrust {

template <class Argument, class Result>
struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

#define __GPU_UNARY(name, Result, ...)                                                      \
  template <class T = void>                                                                 \
  struct name {                                                                             \
    using argument_type = T;                                                                \
    using result_type = Result;                                                             \
    __GPU_HOST_INLINE constexpr Result operator()(const T& a) const { return __VA_ARGS__; } \
  };                                                                                        \
  template <>                                                                               \
  struct name<void> {                                                                       \
    using is_transparent = void;                                                            \
    template <class T>                                                                      \
    __GPU_HOST_INLINE constexpr auto operator()(const T& a) const {                         \
      return __VA_ARGS__;                                                                   \
    }                                                                                       \
  };
__GPU_UNARY(identity, T, a)
__GPU_UNARY(negate, T, -a)
__GPU_UNARY(square, T, a* a)
__GPU_UNARY(logical_not, bool, !a)
#undef __GPU_UNARY

#define __GPU_BINARY(name, Result, ...)                                                \
  template <class T = void>                                                            \
  struct name {                                                                        \
    using first_argument_type = T;                                                     \
    using second_argument_type = T;                                                    \
    using result_type = Result;                                                        \
    __GPU_HOST_INLINE constexpr Result operator()(const T& a, const T& b) const {      \
      return __VA_ARGS__;                                                              \
    }                                                                                  \
  };                                                                                   \
  template <>                                                                          \
  struct name<void> {                                                                  \
    using is_transparent = void;                                                       \
    template <class Left, class Right>                                                 \
    __GPU_HOST_INLINE constexpr auto operator()(const Left& a, const Right& b) const { \
      return __VA_ARGS__;                                                              \
    }                                                                                  \
  };
__GPU_BINARY(plus, T, a + b)
__GPU_BINARY(minus, T, a - b)
__GPU_BINARY(multiplies, T, a* b)
__GPU_BINARY(divides, T, a / b)
__GPU_BINARY(modulus, T, a % b)
__GPU_BINARY(bit_and, T, a& b)
__GPU_BINARY(bit_or, T, a | b)
__GPU_BINARY(bit_xor, T, a ^ b)
__GPU_BINARY(maximum, T, a < b ? b : a)
__GPU_BINARY(minimum, T, b < a ? b : a)
__GPU_BINARY(equal_to, bool, a == b)
__GPU_BINARY(not_equal_to, bool, a != b)
__GPU_BINARY(less, bool, a < b)
__GPU_BINARY(less_equal, bool, a <= b)
__GPU_BINARY(greater, bool, a > b)
__GPU_BINARY(greater_equal, bool, a >= b)
__GPU_BINARY(logical_and, bool, a&& b)
__GPU_BINARY(logical_or, bool, a || b)
#undef __GPU_BINARY

namespace detail {

template <__gpu::usize Index>
struct Argument {
  template <class... Arguments>
  __GPU_HOST_INLINE constexpr auto operator()(const Arguments&... arguments) const {
    return ::thrust::tie(arguments...).template get<Index>();
  }
};

template <class T>
struct Constant {
  T value;

  template <class... Arguments>
  __GPU_HOST_INLINE constexpr T operator()(const Arguments&...) const {
    return value;
  }
};

// Applies `Outer` to what each of the `Inner` functions makes of the arguments.
template <class Outer, class... Inner>
struct Composition {
  tuple<Inner...> inner;

  template <class... Arguments>
  __GPU_HOST_INLINE constexpr auto operator()(const Arguments&... arguments) const {
    if constexpr (sizeof...(Inner) == 1)
      return Outer()(inner.template get<0>()(arguments...));
    else
      return Outer()(inner.template get<0>()(arguments...), inner.template get<1>()(arguments...));
  }
};

// A function that has the operators below.
template <class Function>
struct Expression : Function {
  __GPU_HOST_INLINE constexpr Expression(Function function = {}) : Function(function) {}
};

template <class T>
__GPU_HOST_INLINE constexpr Constant<T> operand(T value) {
  return {value};
}
template <class Function>
__GPU_HOST_INLINE constexpr Function operand(Expression<Function> expression) {
  return expression;
}

template <class Outer, class... Inner>
__GPU_HOST_INLINE constexpr Expression<Composition<Outer, Inner...>> compose(Inner... inner) {
  return Composition<Outer, Inner...>{tuple<Inner...>(inner...)};
}

template <class T>
constexpr bool is_expression = false;
template <class Function>
constexpr bool is_expression<Expression<Function>> = true;

#define __GPU_OPERATOR(sign, name)                                             \
  template <class Left, class Right,                                           \
            __gpu::enable_if<is_expression<Left> || is_expression<Right>> = 0> \
  __GPU_HOST_INLINE constexpr auto operator sign(Left a, Right b) {            \
    return detail::compose<name<>>(detail::operand(a), detail::operand(b));    \
  }
__GPU_OPERATOR(+, plus)
__GPU_OPERATOR(-, minus)
__GPU_OPERATOR(*, multiplies)
__GPU_OPERATOR(/, divides)
__GPU_OPERATOR(%, modulus)
__GPU_OPERATOR(&, bit_and)
__GPU_OPERATOR(|, bit_or)
__GPU_OPERATOR(^, bit_xor)
__GPU_OPERATOR(==, equal_to)
__GPU_OPERATOR(!=, not_equal_to)
__GPU_OPERATOR(<, less)
__GPU_OPERATOR(<=, less_equal)
__GPU_OPERATOR(>, greater)
__GPU_OPERATOR(>=, greater_equal)
__GPU_OPERATOR(&&, logical_and)
__GPU_OPERATOR(||, logical_or)
#undef __GPU_OPERATOR

template <class Function>
__GPU_HOST_INLINE constexpr auto operator-(Expression<Function> a) {
  return detail::compose<negate<>>(detail::operand(a));
}
template <class Function>
__GPU_HOST_INLINE constexpr auto operator!(Expression<Function> a) {
  return detail::compose<logical_not<>>(detail::operand(a));
}

template <class Function>
struct Negation {
  mutable Function function;

  template <class... Arguments>
  __GPU_HOST_INLINE constexpr bool operator()(Arguments&&... arguments) const {
    return !function(__GPU_FORWARD(arguments)...);
  }
};

}  // namespace detail

template <class First = void, class Second = void>
struct project1st : detail::Argument<0> {};
template <class First = void, class Second = void>
struct project2nd : detail::Argument<1> {};

namespace placeholders {
constexpr detail::Expression<detail::Argument<0>> _1{};
constexpr detail::Expression<detail::Argument<1>> _2{};
constexpr detail::Expression<detail::Argument<2>> _3{};
constexpr detail::Expression<detail::Argument<3>> _4{};
}  // namespace placeholders

#define __GPU_NEGATOR(name)                                                        \
  template <class Function>                                                        \
  __GPU_HOST_INLINE constexpr detail::Negation<Function> name(Function function) { \
    return {function};                                                             \
  }
__GPU_NEGATOR(not_fn)
__GPU_NEGATOR(not1)
__GPU_NEGATOR(not2)
#undef __GPU_NEGATOR

// Calls a function with a tuple's elements.
template <class Function>
class zip_function {
 public:
  zip_function() = default;
  __GPU_HOST_INLINE zip_function(Function function) : function(function) {}

  template <class Tuple>
  __GPU_HOST_INLINE decltype(auto) operator()(Tuple&& all) const {
    return call(all, __gpu::indices_below<tuple_size<__remove_cvref(Tuple)>::value>());
  }

 private:
  template <class Tuple, __gpu::usize... Index>
  __GPU_HOST_INLINE decltype(auto) call(Tuple& all, __gpu::Indices<Index...>) const {
    return function(get<Index>(all)...);
  }

  mutable Function function;
};

template <class Function>
__GPU_HOST_INLINE zip_function<Function> make_zip_function(Function function) {
  return function;
}

template <class T, class Compare = less<>>
__GPU_HOST_INLINE constexpr T min(const T& a, const T& b, Compare compare = {}) {
  return compare(b, a) ? b : a;
}
template <class T, class Compare = less<>>
__GPU_HOST_INLINE constexpr T max(const T& a, const T& b, Compare compare = {}) {
  return compare(a, b) ? b : a;
}

}  // namespace thrust

#include "../restore_macros.inc"
