// The state of a barrier at which arriving and waiting are separate steps.
#pragma once

namespace __gpu {

// Its 64 bits, wherever NVIDIA's `mbarrier` does not keep them. Translated PTX and the headers
// share this layout, so a kernel may use both on one barrier. A phase ends when no arrival and no
// byte is pending.
struct Phase {
  u64 pending : 21, expected : 20, bytes : 22, parity : 1;
};

}  // namespace __gpu
