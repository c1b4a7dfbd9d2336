// libcu++'s thread scopes and memory orders.
#pragma once

#include "../cuda_std.h"

namespace cuda::std {

// The numbers show in the symbols of template kernels, so they are CUDA's.
enum thread_scope {
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 10,
};

// C++20's form, which has the older names too.
enum class memory_order {
  relaxed = __ATOMIC_RELAXED,
  consume = __ATOMIC_CONSUME,
  acquire = __ATOMIC_ACQUIRE,
  release = __ATOMIC_RELEASE,
  acq_rel = __ATOMIC_ACQ_REL,
  seq_cst = __ATOMIC_SEQ_CST,
};
constexpr memory_order memory_order_relaxed = memory_order::relaxed;
constexpr memory_order memory_order_consume = memory_order::consume;
constexpr memory_order memory_order_acquire = memory_order::acquire;
constexpr memory_order memory_order_release = memory_order::release;
constexpr memory_order memory_order_acq_rel = memory_order::acq_rel;
constexpr memory_order memory_order_seq_cst = memory_order::seq_cst;

}  // namespace cuda::std

namespace cuda {
using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;
using std::thread_scope;
using std::thread_scope_block;
using std::thread_scope_device;
using std::thread_scope_system;
using std::thread_scope_thread;
}  // namespace cuda

namespace __gpu {
// One thread needs no less than its block's instructions give.
template <cuda::thread_scope Threads>
constexpr Scope scope_for = Threads == cuda::thread_scope_system   ? Scope::system
                            : Threads == cuda::thread_scope_device ? Scope::device
                                                                   : Scope::block;
}  // namespace __gpu
