// How a radix sort reads a key: as a string of bits whose order is the key's.
//
// A coder turns a key into the `Code` that the sort moves, and back. `digit` reads a code's bits
// from `start` on, under a mask.
#pragma once

#include "../hide_macros.inc"

#include "types.h"

namespace __GPU_CUB {
namespace detail {

// The two zeros of a float are equal, so they must have the same digits.
template <class Key, class Bits>
__GPU_INLINE Bits with_one_zero(Bits twiddled) {
  if constexpr (Traits<Key>::CATEGORY == FLOATING_POINT) {
    constexpr Bits zero = Bits(1) << (sizeof(Bits) * 8 - 1);
    if (twiddled == Bits(zero - 1)) return zero;
  }
  return twiddled;
}

template <class Key>
struct NumberCoder {
  static_assert(Traits<Key>::CATEGORY != NOT_A_NUMBER,
                "a radix sort needs a decomposer for keys that are not numbers");
  using Code = typename Traits<Key>::UnsignedBits;
  static constexpr int bits = sizeof(Key) * 8;

  static __GPU_INLINE Code encode(const Key& key) {
    Code code;
    __builtin_memcpy(&code, __builtin_addressof(key), sizeof(Code));
    return Traits<Key>::TwiddleIn(code);
  }
  static __GPU_INLINE void decode(Code code, Key& key) {
    code = Traits<Key>::TwiddleOut(code);
    __builtin_memcpy((void*)__builtin_addressof(key), &code, sizeof(Code));
  }
  static __GPU_INLINE unsigned digit(Code code, int start, unsigned mask) {
    return unsigned(detail::with_one_zero<Key>(code) >> start) & mask;
  }
};

// A decomposer returns a tuple of references to a key's numbers, the most significant first.
template <class Key, class Decomposer,
          class Tuple = decltype(__gpu::declared<Decomposer&>()(__gpu::declared<Key&>())),
          class Indices = __gpu::indices_below<::std::tuple_size<Tuple>::value>>
struct FieldCoder;

template <class Key, class Decomposer, class Tuple, __gpu::usize... Index>
struct FieldCoder<Key, Decomposer, Tuple, __gpu::Indices<Index...>> {
  template <__gpu::usize Field>
  using Coder = NumberCoder<__remove_cvref(typename ::std::tuple_element<Field, Tuple>::type)>;
  using Code = Key;
  static constexpr int bits = (Coder<Index>::bits + ...);

  Decomposer decomposer;

  static __GPU_INLINE Code encode(const Key& key) { return key; }
  static __GPU_INLINE void decode(const Code& code, Key& key) { key = code; }
  __GPU_INLINE unsigned digit(Key key, int start, unsigned mask) {
    using ::std::get;
    Tuple fields = decomposer(key);
    unsigned found = 0;
    int below = bits;
    ((found |= part<Coder<Index>>(get<Index>(fields), start - (below -= Coder<Index>::bits))), ...);
    return found & mask;
  }

  // `start` counts from the field's lowest bit.
  template <class Field, class Number>
  static __GPU_INLINE unsigned part(const Number& number, int start) {
    if (start >= Field::bits || start <= -32) return 0;
    const auto code = Field::encode(number);
    return start >= 0 ? Field::digit(code, start, ~0u) : Field::digit(code, 0, ~0u) << -start;
  }
};

}  // namespace detail

// For `BlockRadixRank`. It reads keys that `Traits<Key>::TwiddleIn` has made.
template <class Key>
struct ShiftDigitExtractor {
  unsigned start, mask;

  __GPU_INLINE explicit ShiftDigitExtractor(unsigned start = 0, unsigned bits = 0)
      : start(start), mask((1u << bits) - 1) {}
  __GPU_INLINE unsigned Digit(typename Traits<Key>::UnsignedBits key) const {
    return detail::NumberCoder<Key>::digit(key, start, mask);
  }
};

template <class Key>
struct BFEDigitExtractor : ShiftDigitExtractor<Key> {
  using ShiftDigitExtractor<Key>::ShiftDigitExtractor;
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
