// The calls that the build adds to simulated code. Each is inlined, and may end the thread.
#pragma once

#include "access.h"

extern "C" [[noreturn]] void __gpu_cpu_exit();

// Every hook starts with the state, the thread's linear index and the site.
#define SIM_HOOK(Result, name, ...)                                                           \
  extern "C" __attribute__((always_inline)) Result __gpu_sim_##name(State* state, u32 thread, \
                                                                    u32 site, ##__VA_ARGS__)
#define SIM_ACTOR (thread << thread_shift | site)

namespace sim {

// An index in `State::objects`, or the address of a local array's object.
using Origin = u64;

SIM_INLINE Object* object_of(State* state, Origin origin) {
  return origin <= site_bits ? state->objects + origin : (Object*)origin;
}

SIM_INLINE Token unless_stopped(Token token) {
  if (__builtin_expect(token == stop, false)) __gpu_cpu_exit();
  return token;
}

SIM_INLINE Shadow unless_stopped(Shadow shadow) {
  unless_stopped(shadow.token);
  return shadow;
}

// Memory that a pointer's origin describes. Values of more than 8 bytes are wide, and they and
// their undefined bits are passed by address.

SIM_HOOK(Shadow, read, Origin origin, u64 address, u32 align, u64 size, u32 mode) {
  Object* object = object_of(state, origin);
  const Actor actor = SIM_ACTOR;
  switch (mode ? 0 : size) {
    case 1:
      return unless_stopped(read_word<u8>(state, object, address, actor, align));
    case 2:
      return unless_stopped(read_word<u16>(state, object, address, actor, align));
    case 4:
      return unless_stopped(read_word<u32>(state, object, address, actor, align));
    case 8:
      return unless_stopped(read_word<u64>(state, object, address, actor, align));
    default:
      return unless_stopped(read_small(state, object, address, actor, align, size, mode));
  }
}

SIM_HOOK(Token, read_wide, Origin origin, u64 address, u32 align, u64 size, u32 mode,
         u8* undefined_bits) {
  return unless_stopped(
      read(state, object_of(state, origin), address, SIM_ACTOR, align, size, mode, undefined_bits));
}

SIM_HOOK(Token, write, Origin origin, u64 address, u32 align, u64 size, u32 mode, u64 bits,
         u64 undefined_bits, Token token, u64 blank_size) {
  Object* object = object_of(state, origin);
  const Actor actor = SIM_ACTOR;
  const bool is_word = size == 1 || size == 2 || size == 4 || size == 8;
  if (!is_word || mode & atomic || __builtin_expect(token != 0, false))
    return unless_stopped(write_small(state, object, address, actor, align, size, mode, bits,
                                      undefined_bits, token, blank_size));
  switch (size) {
    case 1:
      return unless_stopped(write_word<u8>(state, object, address, actor, align, bits));
    case 2:
      return unless_stopped(write_word<u16>(state, object, address, actor, align, bits));
    case 4:
      return unless_stopped(write_word<u32>(state, object, address, actor, align, bits));
    default:
      return unless_stopped(write_word<u64>(state, object, address, actor, align, bits));
  }
}

SIM_OUTLINED Token write_wide(State* state, Object* object, u64 address, Actor actor, u32 align,
                              u64 size, u32 mode, const u8* bytes, const u8* undefined_bits,
                              Token token, u64 blank_size) {
  return write(state, object, address, actor, align, size, mode,
               {bytes, undefined_bits, 1, token, blank_size});
}

SIM_HOOK(void, write_wide, Origin origin, u64 address, u32 align, u64 size, u32 mode,
         const u8* bytes, const u8* undefined_bits, Token token, u64 blank_size) {
  unless_stopped(write_wide(state, object_of(state, origin), address, SIM_ACTOR, align, size, mode,
                            bytes, undefined_bits, token, blank_size));
}

SIM_OUTLINED Token fill(State* state, Object* object, u64 address, Actor actor, u32 align, u64 size,
                        u8 byte, u8 undefined_bits, Token token) {
  return write(state, object, address, actor, align, size, 0,
               {&byte, &undefined_bits, 0, token & ~only_moved, 0});
}

SIM_HOOK(void, fill, Origin origin, u64 address, u32 align, u64 size, u32, u8 byte,
         u8 undefined_bits, Token token) {
  unless_stopped(fill(state, object_of(state, origin), address, SIM_ACTOR, align, size, byte,
                      undefined_bits, token));
}

SIM_HOOK(void, copy, u64 size, u32 mode, Origin target, u64 to, u32 to_align, Origin source,
         u64 from, u32 from_align) {
  unless_stopped(copy(state, SIM_ACTOR, size, mode, object_of(state, target), to, to_align,
                      object_of(state, source), from, from_align));
}

SIM_HOOK(void, use, Token token) {
  if (__builtin_expect(!token, true)) return;
  state->runtime.use_value(state, SIM_ACTOR, token);
  __gpu_cpu_exit();
}

SIM_HOOK(void, fence, u32 is_device_wide) {
  state->runtime.fence(state, is_device_wide);
  if (state->states_orders)
    state->library.order(state, SIM_ACTOR, 0,
                         ordering::acquires | (is_device_wide ? ordering::for_device : 0));
}

// What `sync/marks.h` tells.

SIM_HOOK(void, scope, u32 scope) {
  state->atomic_scope = scope;
  state->states_orders = 1;
}

SIM_HOOK(void, order, u64 flag, u32 what) {
  if (state->has_fenced || what & ordering::releases)
    state->library.order(state, SIM_ACTOR, flag, what);
}

SIM_HOOK(void, hold, u64 barrier, u64 start, u64 size) {
  const Object* object = find(state, SIM_ACTOR, start);
  if (object->space == Space::shared && fits(object, start, size))
    state->library.hold(state, object, barrier, start, size, make_token(site, 0) | only_moved);
}

SIM_HOOK(void, deliver, u64 barrier) { state->library.deliver(state, barrier); }

// The heap. With no room, the allocation is the unknown object, which starts at null.

SIM_HOOK(Origin, allocate, u64 size, u64 alignment) {
  return Origin(state->library.allocate(state, SIM_ACTOR, size, alignment));
}

SIM_HOOK(void*, start_of, Origin allocation) { return (void*)((Object*)allocation)->start; }

// Freeing races with the same accesses as a write does.
SIM_OUTLINED Token release(State* state, Actor actor, u64 address) {
  if (!address) return 0;
  Object* object = find(state, actor, address);
  if (object->start == address && object->cells && object->space == Space::device &&
      write_races(Access{state, object, address, object->size, actor}, [](u64) { return true; }))
    return stop;
  return state->library.free(state, actor, address) ? stop : 0;
}

SIM_HOOK(void, free, u64 address) { unless_stopped(release(state, SIM_ACTOR, address)); }

// What `texture/software.h` tells, before the read itself. No barrier brings a texture's cache up
// to date, so any write of this launch races with it.

SIM_OUTLINED bool sample_races(State* state, Actor actor, u64 address, u64 size) {
  const Access access = {state, find(state, actor, address), address, size, actor};
  if (!fits(access.object, address, size)) return false;
  return any_cell(access, [&](Cell& cell, u64 at) {
    const auto races = [&](Stamp write) {
      return write >= state->floor[u32(Space::device)] &&
             state->runtime.conflict(state, access.object, actor, at, write, false, true);
    };
    return races(cell.write) || (cell.first & atomic_flag && races(cell.first)) ||
           (cell.last & atomic_flag && races(cell.last));
  });
}

SIM_HOOK(void, sample, u64 address, u64 size) {
  if (sample_races(state, SIM_ACTOR, address, size)) __gpu_cpu_exit();
}

SIM_HOOK(void, place, u32 variable, u64 address) {
  if (!state->objects[variable].start) state->runtime.place(state, variable, address);
}

// Local arrays. Where an array's address goes nowhere else, it needs no object, and the optimiser
// can remove the checks together with the array. Such an array has plain masks of its undefined
// bits in place of marks, which the build reads and writes itself.

// The array is cleared, so that no report depends on what the stack held.
SIM_HOOK(void, declare, u8* start, u64 size, u8* marks, u8 mark, Token* tokens, u64 count) {
  __builtin_memset(start, 0, size);
  __builtin_memset(marks, mark, size);
  for (u64 index = 0; index < count; ++index) tokens[index] = make_token(site, 0) | only_moved;
}

SIM_HOOK(void, expose, Object* object, u64 start, u64 size, u64 marks, Token* tokens, u32 granule,
         u32 element_size) {
  *object = {start,        size, 0,      marks - start,        granule, Space::local, true,
             element_size, site, tokens, state->locals[thread]};
  state->locals[thread] = object;
}

SIM_OUTLINED __attribute__((cold)) void refuse_local(State* state, Actor actor, u32 label,
                                                     u64 length, u32 element_size, u64 offset,
                                                     u64 size, u32 align, bool writes) {
  const Object object = {0, length, 0, 0, 0, Space::local, true, element_size, label};
  state->runtime.refuse(state, &object, actor, offset, size, align, writes);
}

SIM_HOOK(void, admit_local, u32 label, u64 length, u32 element_size, u64 offset, u64 size,
         u32 align, u32 writes) {
  if (__builtin_expect(size <= length && offset <= length - size && !(offset & (align - 1)), true))
    return;
  refuse_local(state, SIM_ACTOR, label, length, element_size, offset, size, align, writes);
  __gpu_cpu_exit();
}

// `offset` is that of an undefined byte, if there is one.
SIM_HOOK(Token, read_local, const Token* tokens, u32 granule, u64 offset, u32 is_undefined) {
  return __builtin_expect(is_undefined, false) ? local_token(tokens, granule, offset) : 0;
}

SIM_HOOK(void, write_local, Token* tokens, u32 granule, u64 offset, u64 size, Token token) {
  if (__builtin_expect(token && size, false))
    set_local_tokens(tokens, granule, offset, size, token);
}

SIM_HOOK(void, fill_local, u8* masks, u64 size, u8 undefined_bits) {
  __builtin_memset(masks, undefined_bits, size);
}

// Control flow.

SIM_HOOK(void, start) {
  state->locals[thread] = nullptr;
  state->barriers_passed[thread] = 0;
}

SIM_HOOK(void, step) {
  if (__builtin_expect(--state->steps_left < 0, false) && state->runtime.overrun(state, SIM_ACTOR))
    __gpu_cpu_exit();
}

// Starts a function that was not inlined. Returns what `leave` needs.
SIM_HOOK(Object*, enter) {
  __gpu_sim_step(state, thread, site);
  if (u64(__builtin_frame_address(0)) >= state->stack_limit) return state->locals[thread];
  state->runtime.bad_call(state, SIM_ACTOR, true);
  __gpu_cpu_exit();
}

SIM_HOOK(void, leave, Object* locals) { state->locals[thread] = locals; }

SIM_HOOK(void, bad_call) {
  state->runtime.bad_call(state, SIM_ACTOR, false);
  __gpu_cpu_exit();
}

SIM_HOOK(void, call_from) { state->call_site = site; }

SIM_HOOK(void, wait) { state->waits_at[thread] = site; }

// A store that a thread is meant to reach only once it is done with these barriers.
SIM_HOOK(void, pass, u64 barriers) {
  state->barriers_passed[thread] |= barriers;
  state->last_store[thread] = site;
}

// A value's shadow crosses lanes with it.

SIM_HOOK(void, send, u32 undefined_bits, Token token) {
  state->posted_bits[thread] = undefined_bits;
  state->posted[thread] = token;
}

SIM_HOOK(Shadow, receive, u32 lane) {
  if (!(state->partners[thread] >> lane & 1)) return {~0u, make_token(site, thread << 6 | lane)};
  const u32 partner = (thread >> state->wave_shift << state->wave_shift) + lane;
  return {state->delivered_bits[partner], state->delivered[partner]};
}

}  // namespace sim
