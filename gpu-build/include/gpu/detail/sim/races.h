// Compares each access with the earlier ones to the same memory.
#pragma once

#include "state.h"

namespace sim {

// One access, already known to lie within its object.
struct Access {
  State* state;
  Object* object;
  u64 address;
  u64 size;
  Actor actor;

  SIM_INLINE Stamp stamp() const { return state->now | actor; }
  SIM_INLINE bool is_tracked() const {
    return object->space == Space::device || object->space == Space::shared;
  }

  // Whether an earlier access is ordered before this one by the launch, by a barrier or by being
  // the same thread's.
  SIM_INLINE bool simply_follows(Stamp earlier) const {
    if (earlier < state->floor[u32(object->space)]) return true;
    return earlier >= state->block &&
           (earlier < state->barrier || ((earlier ^ actor) & thread_bits) == 0);
  }

  // The same, or by a meeting of the whole wave. The runtime knows the other ways.
  SIM_INLINE bool follows(Stamp earlier) const {
    if (simply_follows(earlier)) return true;
    const u32 wave = thread_of(actor) >> state->wave_shift;
    return earlier >= state->block && thread_of(earlier) >> state->wave_shift == wave &&
           earlier < state->wave_met[wave];
  }

  SIM_INLINE bool races(u64 at, Stamp earlier, bool writes, bool earlier_writes) const {
    return !follows(earlier) &&
           state->runtime.conflict(state, object, actor, at, earlier, writes, earlier_writes);
  }

  SIM_INLINE bool is_narrow() const { return state->atomic_scope == ordering::block_scope; }

  // For an atomic access. It races with another block's atomic write, if either is for one block.
  SIM_INLINE bool is_out_of_scope(u64 at, const Cell& cell, bool writes) const {
    const auto is_race = [&](Stamp earlier) {
      return earlier & atomic_flag && earlier < state->block &&
             (is_narrow() || earlier & narrow_flag) && races(at, earlier, writes, true);
    };
    return state->states_orders && (is_race(cell.first) || is_race(cell.last));
  }

  SIM_INLINE void join(Cell& cell, Stamp flags) const {
    (simply_follows(cell.first) ? cell.first : cell.last) = stamp() | flags;
  }
};

// These give true if the thread must end.

// Calls `check` for each cell of the access, and first makes the cells small enough.
template <class Check>
SIM_INLINE bool any_cell(const Access& access, Check check) {
  if (!access.is_tracked()) return false;
  Object* object = access.object;
  const u32 widest = 1u << __builtin_ctzll(access.address | access.size | 16);
  if ((object->granule == 0 || object->granule > widest) &&
      access.state->runtime.refine(access.state, object, widest))
    return true;
  const u32 granule = object->granule;
  Cell* cell = (Cell*)(object->cells + (access.address >> __builtin_ctz(granule)) * sizeof(Cell));
  for (u64 offset = 0; offset < access.size; offset += granule)
    if (check(*cell++, access.address + offset)) return true;
  return false;
}

// Atomic reads are not recorded: polling would push everything else out of the cell.
SIM_INLINE bool read_races(const Access& access, bool is_atomic) {
  return any_cell(access, [&](Cell& cell, u64 at) {
    if (!(cell.write & agreed_flag) && access.races(at, cell.write, false, true)) return true;
    if (is_atomic) return access.is_out_of_scope(at, cell, false);
    if (cell.first & atomic_flag && access.races(at, cell.first, false, true)) return true;
    if (cell.last & atomic_flag && access.races(at, cell.last, false, true)) return true;
    access.join(cell, 0);
    return false;
  });
}

// The read with which a bit-field's store starts. Threads may all make that one store: whether they
// agree is for the write to find out.
SIM_INLINE bool bit_field_read_races(const Access& access) {
  return any_cell(access, [&](Cell& cell, u64 at) {
    return !(cell.write & agreed_flag) && (cell.write ^ access.actor) & site_bits &&
           access.races(at, cell.write, false, true);
  });
}

SIM_INLINE bool atomic_write_races(const Access& access) {
  return any_cell(access, [&](Cell& cell, u64 at) {
    if (access.races(at, cell.write, true, true)) return true;
    if (!(cell.first & atomic_flag) && access.races(at, cell.first, true, false)) return true;
    if (!(cell.last & atomic_flag) && access.races(at, cell.last, true, false)) return true;
    if (access.is_out_of_scope(at, cell, true)) return true;
    access.join(cell, atomic_flag | (access.is_narrow() ? narrow_flag : 0));
    return false;
  });
}

// `changes` says whether the write changes the byte at an offset.
template <class Changes>
SIM_INLINE bool write_races(const Access& access, Changes changes) {
  auto keeps_value = [&](u64 at) {
    for (u64 byte = at; byte < at + access.object->granule; ++byte)
      if (changes(byte - access.address)) return false;
    return true;
  };
  const Stamp floor = access.state->floor[u32(access.object->space)];
  return any_cell(access, [&](Cell& cell, u64 at) {
    const bool was_agreed = cell.write >= floor && cell.write & agreed_flag;
    if ((was_agreed || !access.follows(cell.write)) && keeps_value(at)) {
      cell.write |= agreed_flag;
      return false;
    }
    if (access.races(at, cell.write, true, true) ||
        access.races(at, cell.first, true, cell.first & atomic_flag) ||
        access.races(at, cell.last, true, cell.last & atomic_flag))
      return true;
    cell = {access.stamp(), 0, 0};
    return false;
  });
}

}  // namespace sim
