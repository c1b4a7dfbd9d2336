// The primitives by which a thread prints, fails and watches its stack. `primitives.h` includes
// this.
#pragma once

namespace __gpu {

__GPU_OUTLINED char* begin_text(Channel* channel, u64 length) {
  const u64 size = sizeof(RecordHeader) + sizeof(Value) + (length + 7 & ~7ull);
  char* out = reserve(channel, length > channel->capacity ? 1ull << 32 : size);
  if (!out) return nullptr;
  *reinterpret_cast<RecordHeader*>(out) = {u32(size), Message::text, 1};
  *reinterpret_cast<Value*>(out + sizeof(RecordHeader)) = {Value::string, u32(length), 0};
  return out + sizeof(RecordHeader) + sizeof(Value);
}

__GPU_OUTLINED char* begin_panic(Channel* channel, u64 launch, const char* file, u64 file_length,
                                 u32 line, u64 first, u64 second) {
  if (!is_first_failure(channel, launch, Failure::panic)) return nullptr;
  channel->block[0] = block_idx<0>(), channel->thread[0] = thread_idx<0>();
  channel->block[1] = block_idx<1>(), channel->thread[1] = thread_idx<1>();
  channel->block[2] = block_idx<2>(), channel->thread[2] = thread_idx<2>();
  channel->line = line;
  channel->index = first;
  channel->length = second;
  channel->function[0] = 0;
#pragma nounroll
  for (u32 at = 0; at < sizeof channel->file; ++at)
    channel->file[at] = at < file_length ? file[at] : 0;
#pragma nounroll
  for (char& byte : channel->expression) byte = 0;
  return channel->expression;
}

__GPU_PRIMITIVE(Channel*, report_channel)() { return channel(); }
__GPU_PRIMITIVE(u64, report_launch)() { return launch_number(); }
__GPU_PRIMITIVE(char*, report_text)(Channel* channel, u64 length) {
  return begin_text(channel, length);
}
__GPU_PRIMITIVE(char*, report_panic)(Channel* channel, u64 launch, const char* file,
                                     u64 file_length, u32 line, u64 first, u64 second) {
  return begin_panic(channel, launch, file, file_length, line, first, second);
}
__GPU_PRIMITIVE(void, thread_exit)() { exit_thread(); }

// A GPU gives the same place in each thread's stack the same address, so a block needs one base.
__shared__ u32 stack_base;

// It has a frame of its own, just past its caller's.
__device__ __attribute__((noinline, nodebug)) u32 stack_top() {
  volatile char here = 0;
  return u32(usize(&here));
}

__GPU_PRIMITIVE(void, thread_mark_stack)() { stack_base = stack_top(); }
__GPU_PRIMITIVE(void, thread_check_stack)(u32 budget) {
  if (u32(::abs(i32(stack_top() - stack_base))) > budget)
    fail(Failure::stack_overflow, nullptr, 0, nullptr, nullptr);
}

}  // namespace __gpu
