// A thread's copies from global to shared memory that it waits for later, off NVIDIA.
//
// A copy is made at once, which is one of the timings that CUDA allows. The simulator takes the
// other extreme: the destination is undefined until the wait, so that a read before that is a
// finding. Translated PTX and the headers share the queue.
#pragma once

namespace __gpu::in_flight {

// The first `count` of `size` bytes, and zeros.
__GPU_INLINE u32x4 read_source(const void* from, u32 size, u32 count) {
  if (count == 16) return *static_cast<const u32x4*>(from);
  u64 low = 0, high = 0;
  if (count == size) {
    low = size == 8 ? *static_cast<const u64*>(from) : *static_cast<const u32*>(from);
  } else {
#pragma nounroll
    for (u32 i = 0; i < count; ++i) {
      const u64 byte = u64(static_cast<const u8*>(from)[i]) << 8 * (i % 8);
      low |= i < 8 ? byte : 0, high |= i < 8 ? 0 : byte;
    }
  }
  return {u32(low), u32(low >> 32), u32(high), u32(high >> 32)};
}

__GPU_INLINE void write_destination(void* to, u32 size, const u32x4& data) {
  if (size == 16)
    *static_cast<u32x4*>(to) = data;
  else if (size == 8)
    *static_cast<u64*>(to) = data[0] | u64(data[1]) << 32;
  else
    *static_cast<u32*>(to) = data[0];
}

#ifdef __GPU_SIM__

// Gives undefined bits, which the simulator traces to this copy.
extern "C" __device__ u32 __gpu_sim_marks_in_flight();

// With more copies than this in flight, the oldest arrives early.
constexpr u32 most_in_flight = 64;

struct Copies {
  u16 started, arrived;
  u32 committed_groups;
  struct {
    void* to;
    u32 size, group, data[4];
  } queue[most_in_flight];
};

// The build gives each thread one, whose first 8 bytes start as zeros.
extern "C" __device__ Copies* __gpu_ptx_variable_copies(u32 size);
__GPU_INLINE Copies& copies() { return *__gpu_ptx_variable_copies(sizeof(Copies)); }

__GPU_INLINE void land_oldest(Copies& all) {
  const auto& copy = all.queue[all.arrived++ % most_in_flight];
  write_destination(copy.to, copy.size,
                    u32x4{copy.data[0], copy.data[1], copy.data[2], copy.data[3]});
}

__GPU_INLINE void start_copy(void* to, u32 size, const u32x4& data) {
  Copies& all = copies();
  if (u16(all.started - all.arrived) == most_in_flight) land_oldest(all);
  all.queue[all.started++ % most_in_flight] = {
      to, size, all.committed_groups, {data[0], data[1], data[2], data[3]}};
  write_destination(to, size, u32x4(__gpu_sim_marks_in_flight()));
}

__GPU_INLINE void commit_copies() { ++copies().committed_groups; }

// Waits for all but the `latest` committed groups. -1 takes in the copies that are in no group yet.
__GPU_INLINE void await_copies(int latest) {
  Copies& all = copies();
  while (all.arrived != all.started &&
         int(all.committed_groups - all.queue[all.arrived % most_in_flight].group) > latest)
    land_oldest(all);
}

#else

__GPU_INLINE void start_copy(void* to, u32 size, const u32x4& data) {
  write_destination(to, size, data);
}
__GPU_INLINE void commit_copies() {}
__GPU_INLINE void await_copies(int) {}

#endif

}  // namespace __gpu::in_flight
