// What the checks work on, besides that which they share with the runtime.
//
// This folder is plain C++. The build links it into each module, so that the checks which pass run
// optimised however the runtime was built. Whatever is rare or fails goes to the runtime.
#pragma once

#include "../abi/ordering.h"
#include "../abi/sim.h"

#define SIM_INLINE inline __attribute__((always_inline))
#define SIM_OUTLINED static __attribute__((noinline))

namespace sim {

namespace ordering = __gpu::ordering;

constexpr Actor thread_bits = ~0u << thread_shift;

// The flags of a stamp.
constexpr Stamp atomic_flag = 1 << 20;
// Several threads wrote the same value, so it does not matter whose a reader sees.
constexpr Stamp agreed_flag = 1 << 21;
// The same bit of an atomic write: it has only its block's scope.
constexpr Stamp narrow_flag = 1 << 21;

// In place of a token: there is a finding, and the thread must end.
constexpr Token stop = ~0ull;

// Goes with each value of up to 8 bytes.
struct Shadow {
  u64 undefined_bits;
  Token token;
};

SIM_INLINE u32 thread_of(Stamp stamp) { return Actor(stamp) >> thread_shift; }

SIM_INLINE Token make_token(Actor actor, u64 address) {
  return Token(actor & site_bits) << token_site_shift | (address & token_address_bits);
}

}  // namespace sim
