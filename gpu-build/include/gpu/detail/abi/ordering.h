// How the device headers describe an atomic operation or a fence to the simulator.
#pragma once

namespace __gpu::ordering {

// The scope of the atomic access that a thread is making.
enum AtomicScope : unsigned int {
  unstated_scope,  // as for `atomicAdd`, or a volatile access
  block_scope,
  device_scope,
};

// What an operation does. A fence neither reads nor writes.
enum Ordering : unsigned int {
  reads = 1,
  writes = 2,
  acquires = 4,
  releases = 8,
  for_device = 16,
};

}  // namespace __gpu::ordering
