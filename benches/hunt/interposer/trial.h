// Runs one launch with each build of its kernel, from the same memory.
#pragma once

#include <cuda.h>
#include <vector_types.h>

#include <string>
#include <vector>

#include "contender.h"

namespace hunt {

struct Launch {
  CUfunction kernel;
  dim3 grid, block;
  void** arguments;
  size_t shared_bytes;
};

// An allocation, or a device variable if it has a name.
struct Region {
  CUdeviceptr address;
  size_t bytes;
  std::string variable;
};

struct Outcome {
  // Whether the launch was long enough to time. If not, a larger one may be.
  bool settled;
  std::string json;
};

// Leaves the regions as they were.
Outcome run_trial(const std::string& name, const Launch& launch, const std::vector<Region>& regions,
                  const std::vector<Contender>& contenders);

}  // namespace hunt
