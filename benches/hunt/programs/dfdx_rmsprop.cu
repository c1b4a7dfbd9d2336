#include "device_only.h"

// The crate's file.
#include <rmsprop/rmsprop.cu>

int main() {
  const size_t n = 1 << 24;
  const RMSpropConfig config{0.01, 0.9, 1e-8, true, true, 0.9, L2, 0.1};
  rmsprop_update_f32<<<n / 128, 128>>>(config, n, uniform(n), uniform(n), uniform(n, 2, 3),
                                       uniform(n), uniform(n));
}
