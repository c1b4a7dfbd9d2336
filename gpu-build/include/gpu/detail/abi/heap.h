// The heap of `malloc` and `new`, on the devices whose driver has none.
#pragma once

#include "../base.h"

namespace __gpu {

// Sizes are rounded up to this, and addresses aligned to it.
constexpr u64 heap_granule = 16;

struct Heap {
  u64 start;
  u64 granules;
  // The addresses of two maps with a bit for each granule: whether it is taken, and whether it is
  // the last of an allocation.
  u64 taken;
  u64 ends;
  // The granules in allocations. `wanted` also counts those that threads are still looking for.
  u64 used;
  u64 wanted;
  // Where the next search starts.
  u64 cursor;
};

}  // namespace __gpu
