// The generators' states. Their fields have cuRAND's names and places, since programs store them.
#pragma once

// It has no functions, so a file's own `uniform(state)` meets none of ours by its argument.
namespace __gpu::states {

struct Xorwow {
  u32 d;
  u32 v[5];
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

struct Philox {
  uint4 ctr;
  // The words of `ctr`, and how many of them have been drawn.
  uint4 output;
  uint2 key;
  u32 STATE;
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

struct Mrg32k3a {
  // Each component's last three values, oldest first.
  u32 s1[3];
  u32 s2[3];
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

template <class Word>
struct Sobol {
  // The next point's number and value, and the value of the first.
  Word i, x, c;
  Word direction_vectors[8 * sizeof(Word)];
};

}  // namespace __gpu::states

namespace __gpu::random {
using namespace states;
}
