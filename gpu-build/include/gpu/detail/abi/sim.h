// What simulated code shares with the runtime and the build.
//
// Like all of this folder, it is plain C++, and a test checks it against the gpu-abi crate.
#pragma once

namespace sim {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

constexpr u32 max_threads = 1024;

// A thread at a site. From the top: 10 bits of thread, 2 of flags and 20 of site.
using Actor = u32;
constexpr u32 thread_shift = 22;
constexpr Actor site_bits = (1 << 20) - 1;

// An access: its epoch, then its actor. Each block, barrier, wave operation and fence starts an
// epoch.
using Stamp = u64;

// The history of one granule of memory.
struct Cell {
  Stamp write;
  // Reads and atomic writes since then: the oldest that may still be unordered, and the newest.
  Stamp first;
  Stamp last;
};

// Says where a value's undefined bits came from, and is 0 if it has none: the site that read them,
// the flag `only_moved`, then the low bits of the address that they were read from.
using Token = u64;
constexpr u32 token_site_shift = 44;
// Nothing was computed from the bits, so they may be padding or a member that nobody needs.
constexpr Token only_moved = 1ull << 43;
constexpr Token token_address_bits = only_moved - 1;

// The state of a byte: the mask of its undefined bits, plus one.
enum Mark : u8 { unwritten, written };

// How an access is made.
enum Mode : u32 {
  atomic = 1,  // or volatile
  acquires = 2,
  // A read of a word that an atomic operation updates, perhaps for the sake of a few of its bytes.
  all_or_nothing = 4,
  // A read for the store of a bit-field.
  for_bit_field = 8,
  // A write to an element of an array of floats, whatever is known of the buffer's type.
  of_number = 16,
  // A copy that is one part of an assignment.
  partial = 32,
};

enum class Space : u32 {
  unknown,    // the address has to be looked up
  untracked,  // memory that cannot race
  device,
  shared,
  local,
};

// What a pointer was derived from, and must stay within.
struct Object {
  u64 start;
  u64 size;
  // The addresses of the cell and the mark that address 0 would have. With no marks, every byte is
  // written.
  u64 cells;
  u64 marks;
  // Bytes for each cell or token, a power of two. 0 while there are no cells.
  u32 granule;
  Space space;
  u32 is_writable;
  u32 element_size;  // or `untyped`
  // For a local array the site that names it. Otherwise it is the runtime's.
  u32 label;
  // A local array has a token for each granule, and a link to the thread's previous array.
  Token* tokens;
  Object* previous;
};

constexpr u32 untyped = ~0u;

struct State;

// Those that return `bool` give true if the thread must end.
struct Callbacks {
  Object* (*find)(State*, u64 address);
  void (*place)(State*, u32 variable, u64 address);
  bool (*refine)(State*, Object*, u32 granule);
  void (*refuse)(State*, const Object*, Actor, u64 address, u64 size, u32 align, bool writes);
  bool (*conflict)(State*, const Object*, Actor, u64 address, Stamp earlier, bool writes,
                   bool earlier_writes);
  void (*synchronize)(State*, Actor, bool acquires);  // else it releases
  void (*fence)(State*, bool is_device_wide);
  bool (*remember)(State*, Object*, u64 address, u64 size, Token);
  Token (*recall)(State*, u64 address);
  void (*use_value)(State*, Actor, Token);
  bool (*overrun)(State*, Actor);
  void (*bad_call)(State*, Actor, bool is_too_deep);
};

struct LibraryCallbacks {
  void (*order)(State*, Actor, u64 flag, u32 ordering);
  void (*hold)(State*, const Object*, u64 barrier, u64 address, u64 size, Token);
  void (*deliver)(State*, u64 barrier);
  Object* (*allocate)(State*, Actor, u64 size, u64 alignment);
  bool (*free)(State*, Actor, u64 address);
};

struct State {
  // The lowest stamps of this epoch, of this block, and of the time since its last barrier.
  Stamp now;
  Stamp block;
  Stamp barrier;
  // By space: the stamps below this belong to no thread that could race.
  Stamp floor[5];
  i64 steps_left;
  u64 stack_limit;
  // The unknown object, the module's variables, and the kernel's parameters.
  Object* objects;
  Object* recent[4];
  u32 wave_shift;
  u32 has_fenced;
  // The latest call to a function that has no source lines of the user's.
  u32 call_site;
  // Whether `recall` can know anything.
  u32 has_remembered;
  Callbacks runtime;

  // By wave: when all its lanes last met.
  Stamp wave_met[max_threads / 32];

  // By thread.
  u32 waits_at[max_threads];
  u32 last_store[max_threads];
  u64 barriers_passed[max_threads];
  Object* locals[max_threads];
  Token posted[max_threads];
  Token delivered[max_threads];
  u64 partners[max_threads];
  u32 posted_bits[max_threads];
  u32 delivered_bits[max_threads];

  // That of the access in hand, and whether any has stated one.
  u32 atomic_scope;
  u32 states_orders;
  LibraryCallbacks library;
};

}  // namespace sim
