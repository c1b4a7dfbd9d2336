// `cuda::device`: a barrier's count of bytes, and the bulk copies of sm_90 that it waits for.
#pragma once

namespace __gpu {
using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;
}

namespace cuda::device {

/// For inline PTX's `mbarrier` instructions.
__GPU_FUNCTION uint64_t* barrier_native_handle(__gpu::BlockBarrier& barrier) {
  return reinterpret_cast<uint64_t*>(barrier.__operations().word);
}

__GPU_FUNCTION void barrier_expect_tx(__gpu::BlockBarrier& barrier, ptrdiff_t bytes) {
  barrier.__operations().expect_bytes(bytes);
}

__GPU_FUNCTION uint64_t barrier_arrive_tx(__gpu::BlockBarrier& barrier, ptrdiff_t count,
                                          ptrdiff_t bytes) {
  return barrier.__operations().arrive_and_expect_bytes(count, bytes);
}

namespace experimental {

#define __GPU_SHARED(pointer) "r"(__gpu::u32(__cvta_generic_to_shared(pointer)))
#define __GPU_GLOBAL(pointer) "l"(__cvta_generic_to_global(pointer))

// Elsewhere, a bulk copy is plain loads and stores that are made at once.
#ifdef __GPU_TARGET_NVPTX__
#define __GPU_NVPTX_ASM(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define __GPU_NVPTX_ASM(...)
#endif

__GPU_FUNCTION void fence_proxy_async_shared_cta() {
  __GPU_NVPTX_ASM("fence.proxy.async.shared::cta;" : :);
}

__GPU_FUNCTION void cp_async_bulk_global_to_shared(void* to, const void* from, uint32_t bytes,
                                                   __gpu::BlockBarrier& barrier) {
#ifdef __GPU_TARGET_NVPTX__
  __GPU_NVPTX_ASM(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
      "[%3];" : : __GPU_SHARED(to),
      __GPU_GLOBAL(from), "r"(bytes), __GPU_SHARED(&barrier));
#else
  barrier.__copy<16, true>(__gpu::share_of(__gpu::OneThread(), to, from, bytes));
  barrier.__operations().counting().expect_bytes(-bytes);
#endif
}

__GPU_FUNCTION void cp_async_bulk_shared_to_global(void* to, const void* from, uint32_t bytes) {
#ifdef __GPU_TARGET_NVPTX__
  __GPU_NVPTX_ASM(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" : : __GPU_GLOBAL(to),
      __GPU_SHARED(from), "r"(bytes));
#else
  using Piece = __gpu::Piece<16>;
  __builtin_memcpy(static_cast<Piece*>(to), static_cast<const Piece*>(from), bytes);
#endif
}

__GPU_FUNCTION void cp_async_bulk_commit_group() {
  __GPU_NVPTX_ASM("cp.async.bulk.commit_group;" : :);
}

template <int Latest>
__GPU_INLINE void cp_async_bulk_wait_group_read() {
  __GPU_NVPTX_ASM("cp.async.bulk.wait_group.read %0;" : : "n"(Latest));
}

// The tile of a tensor map at these coordinates. Only NVIDIA has tensor maps.
#define __GPU_UNPACK(...) __VA_ARGS__
#define __GPU_TENSOR_COPIES(rank, places, parameters, ...)                                        \
  __GPU_FUNCTION void cp_async_bulk_tensor_##rank##_global_to_shared(                             \
      void* to, const void* map, __GPU_UNPACK parameters, __gpu::BlockBarrier& barrier) {         \
    asm volatile("cp.async.bulk.tensor." #rank                                                    \
                 ".shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0], [%1, " places   \
                 "], [%2];"                                                                       \
                 :                                                                                \
                 : __GPU_SHARED(to), "l"(map), __GPU_SHARED(&barrier), __VA_ARGS__                \
                 : "memory");                                                                     \
  }                                                                                               \
  __GPU_FUNCTION void cp_async_bulk_tensor_##rank##_shared_to_global(                             \
      const void* map, __GPU_UNPACK parameters, const void* from) {                               \
    asm volatile("cp.async.bulk.tensor." #rank ".global.shared::cta.tile.bulk_group [%1, " places \
                 "], [%0];"                                                                       \
                 :                                                                                \
                 : __GPU_SHARED(from), "l"(map), "n"(0), __VA_ARGS__                              \
                 : "memory");                                                                     \
  }
__GPU_TENSOR_COPIES(1d, "{%3}", (int x), "r"(x))
__GPU_TENSOR_COPIES(2d, "{%3, %4}", (int x, int y), "r"(x), "r"(y))
__GPU_TENSOR_COPIES(3d, "{%3, %4, %5}", (int x, int y, int z), "r"(x), "r"(y), "r"(z))
__GPU_TENSOR_COPIES(4d, "{%3, %4, %5, %6}", (int x, int y, int z, int u), "r"(x), "r"(y), "r"(z),
                    "r"(u))
__GPU_TENSOR_COPIES(5d, "{%3, %4, %5, %6, %7}", (int x, int y, int z, int u, int v), "r"(x), "r"(y),
                    "r"(z), "r"(u), "r"(v))
#undef __GPU_TENSOR_COPIES
#undef __GPU_UNPACK
#undef __GPU_NVPTX_ASM
#undef __GPU_GLOBAL
#undef __GPU_SHARED

}  // namespace experimental

/// The bytes count against those that the barrier was told to expect.
template <class T, size_t Alignment>
__GPU_INLINE async_contract_fulfillment memcpy_async_tx(T* to, const T* from,
                                                        aligned_size_t<Alignment> bytes,
                                                        __gpu::BlockBarrier& barrier) {
  static_assert(Alignment >= 16, "a bulk copy must be aligned to 16 bytes");
  experimental::cp_async_bulk_global_to_shared(to, from, bytes, barrier);
  return async_contract_fulfillment::async;
}

}  // namespace cuda::device
