// `reduce` over a tile or a coalesced group, and its operations.
#pragma once

#include "../gpu/detail/hide_macros.inc"

#include "../cooperative_groups.h"

// Operands are combined in CUDA's order, which decides how a sum of floats is rounded.
namespace __gpu {

template <u32 Size, class T, class Operation>
__GPU_INLINE T reduce_by_halving(u64 lanes, T value, Operation operation) {
#pragma unroll
  for (u32 step = Size / 2; step != 0; step /= 2)
    value = operation(value, shuffle<Shuffle::butterfly>(lanes, value, step, Size));
  return value;
}

// CUDA's scans pass the higher lane's value first.
template <class T, class Operation>
__GPU_INLINE auto higher_first(Operation& operation) {
  return [&](T lower, T higher) __GPU_LAMBDA -> T { return operation(higher, lower); };
}

// The atomic operation that one of the library's own function objects stands for.
template <class Operation, Atomic Op, class = int>
constexpr bool stands_for = false;
template <class Operation, Atomic Op>
constexpr bool stands_for<Operation, Op, enable_if<Operation::__operation == Op>> = true;

// Returns what a `cuda::atomic` held. `{}` is the relaxed order, whose header may not be included.
template <class Target, class T, class Operation>
__GPU_INLINE T fetch_and_apply(Target& target, T value, Operation operation) {
  if constexpr (stands_for<Operation, Atomic::add> && __is_arithmetic(T)) {
    return target.fetch_add(value, {});
  } else if constexpr (stands_for<Operation, Atomic::min> && __is_integral(T)) {
    return target.fetch_min(value, {});
  } else if constexpr (stands_for<Operation, Atomic::max> && __is_integral(T)) {
    return target.fetch_max(value, {});
  } else {
    auto old = target.load({});
    while (!target.compare_exchange_weak(old, operation(old, value), {}, {})) {
    }
    return old;
  }
}

}  // namespace __gpu

namespace cooperative_groups {

// `less` and `greater` return the smaller and the larger value, not a bool.
#define __GPU_OPERATION(name, Op, ...)                                \
  template <class T>                                                  \
  struct name {                                                       \
    static constexpr __gpu::Atomic __operation = __gpu::Atomic::Op;   \
    __GPU_INLINE T operator()(T a, T b) const { return __VA_ARGS__; } \
  };
__GPU_OPERATION(plus, add, a + b)
__GPU_OPERATION(less, min, b < a ? b : a)
__GPU_OPERATION(greater, max, a < b ? b : a)
__GPU_OPERATION(bit_and, bit_and, a& b)
__GPU_OPERATION(bit_or, bit_or, a | b)
__GPU_OPERATION(bit_xor, bit_xor, a ^ b)
#undef __GPU_OPERATION

template <unsigned int Size, class T, class Operation>
__GPU_INLINE T reduce(const thread_block_tile<Size>& tile, T value, Operation operation) {
  if constexpr (Size <= __gpu::widest_warp_tile) {
    return __gpu::reduce_by_halving<Size>(tile.__lanes(), value, operation);
  } else {
    const __gpu::u32 rank = tile.thread_rank();
    const T of_warp = reduce(thread_block_tile<32>(0, 1), value, operation);
    const auto* totals = tile.__share(of_warp, rank % 32 == 0, rank / 32);
    const T total = __gpu::bit_cast<T>(totals[rank % (Size / 32)]);
    const T of_tile = __gpu::reduce_by_halving<Size / 32>(tile.__lanes(), total, operation);
    return __gpu::shuffle<__gpu::Shuffle::index>(tile.__lanes(), of_tile, rank / 32, 32);
  }
}

template <class T, class Operation>
__GPU_INLINE T reduce(const coalesced_group& group, T value, Operation operation) {
  const __gpu::u64 lanes = group.__lanes();
  if (lanes == __gpu::to_wave_mask(~0u))
    return __gpu::reduce_by_halving<32>(lanes, value, operation);
  return __gpu::reduce_scattered(lanes, value, __gpu::higher_first<T>(operation));
}

#ifdef __GPU_NATIVE_REDUCE
// One instruction does it for a whole warp of 32-bit integers.
template <template <class> class Operation, class T, __gpu::Atomic Op = Operation<T>::__operation,
          __gpu::enable_if<__is_integral(T) && sizeof(T) == 4> = 0>
__GPU_INLINE T reduce(const thread_block_tile<32>& tile, T value, Operation<T>) {
  return __gpu::reduce_lanes<Op>(tile.__lanes(), value);
}
#endif

/// Combines the group's total with a `cuda::atomic` or a `cuda::atomic_ref`, in relaxed order.
template <class Group, class Target, class T, class Operation>
__GPU_INLINE void reduce_update_async(const Group& group, Target&& target, T value,
                                      Operation operation) {
  const T total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) __gpu::fetch_and_apply(target, total, operation);
}

/// Stores the group's total in such an object, or through a pointer.
template <class Group, class Target, class T, class Operation>
__GPU_INLINE void reduce_store_async(const Group& group, Target&& target, T value,
                                     Operation operation) {
  const T total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__decay(Target)))
    *target = total;
  else
    target.store(total, {});
}

}  // namespace cooperative_groups

#include "../gpu/detail/restore_macros.inc"
