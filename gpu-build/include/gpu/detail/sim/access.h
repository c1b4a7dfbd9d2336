// All the checks of one read, write or copy. Each gives `stop` after a finding.
#pragma once

#include "defined.h"

namespace sim {

// A pointer this far outside a local array, and in nothing else, is taken to belong to it.
constexpr u64 local_reach = 64;

SIM_INLINE bool fits(const Object* object, u64 address, u64 size) {
  const u64 offset = address - object->start;
  return offset < object->size && size <= object->size - offset;
}

SIM_OUTLINED Object* find(State* state, Actor actor, u64 address) {
  Object* const locals = state->locals[thread_of(actor)];
  for (Object* local = locals; local; local = local->previous)
    if (fits(local, address, 1)) return local;
  for (Object* object : state->recent)
    if (fits(object, address, 1)) return object;
  Object* found = state->runtime.find(state, address);
  for (Object* local = locals; local && found->space == Space::unknown; local = local->previous)
    if (address + local_reach - local->start < local->size + 2 * local_reach) return local;
  return found;
}

// Settles the access's object. False after a finding.
SIM_INLINE bool admit(Access& access, u32 align, bool writes) {
  State* state = access.state;
  if (access.object->space == Space::unknown)
    access.object = find(state, access.actor, access.address);
  const Object* object = access.object;
  if (fits(object, access.address, access.size) && (access.address & (align - 1)) == 0 &&
      (!writes || object->is_writable))
    return true;
  state->runtime.refuse(state, object, access.actor, access.address, access.size, align, writes);
  return false;
}

SIM_INLINE Token use(const Access& access, Token token) {
  access.state->runtime.use_value(access.state, access.actor, token);
  return stop;
}

// Whether an atomic access may acquire or release something, though it does not say so.
SIM_INLINE bool orders_by_default(const State* state) {
  return state->has_fenced && state->atomic_scope == ordering::unstated_scope;
}

// What a write stores.
struct Data {
  const u8* bytes;
  const u8* undefined_bits;
  // 1, or 0 to repeat the first byte.
  u64 stride;
  Token token;
  // The size of the assignment that this write ends, if none of its bits is defined. Otherwise 0.
  u64 blank_size;
};

// Whether storing undefined bits makes them part of the kernel's result. Less than one element,
// stored as it was read, may be padding or a member that nobody needs.
SIM_INLINE bool is_result(const Object* object, Token token, u64 blank_size, u32 mode) {
  if (object->space != Space::device) return object->space == Space::untracked;
  if (!(token & only_moved)) return true;
  return object->element_size == untyped ? blank_size && mode & of_number
                                         : blank_size >= object->element_size;
}

// Leaves a mask for each byte in `undefined_bits`.
SIM_OUTLINED Token read(State* state, Object* object, u64 address, Actor actor, u32 align, u64 size,
                        u32 mode, u8* undefined_bits) {
  Access access = {state, object, address, size, actor};
  if (!admit(access, align, false) ||
      (mode & for_bit_field ? bit_field_read_races(access) : read_races(access, mode & atomic)))
    return stop;
  if (mode & acquires && orders_by_default(state)) state->runtime.synchronize(state, actor, true);
  const bool counts = mode & all_or_nothing ? is_blank(access) : !is_defined(access);
  for (u64 index = 0; index < size; ++index)
    undefined_bits[index] = counts ? undefined_bits_at(access.object, address + index) : 0;
  return counts ? token_of(access, address, size) : 0;
}

SIM_OUTLINED Shadow read_small(State* state, Object* object, u64 address, Actor actor, u32 align,
                               u64 size, u32 mode) {
  u64 undefined_bits = 0;
  const Token token = read(state, object, address, actor, align, size, mode, (u8*)&undefined_bits);
  return {undefined_bits, token};
}

SIM_OUTLINED Token write(State* state, Object* object, u64 address, Actor actor, u32 align,
                         u64 size, u32 mode, const Data& data) {
  Access access = {state, object, address, size, actor};
  if (size == 0) return 0;
  if (!admit(access, align, true)) return stop;
  if (data.token && is_result(access.object, data.token, data.blank_size, mode))
    return use(access, data.token);
  auto undefined_bits = [&](u64 index) {
    return data.token ? data.undefined_bits[index * data.stride] : u8(0);
  };
  auto changes = [&](u64 index) {
    return (((const u8*)address)[index] ^ data.bytes[index * data.stride]) & ~undefined_bits(index);
  };
  if (mode & atomic ? atomic_write_races(access) : write_races(access, changes)) return stop;
  if (mode & atomic && orders_by_default(state)) state->runtime.synchronize(state, actor, false);
  if (!data.token) {
    mark_written(access.object, address, size);
    return 0;
  }
  // The bits beside a bit-field are put back as they were, and keep their story.
  const bool is_put_back =
      data.token & only_moved && ((data.token - address) & token_address_bits) < size;
  if (!(is_put_back && access.object->marks) && keep_token(access, address, size, data.token))
    return stop;
  for (u64 index = 0; index < size; ++index)
    mark(access.object, address + index, undefined_bits(index));
  return 0;
}

SIM_OUTLINED Token write_small(State* state, Object* object, u64 address, Actor actor, u32 align,
                               u64 size, u32 mode, u64 bits, u64 undefined_bits, Token token,
                               u64 blank_size) {
  return write(state, object, address, actor, align, size, mode,
               {(const u8*)&bits, (const u8*)&undefined_bits, 1, token, blank_size});
}

// Gives the target of a copy the undefined bits of its source, which it may overlap.
SIM_INLINE Token copy_undefined(const Access& to, const Access& from, u64 blank_size) {
  // One token stands for so many bytes.
  constexpr u64 step = 4;
  const u64 last = (to.size - 1) / step * step;
  for (u64 done = 0; done <= last; done += step) {
    const u64 offset = to.address > from.address ? last - done : done;
    const u64 size = to.size - offset < step ? to.size - offset : step;
    u8 undefined_bits[step];
    for (u64 index = 0; index < size; ++index)
      undefined_bits[index] = undefined_bits_at(from.object, from.address + offset + index);
    if (const Token token = token_of(from, from.address + offset, size)) {
      if (is_result(to.object, token, blank_size, 0))
        return use(to, blank_size ? token_of(from, from.address, 1) : token);
      if (keep_token(to, to.address + offset, size, token)) return stop;
    }
    for (u64 index = 0; index < size; ++index)
      mark(to.object, to.address + offset + index, undefined_bits[index]);
  }
  return 0;
}

SIM_OUTLINED Token copy(State* state, Actor actor, u64 size, u32 mode, Object* target,
                        u64 to_address, u32 to_align, Object* source, u64 from_address,
                        u32 from_align) {
  Access from = {state, source, from_address, size, actor};
  Access to = {state, target, to_address, size, actor};
  if (size == 0) return 0;
  if (!admit(from, from_align, false) || !admit(to, to_align, true)) return stop;
  auto changes = [&](u64 index) {
    return (((const u8*)to_address)[index] ^ ((const u8*)from_address)[index]) &
           ~undefined_bits_at(from.object, from_address + index);
  };
  if (read_races(from, false) || write_races(to, changes)) return stop;
  if (!is_defined(from))
    return copy_undefined(to, from, !(mode & partial) && is_blank(from) ? size : 0);
  mark_written(to.object, to_address, size);
  return 0;
}

// The short way, for a plain access of one cell that has nothing to ask the runtime.

template <class Word>
SIM_INLINE bool is_written(const Object* object, u64 address) {
  Word marks;
  __builtin_memcpy(&marks, (const void*)(object->marks + address), sizeof marks);
  return marks == Word(0x0101010101010101);
}

template <class Word>
SIM_INLINE Cell& cell_at(const Object* object, u64 address) {
  return *(Cell*)(object->cells + address / sizeof(Word) * sizeof(Cell));
}

template <class Word>
SIM_OUTLINED Shadow read_word(State* state, Object* object, u64 address, Actor actor, u32 align) {
  const Access access = {state, object, address, sizeof(Word), actor};
  if (fits(object, address, sizeof(Word)) && (address & ((align - 1) | (sizeof(Word) - 1))) == 0 &&
      (!object->marks || is_written<Word>(object, address))) {
    if (object->space == Space::untracked || object->space == Space::local) return {};
    if (object->cells && object->granule == sizeof(Word)) {
      Cell& cell = cell_at<Word>(object, address);
      if (access.follows(cell.write) && !((cell.first | cell.last) & atomic_flag)) {
        access.join(cell, 0);
        return {};
      }
    }
  }
  return read_small(state, object, address, actor, align, sizeof(Word), 0);
}

// The value is defined.
template <class Word>
SIM_OUTLINED Token write_word(State* state, Object* object, u64 address, Actor actor, u32 align,
                              u64 bits) {
  const Access access = {state, object, address, sizeof(Word), actor};
  if (fits(object, address, sizeof(Word)) && (address & ((align - 1) | (sizeof(Word) - 1))) == 0 &&
      object->is_writable && object->cells && object->granule == sizeof(Word)) {
    Cell& cell = cell_at<Word>(object, address);
    if (!(cell.write & agreed_flag) && access.follows(cell.write) && access.follows(cell.first) &&
        access.follows(cell.last)) {
      cell = {access.stamp(), 0, 0};
      if (object->marks) __builtin_memset((u8*)(object->marks + address), written, sizeof(Word));
      return 0;
    }
  }
  return write_small(state, object, address, actor, align, sizeof(Word), 0, bits, 0, 0, 0);
}

}  // namespace sim
