// Cooperative, clustered and overlapping launches, occupancy, and tensor maps.

struct LaunchAttribute {
  int id;
  alignas(8) unsigned value[16];
};

struct LaunchConfig {
  unsigned shape[7];
  char* stream;
  LaunchAttribute* attributes;
  unsigned count;
};

// A multiprocessor has room for 2048 threads. As with NVIDIA's driver, shared memory that has not
// been asked for is no error, and leaves room for nothing.
static int resident_blocks(Function* function, int threads, size_t shared) {
  return shared > size_t(function->dynamic_shared_bytes) ? 0 : 2048 / threads;
}

// Logs the attributes, and gives a cluster's blocks, or 0 if it is too large.
static unsigned read_attributes(Function* function, const LaunchConfig& config) {
  unsigned blocks = 1;
  for (unsigned i = 0; i < config.count; ++i) {
    const auto& [id, value] = config.attributes[i];
    require(id == 4 || ((id == 2 || id == 6) && value[0] == 1), "an unknown attribute");
    note(id == 2 ? "cooperative" : id == 6 ? "overlapping" : "cluster");
    for (int axis = 0; id == 4 && axis < 3; ++axis) {
      require(config.shape[axis] % value[axis] == 0, "a grid of partial clusters");
      note(to_string(value[axis]));
      blocks *= value[axis];
    }
  }
  return blocks <= (function->allows_large_clusters ? 12 : 8) ? blocks : 0;
}

static int encode(uint64_t* map, int type, unsigned axes, char* address, const uint64_t* shape,
                  const uint64_t* strides, const unsigned* tile, int swizzle, int fill) {
  require(uintptr_t(map) % 64 == 0, "a misaligned tensor map");
  require(current_device >= 0 && architecture(current_device) >= 90, "no tensor maps here");
  note("type " + to_string(type) + " swizzle " + to_string(swizzle) + " fill " + to_string(fill));
  for (unsigned axis = 0; axis < axes; ++axis)
    note(to_string(tile[axis]) + "/" + to_string(shape[axis]) +
         (axis ? "@" + to_string(strides[axis - 1]) : ""));
  std::fill_n(map, 16, uintptr_t(address));
  return success;
}

// clang-format off
BOTH(cuOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
     (int* out, Function* function, int threads, size_t shared),
     *out = resident_blocks(function, threads, shared))
EXPORT(cuOccupancyMaxActiveClusters, (int* out, Function* function, LaunchConfig* config),
       unsigned blocks = read_attributes(function, *config);
       if (blocks == 0) return invalid_cluster_size;
       *out = 80 * resident_blocks(function, config->shape[3], config->shape[6]) / blocks)
BOTH(cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel,
     (Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
      unsigned bz, unsigned shared, char* stream, void** arguments),
     require(model.gpus.at(current_device)[0] == 's' || !find_here(Kind::stream, stream).is_capturing,
             "a cooperative launch in a capture of HIP's"),
     launch(function, {gx, gy, gz, bx, by, bz, shared}, stream, arguments))
EXPORT(cuLaunchKernelEx, (LaunchConfig* config, Function* function, void** arguments, void** extra),
       require(!extra && read_attributes(function, *config), "a cluster that is too large"),
       launch(function, config->shape, config->stream, arguments))
EXPORT(cuTensorMapEncodeTiled,
       (uint64_t* map, int type, unsigned axes, char* address, uint64_t* shape, uint64_t* strides,
        unsigned* tile, unsigned* steps, int interleave, int swizzle, int, int fill),
       require(steps[0] == 1 && steps[axes - 1] == 1 && !interleave, "a sparse tile"),
       encode(map, type, axes, address, shape, strides, tile, swizzle, fill))
// clang-format on
