// The memory that kernels print into and report failures in.
//
// Like all of this folder, it is plain C++, and a test checks it against the gpu-abi crate.
#pragma once

#include "../base.h"

namespace __gpu {

enum class Failure : u32 {
  assertion = 1,
  trap,
  span_index,
  unreachable,
  stack_overflow,
  bad_call,
  panic
};

struct Channel {
  u32 capacity;
  u32 used;
  u32 dropped;
  u32 failed;
  u32 block[3];
  u32 thread[3];
  u32 line;
  u32 reserved;
  u64 index;
  u64 length;
  char file[256];
  char function[192];
  char expression[480];
  u64 beacon;
  // On a GPU, later launches run before the host looks. So these take the place of `failed`, and
  // say which launches failed.
  u32 numbered_failed;
  u32 has_given_up;
  u64 first_launch;
  u64 last_launch;
};

// In pinned memory, so that the host sees and limits launches while they run.
struct Beacon {
  u64 first_failed;
  u64 last_failed;
  u64 doubted;
};

enum class Message : u16 { printf, println, text };

struct RecordHeader {
  u32 size;
  Message kind;
  u16 count;
};

struct Value {
  enum Tag : u32 { signed_integer, unsigned_integer, real, boolean, pointer, string, character };
  Tag tag;
  u32 length;
  u64 bits;
};

}  // namespace __gpu
