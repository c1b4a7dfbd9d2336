// CUB 2's iterators.
#pragma once

#include "../hide_macros.inc"

#include "../iterator_base.h"
#include "thread.h"

namespace __GPU_CUB {

template <class T, class Offset = __PTRDIFF_TYPE__>
struct CountingInputIterator
    : __gpu::iterators::Adaptor<CountingInputIterator<T, Offset>, T, T, T, Offset> {
  __GPU_HOST_INLINE CountingInputIterator(const T& first) : CountingInputIterator::Adaptor(first) {}
  __GPU_HOST_INLINE T operator*() const { return this->base(); }
};

template <class T, class Offset = __PTRDIFF_TYPE__>
class ConstantInputIterator
    : public __gpu::iterators::Adaptor<ConstantInputIterator<T, Offset>, Offset, T, T, Offset> {
 public:
  __GPU_HOST_INLINE ConstantInputIterator(T value, Offset place = 0)
      : ConstantInputIterator::Adaptor(place), value(value) {}
  __GPU_HOST_INLINE T operator*() const { return value; }

 private:
  T value;
};

template <class T, class Conversion, class Iterator, class Offset = __PTRDIFF_TYPE__>
class TransformInputIterator
    : public __gpu::iterators::Adaptor<TransformInputIterator<T, Conversion, Iterator, Offset>,
                                       Iterator, T, T, Offset> {
 public:
  __GPU_HOST_INLINE TransformInputIterator(Iterator input, Conversion conversion)
      : TransformInputIterator::Adaptor(input), conversion(conversion) {}
  __GPU_HOST_INLINE T operator*() const { return conversion(*this->base()); }

 private:
  Conversion conversion;
};

// Pairs each item with its index.
template <class Iterator, class Offset = __PTRDIFF_TYPE__,
          class T = __gpu::iterators::value_of<Iterator>>
class ArgIndexInputIterator
    : public __gpu::iterators::Adaptor<ArgIndexInputIterator<Iterator, Offset, T>, Offset,
                                       KeyValuePair<Offset, T>, KeyValuePair<Offset, T>, Offset> {
 public:
  __GPU_HOST_INLINE ArgIndexInputIterator(Iterator input, Offset index = 0)
      : ArgIndexInputIterator::Adaptor(index), input(input) {}
  __GPU_HOST_INLINE KeyValuePair<Offset, T> operator*() const {
    return KeyValuePair<Offset, T>(this->base(), input[this->base()]);
  }
  // Counts from here on.
  __GPU_HOST_INLINE void normalize() { *this = ArgIndexInputIterator(input + this->base()); }

 private:
  Iterator input;
};

template <CacheLoadModifier Hint, class T, class Offset = __PTRDIFF_TYPE__>
struct CacheModifiedInputIterator
    : __gpu::iterators::RandomAccess<CacheModifiedInputIterator<Hint, T, Offset>, T, T, Offset> {
  T* ptr;

  template <class Qualified>
  __GPU_HOST_INLINE CacheModifiedInputIterator(Qualified* items)
      : ptr(const_cast<__remove_cv(Qualified)*>(items)) {}
  __GPU_INLINE T operator*() const { return ::__GPU_CUB::ThreadLoad<Hint>(ptr); }
  __GPU_HOST_INLINE void advance(Offset distance) { ptr += distance; }
  __GPU_HOST_INLINE Offset distance_from(const CacheModifiedInputIterator& other) const {
    return ptr - other.ptr;
  }
};

namespace detail {
template <CacheStoreModifier Hint, class T>
struct HintedStore {
  T* place;
  __GPU_INLINE T operator=(T value) const {
    ::__GPU_CUB::ThreadStore<Hint>(place, value);
    return value;
  }
};
}  // namespace detail

template <CacheStoreModifier Hint, class T, class Offset = __PTRDIFF_TYPE__>
struct CacheModifiedOutputIterator
    : __gpu::iterators::Adaptor<CacheModifiedOutputIterator<Hint, T, Offset>, T*, void,
                                detail::HintedStore<Hint, T>, Offset> {
  __GPU_HOST_INLINE CacheModifiedOutputIterator(T* items)
      : CacheModifiedOutputIterator::Adaptor(items) {}
  __GPU_HOST_INLINE detail::HintedStore<Hint, T> operator*() const { return {this->base()}; }
};

template <class Offset = __PTRDIFF_TYPE__>
struct DiscardOutputIterator : __gpu::iterators::Adaptor<DiscardOutputIterator<Offset>, Offset,
                                                         void, __gpu::iterators::Sink, Offset> {
  __GPU_HOST_INLINE DiscardOutputIterator(Offset place = 0)
      : DiscardOutputIterator::Adaptor(place) {}
  __GPU_HOST_INLINE __gpu::iterators::Sink operator*() const { return {}; }
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
