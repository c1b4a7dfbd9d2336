// The operators of a random-access iterator, for CUB's and Thrust's.
#pragma once

#include "std_basics.h"

namespace __gpu::iterators {

template <class Iterator>
using value_of = typename ::std::iterator_traits<Iterator>::value_type;

// `Self` has `*`, `advance(distance)` and `distance_from(other)`.
template <class Self, class Value, class Reference, class Difference = __PTRDIFF_TYPE__>
class RandomAccess {
 public:
  using value_type = Value;
  using reference = Reference;
  using pointer = __remove_reference_t(Reference)*;
  using difference_type = Difference;
  using iterator_category = ::std::random_access_iterator_tag;

  __GPU_HOST_INLINE Self& operator+=(Difference distance) {
    static_cast<Self&>(*this).advance(distance);
    return static_cast<Self&>(*this);
  }
  __GPU_HOST_INLINE Self& operator-=(Difference distance) { return *this += -distance; }
  __GPU_HOST_INLINE Self& operator++() { return *this += 1; }
  __GPU_HOST_INLINE Self& operator--() { return *this -= 1; }
  __GPU_HOST_INLINE Self operator++(int) { return ++*this - 1; }
  __GPU_HOST_INLINE Self operator--(int) { return --*this + 1; }
  __GPU_HOST_INLINE pointer operator->() const {
    return __builtin_addressof(*static_cast<const Self&>(*this));
  }
  __GPU_HOST_INLINE Reference operator[](Difference distance) const {
    return *(static_cast<const Self&>(*this) + distance);
  }

  friend __GPU_HOST_INLINE Self operator+(Self self, Difference distance) {
    return self += distance;
  }
  friend __GPU_HOST_INLINE Self operator+(Difference distance, Self self) {
    return self += distance;
  }
  friend __GPU_HOST_INLINE Self operator-(Self self, Difference distance) {
    return self -= distance;
  }
  friend __GPU_HOST_INLINE Difference operator-(const Self& a, const Self& b) {
    return a.distance_from(b);
  }

#define __GPU_COMPARISON(sign)                                                \
  friend __GPU_HOST_INLINE bool operator sign(const Self& a, const Self& b) { \
    return a.distance_from(b) sign 0;                                         \
  }
  __GPU_COMPARISON(==)
  __GPU_COMPARISON(!=)
  __GPU_COMPARISON(<)
  __GPU_COMPARISON(>)
  __GPU_COMPARISON(<=)
  __GPU_COMPARISON(>=)
#undef __GPU_COMPARISON
};

// One whose place is that of another iterator, or a number.
template <class Self, class Place, class Value, class Reference,
          class Difference = __PTRDIFF_TYPE__>
class Adaptor : public RandomAccess<Self, Value, Reference, Difference> {
 public:
  using base_type = Place;

  Adaptor() = default;
  __GPU_HOST_INLINE constexpr explicit Adaptor(Place place) : place(place) {}

  __GPU_HOST_INLINE const Place& base() const { return place; }
  __GPU_HOST_INLINE void advance(Difference distance) { place += distance; }
  __GPU_HOST_INLINE Difference distance_from(const Adaptor& other) const {
    if constexpr (__is_integral(Place))
      return Difference(u64(place) - u64(other.place));
    else
      return place - other.place;
  }

 private:
  Place place{};
};

// Takes any value and drops it.
struct Sink {
  template <class T>
  __GPU_HOST_INLINE const Sink& operator=(const T&) const {
    return *this;
  }
};

}  // namespace __gpu::iterators
