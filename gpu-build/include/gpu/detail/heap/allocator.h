// An allocator on a map of bits, in which no thread ever waits for another.
//
// A thread draws a place from the cursor, so that those which come together try different ones, and
// takes it by setting its bits. Only if the place is occupied does it search the map. Free
// neighbours are one stretch of clear bits, so nothing has to be merged.
#pragma once

#include "../abi/heap.h"
#include "../sync/ordered.h"

namespace __gpu::heap {

constexpr Scope everybody = Scope::device;

// The cursor goes back to the start once it has passed twice what is wanted, and this many
// granules. So allocations that stay do not end up strewn over the whole heap.
constexpr u64 least_zone = 4096;

__GPU_INLINE u64 read(const u64& word) { return ordered::load<everybody>(&word, __ATOMIC_RELAXED); }

template <Atomic Op>
__GPU_INLINE u64 change(u64& word, u64 operand) {
  return ordered::fetch<Op, everybody>(&word, operand, __ATOMIC_RELAXED);
}

struct BitMap {
  u64* words;

  __GPU_INLINE explicit BitMap(u64 address) : words(reinterpret_cast<u64*>(address)) {}

  // The first place from `from` on that has this bit, or else `end`.
  __GPU_INLINE u64 find(bool bit, u64 from, u64 end) const {
    for (u64 at = from; at < end; at = next_word(at)) {
      const u64 word = read(words[at / 64]);
      if (const u64 found = (bit ? word : ~word) & part(at, end))
        return at / 64 * 64 + __builtin_ctzll(found);
    }
    return end;
  }

  // Sets all the bits, or none if one is set already. Threads go upwards, so of those that collide
  // the highest goes on.
  __GPU_INLINE bool take(u64 from, u64 end) const {
    for (u64 at = from; at < end; at = next_word(at)) {
      const u64 bits = part(at, end);
      const u64 old = change<Atomic::bit_or>(words[at / 64], bits);
      if (old & bits) {
        change<Atomic::add>(words[at / 64], -(bits & ~old));
        clear(from, at);
        return false;
      }
    }
    return true;
  }

  // For bits that are this thread's. Every GPU has an instruction for a sum.
  __GPU_INLINE void set(u64 at) const { change<Atomic::add>(words[at / 64], part(at, at + 1)); }
  __GPU_INLINE void clear(u64 from, u64 end) const {
    for (u64 at = from; at < end; at = next_word(at))
      change<Atomic::add>(words[at / 64], -part(at, end));
  }

 private:
  static __GPU_INLINE u64 next_word(u64 at) { return (at | 63) + 1; }

  // The bits from `at` to `end` that lie in the word of `at`.
  static __GPU_INLINE u64 part(u64 at, u64 end) {
    return ~0ull << at % 64 & (end < next_word(at) ? ~(~0ull << end % 64) : ~0ull);
  }
};

constexpr u64 nowhere = ~0ull;
constexpr u64 golden_ratio = 0x9e3779b97f4a7c15;

// One call's wish for `count` granules, at an address that is a multiple of `step` of them.
struct Request {
  Heap& heap;
  u64 count, step;

  // The first clear stretch that starts from `from` on, and before `before`.
  __GPU_INLINE u64 search(u64 from, u64 before) const {
    const BitMap taken(heap.taken);
    for (u64 first = from;;) {
      first = aligned(taken.find(false, first, before));
      if (first >= before || first + count > heap.granules) return nowhere;
      const u64 obstacle = taken.find(true, first, first + count);
      if (obstacle == first + count) return first;
      first = obstacle;
    }
  }

  // Takes a stretch, and gives its first granule.
  __GPU_INLINE u64 place() const {
    for (u32 losses = 0;; ++losses) {
      u64 drawn = change<Atomic::add>(heap.cursor, count + step - 1);
      if (losses == 0 && drawn >= min(heap.granules, 2 * read(heap.wanted) + least_zone)) {
        ordered::store<everybody>(&heap.cursor, count, __ATOMIC_RELAXED);
        drawn = 0;
      }
      // Where gaps are rare, neighbouring draws lead to the same one. So losers scatter ever wider.
      if (losses > 1) drawn += count * (drawn * golden_ratio >> (64 - 2 * min(losses, 12u)));
      drawn %= heap.granules;
      u64 first = nowhere;
#pragma nounroll
      for (int half = 0; half < 2 && first == nowhere; ++half)
        first = search(half ? 0 : drawn, half ? drawn : heap.granules);
      if (first == nowhere) return nowhere;

      if (!BitMap(heap.taken).take(first, first + count)) continue;
      // Those that have searched their way to the same stretch draw again, from behind it.
      if (first != aligned(drawn) && losses < 2)
        ordered::store<everybody>(&heap.cursor, first + count, __ATOMIC_RELAXED);
      return first;
    }
  }

  __GPU_INLINE u64 aligned(u64 granule) const {
    return granule + (-(heap.start / heap_granule + granule) & (step - 1));
  }
};

// The build keeps such cold functions apart, and knows that their loops wait for nobody.
#define __GPU_HEAP_FUNCTION __device__ inline __attribute__((cold, noinline, nodebug))

// `alignment` is a power of two.
__GPU_HEAP_FUNCTION void* allocate(Heap& heap, u64 size, u64 alignment) {
  const u64 room = heap.granules * heap_granule;
  if (size > room || alignment > room) return nullptr;
  const u64 count = max((size + heap_granule - 1) / heap_granule, 1ull);
  if (read(heap.used) + count > heap.granules) return nullptr;

  change<Atomic::add>(heap.wanted, count);
  const u64 first = Request{heap, count, max(alignment / heap_granule, 1ull)}.place();
  if (first == nowhere) return change<Atomic::add>(heap.wanted, -count), nullptr;
  change<Atomic::add>(heap.used, count);

  // After all that its last owner did, and before the pointer can reach a thread that frees it.
  ordered::fence<everybody>(__ATOMIC_ACQUIRE);
  BitMap(heap.ends).set(first + count - 1);
  ordered::fence<everybody>(__ATOMIC_RELEASE);
  return reinterpret_cast<void*>(heap.start + first * heap_granule);
}

// What lies in no allocation, as null does, is passed over.
__GPU_HEAP_FUNCTION void release(Heap& heap, void* pointer) {
  const BitMap taken(heap.taken), ends(heap.ends);
  const u64 first = (reinterpret_cast<u64>(pointer) - heap.start) / heap_granule;
  if (first >= heap.granules || taken.find(true, first, first + 1) != first) return;

  const u64 end = min(ends.find(true, first, heap.granules) + 1, heap.granules);
  ends.clear(end - 1, end);
  change<Atomic::add>(heap.used, first - end);
  change<Atomic::add>(heap.wanted, first - end);
  ordered::fence<everybody>(__ATOMIC_RELEASE);
  taken.clear(first, end);
}

#undef __GPU_HEAP_FUNCTION

}  // namespace __gpu::heap
