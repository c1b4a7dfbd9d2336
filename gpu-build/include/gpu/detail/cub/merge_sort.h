// A stable merge sort of a tile, across a block or a logical warp.
//
// Each thread sorts its own run. Then runs are merged in pairs, with each thread making its own
// part of the result.
#pragma once

#include "../hide_macros.inc"

#include "lanes.h"

namespace __GPU_CUB {

// Sorts the first `valid` of a thread's items, by odd-even transposition.
template <class Key, class Value, class Compare, int Items>
__GPU_INLINE void StableOddEvenSort(Key (&keys)[Items], Value (&values)[Items], Compare compare,
                                    int valid = Items) {
  __GPU_UNROLL
  for (int round = 0; round < Items; ++round) {
    __GPU_UNROLL
    for (int i = round % 2; i + 1 < Items; i += 2) {
      if (i + 1 < valid && compare(keys[i + 1], keys[i])) {
        const Key key = keys[i];
        keys[i] = keys[i + 1];
        keys[i + 1] = key;
        const Value value = values[i];
        values[i] = values[i + 1];
        values[i + 1] = value;
      }
    }
  }
}

// How many of the first `taken` items of the merged sequence come from `left`.
template <class Left, class Right, class Offset, class Compare>
__GPU_INLINE Offset MergePath(Left left, Right right, Offset left_size, Offset right_size,
                              Offset taken, Compare compare) {
  Offset low = taken > right_size ? taken - right_size : 0;
  Offset high = detail::smaller(taken, left_size);
  while (low < high) {
    const Offset middle = low + (high - low) / 2;
    auto a = left[middle];
    auto b = right[taken - 1 - middle];
    if (compare(b, a))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

namespace detail {

template <class Key, class Value, int Items, class Group>
class MergeSort {
  static constexpr bool has_values = !__is_same(Value, NullType);

 public:
  union TempStorage {
    // A merge reads one key ahead.
    Slots<Key, Group::most * Items + 1> keys;
    Slots<Value, has_values ? Group::most * Items : 1> values;
  };

  __GPU_INLINE explicit MergeSort(TempStorage& storage) : storage(storage) {}

  __GPU_INLINE unsigned get_linear_tid() const { return Group::rank(); }

// Keys from the place `valid` on become `fallback`, and stay behind the others.
#define __GPU_CUB_MERGE_SORTS(Name)                                                            \
  template <class Compare>                                                                     \
  __GPU_INLINE void Name(Key(&keys)[Items], Compare compare) {                                 \
    NullType none[Items];                                                                      \
    sort<true>(keys, none, compare, 0);                                                        \
  }                                                                                            \
  template <class Compare>                                                                     \
  __GPU_INLINE void Name(Key(&keys)[Items], Compare compare, int valid, Key fallback) {        \
    NullType none[Items];                                                                      \
    sort_partial(keys, none, compare, valid, fallback);                                        \
  }                                                                                            \
  template <class Compare>                                                                     \
  __GPU_INLINE void Name(Key(&keys)[Items], Value(&values)[Items], Compare compare) {          \
    sort<true>(keys, values, compare, 0);                                                      \
  }                                                                                            \
  template <class Compare>                                                                     \
  __GPU_INLINE void Name(Key(&keys)[Items], Value(&values)[Items], Compare compare, int valid, \
                         Key fallback) {                                                       \
    sort_partial(keys, values, compare, valid, fallback);                                      \
  }
  __GPU_CUB_MERGE_SORTS(Sort)
  __GPU_CUB_MERGE_SORTS(StableSort)
#undef __GPU_CUB_MERGE_SORTS

 private:
  template <class Carried, class Compare>
  __GPU_INLINE void sort_partial(Key (&keys)[Items], Carried (&values)[Items], Compare& compare,
                                 int valid, Key fallback) {
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i)
      if (int(Group::rank()) * Items + i >= valid) keys[i] = fallback;
    sort<false>(keys, values, compare, smaller<int>(valid, Group::count() * Items));
  }

  template <bool IsFull, class Carried, class Compare>
  __GPU_INLINE void sort(Key (&keys)[Items], Carried (&values)[Items], Compare& compare,
                         int valid) {
    if (IsFull) valid = Group::count() * Items;
    const int start = Group::rank() * Items;
    const int own_valid = IsFull ? Items : valid - start;
    ::__GPU_CUB::StableOddEvenSort(keys, values, compare, own_valid);

    for (int threads = 1; threads < int(Group::count()); threads *= 2) {
      Group::sync();
      __GPU_UNROLL
      for (int i = 0; i < Items; ++i) storage.keys[start + i] = keys[i];
      Group::sync();

      const int first = (Group::rank() & -(2 * threads)) * Items;
      const int middle = smaller(first + threads * Items, valid);
      const int end = smaller(first + 2 * threads * Items, valid);
      int sources[Items];
      if (own_valid > 0) merge(first, middle, end, start, own_valid, compare, keys, sources);

      if constexpr (!__is_same(Carried, NullType)) {
        Group::sync();
        __GPU_UNROLL
        for (int i = 0; i < Items; ++i) storage.values[start + i] = values[i];
        Group::sync();
        __GPU_UNROLL
        for (int i = 0; i < Items; ++i)
          if (i < own_valid) values[i] = storage.values[sources[i]];
      }
    }
  }

  // Makes the keys from the place `start` on, of the two runs that meet at `middle`.
  template <class Compare>
  __GPU_INLINE void merge(int first, int middle, int end, int start, int count, Compare& compare,
                          Key (&keys)[Items], int (&sources)[Items]) {
    const int from_left = ::__GPU_CUB::MergePath(
        __builtin_addressof(storage.keys[first]), __builtin_addressof(storage.keys[middle]),
        middle - first, end - middle, start - first, compare);
    int left = first + from_left, right = middle + (start - first - from_left);
    Key left_key = storage.keys[left], right_key = storage.keys[right];
    __GPU_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (i >= count) continue;
      if (right < end && (left >= middle || compare(right_key, left_key))) {
        keys[i] = right_key;
        sources[i] = right;
        right_key = storage.keys[++right];
      } else {
        keys[i] = left_key;
        sources[i] = left;
        left_key = storage.keys[++left];
      }
    }
  }

  TempStorage& storage;
};

}  // namespace detail

template <class Key, int DimX, int Items, class Value = NullType, int DimY = 1, int DimZ = 1>
class BlockMergeSort
    : public detail::MergeSort<Key, Value, Items, detail::Block<DimX, DimY, DimZ>> {
  using Base = detail::MergeSort<Key, Value, Items, detail::Block<DimX, DimY, DimZ>>;

 public:
  using Base::Base;
  __GPU_INLINE BlockMergeSort() : Base(detail::private_storage<typename Base::TempStorage>()) {}
};

template <class Key, int Items, int Width = detail::default_width, class Value = NullType,
          int Architecture = 0>
class WarpMergeSort : public detail::MergeSort<Key, Value, Items, detail::Lanes<Width>> {
  using Base = detail::MergeSort<Key, Value, Items, detail::Lanes<Width>>;

 public:
  __GPU_INLINE WarpMergeSort(typename Base::TempStorage& storage) : Base(storage) {}
};

}  // namespace __GPU_CUB

#include "../restore_macros.inc"
