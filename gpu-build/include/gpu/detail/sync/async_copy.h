// Copies that a thread starts, commits in groups, and waits for later.
//
// From sm_80 on, those from global to shared memory are `cp.async`, in pieces of 4, 8 or 16 bytes.
#pragma once

#include "in_flight.h"
#include "marks.h"

namespace __gpu {

// Copies `Size` aligned bytes from global to shared memory. Past the first `count`, it writes
// zeros.
template <u32 Size>
__GPU_INLINE void start_copy(void* to, const void* from, u32 count = Size) {
#if __GPU_SM__ >= 800
  const u32 target = __cvta_generic_to_shared(to);
  const u64 source = __cvta_generic_to_global(from);
  // Only the widest can bypass the first cache. An operand for the count costs a few instructions.
#define __GPU_COPY(cache)                                               \
  if (__builtin_constant_p(count) && count == Size)                     \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], %2;"     \
                 :                                                      \
                 : "r"(target), "l"(source), "n"(Size)                  \
                 : "memory");                                           \
  else                                                                  \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], %2, %3;" \
                 :                                                      \
                 : "r"(target), "l"(source), "n"(Size), "r"(count)      \
                 : "memory")
  if constexpr (Size == 16) {
    __GPU_COPY("cg");
  } else {
    __GPU_COPY("ca");
  }
#undef __GPU_COPY
#else
  in_flight::start_copy(to, Size, in_flight::read_source(from, Size, count));
#endif
}

#if __GPU_SM__ >= 800

__GPU_INLINE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
__GPU_INLINE void await_all_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Waits for all but the latest committed groups.
template <u32 Latest>
__GPU_INLINE void await_copies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(Latest) : "memory");
}

// The instruction takes only a constant. Beyond 8 it waits for more groups than it must.
__GPU_INLINE void await_copies(usize latest) {
  switch (latest) {
#define __GPU_AWAIT(count) \
  case count:              \
    return await_copies<count>();
    __GPU_AWAIT(0)
    __GPU_AWAIT(1)
    __GPU_AWAIT(2)
    __GPU_AWAIT(3)
    __GPU_AWAIT(4)
    __GPU_AWAIT(5)
    __GPU_AWAIT(6)
    __GPU_AWAIT(7)
#undef __GPU_AWAIT
    default:
      return await_copies<8>();
  }
}

__GPU_INLINE bool can_copy_later(const void* to, const void* from) {
  return __isShared(to) && __isGlobal(from);
}

#else

using in_flight::commit_copies;
__GPU_INLINE void await_all_copies() { in_flight::await_copies(-1); }
__GPU_INLINE void await_copies(usize latest) { in_flight::await_copies(u16(latest)); }
template <u32 Latest>
__GPU_INLINE void await_copies() {
  await_copies(Latest);
}

__GPU_INLINE bool can_copy_later(const void* to, const void* from) {
  return marks::are_read && __isShared(to) && !__isShared(from);
}

#endif

// One thread's part in a group's copy.
struct CopyShare {
  void* to;
  const void* from;
  usize bytes;
  usize rank, threads;
};

template <class Group>
__GPU_INLINE CopyShare share_of(const Group& group, void* to, const void* from, usize bytes) {
  return {to, from, bytes, usize(group.thread_rank()), usize(group.size())};
}

// The group of a thread that copies alone.
struct OneThread {
  static __GPU_INLINE constexpr usize thread_rank() { return 0; }
  static __GPU_INLINE constexpr usize size() { return 1; }
};

// The alignment that a size's type promises, as `cuda::aligned_size_t` does, or else 0.
template <class Shape, class = void>
constexpr usize promised_alignment = 0;
template <class Shape>
constexpr usize promised_alignment<Shape, decltype(void(Shape::align))> = Shape::align;

// The alignment of both ends of a copy of `T`s.
template <class T, usize Promised>
constexpr usize copy_alignment = alignof(T) > Promised ? alignof(T) : Promised;
template <usize Promised>
constexpr usize copy_alignment<void, Promised> = copy_alignment<char, Promised>;

template <u32 Size>
struct alignas(Size) Piece {
  u8 bytes[Size];
};

// Calls `move(Piece<Size>(), to, from)` for each piece of the share. Neighbouring threads get
// neighbouring pieces. With `IsWhole`, no bytes are left over.
template <u32 Size, bool IsWhole, class Move>
__GPU_INLINE void for_pieces(const CopyShare& share, Move move) {
  u8* to = static_cast<u8*>(share.to);
  const u8* from = static_cast<const u8*>(share.from);
  const usize whole = IsWhole ? share.bytes : share.bytes / Size * Size;
  for (usize at = share.rank * Size; at < whole; at += share.threads * Size)
    move(Piece<Size>(), to + at, from + at);
  if constexpr (!IsWhole && Size > 1) {
#pragma nounroll
    for (usize at = whole + share.rank; at < share.bytes; at += share.threads)
      move(Piece<1>(), to + at, from + at);
  }
}

// The same, with the widest pieces that `Alignment` allows. Where it allows none that can be copied
// later, the addresses decide.
template <usize Alignment, bool IsWhole, class Move>
__GPU_INLINE void for_widest_pieces(const CopyShare& share, Move move) {
  const usize addresses = usize(share.to) | usize(share.from);
  if constexpr (Alignment >= 4)
    for_pieces<(Alignment < 16 ? Alignment : 16), IsWhole>(share, move);
  else if (addresses % 16 == 0)
    for_pieces<16, false>(share, move);
  else if (addresses % 4 == 0)
    for_pieces<4, false>(share, move);
  else
    for_pieces<Alignment, IsWhole>(share, move);
}

template <u32 Size>
__GPU_INLINE void copy_piece(Piece<Size>, void* to, const void* from) {
  __builtin_memcpy(static_cast<Piece<Size>*>(to), static_cast<const Piece<Size>*>(from), Size);
}

// The copies join the thread's next group.
template <usize Alignment, bool IsWhole>
__GPU_INLINE void start_copies(const CopyShare& share) {
  const bool is_later = can_copy_later(share.to, share.from);
  for_widest_pieces<Alignment, IsWhole>(share,
                                        [=](auto piece, void* to, const void* from) __GPU_LAMBDA {
                                          if constexpr (sizeof piece >= 4)
                                            if (is_later) return start_copy<sizeof piece>(to, from);
                                          copy_piece(piece, to, from);
                                        });
}

// To the simulator, what it writes to shared memory arrives when the barrier's phase ends.
template <usize Alignment, bool IsWhole>
__GPU_INLINE void copy_now(const CopyShare& share, const void* barrier) {
  for_widest_pieces<Alignment, IsWhole>(share,
                                        [=](auto piece, void* to, const void* from) __GPU_LAMBDA {
                                          copy_piece(piece, to, from);
                                          marks::hold(barrier, to, sizeof piece);
                                        });
}

}  // namespace __gpu
