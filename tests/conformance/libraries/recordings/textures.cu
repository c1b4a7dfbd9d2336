// Prints what nvcc's build of sampling.cu reads on NVIDIA's texture units, for the tests to replay.
//
//     nvcc -arch=native textures.cu -o textures && ./textures 12 > textures.txt
//
// The argument is the number of queries in each case. A line has a case, a colon, and the bits
// read.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../kernels/textures/sampling.cu"

#define CHECK(call)                                                        \
  if (const cudaError_t error = call) {                                    \
    fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(error)); \
    exit(1);                                                               \
  }

struct Channel {
  const char* name;
  int bits;
  cudaChannelFormatKind kind;
};

const Channel channels[] = {
    {"f32", 32, cudaChannelFormatKindFloat},    {"f16", 16, cudaChannelFormatKindFloat},
    {"u8", 8, cudaChannelFormatKindUnsigned},   {"i8", 8, cudaChannelFormatKindSigned},
    {"u16", 16, cudaChannelFormatKindUnsigned}, {"i16", 16, cudaChannelFormatKindSigned}};
const char* const shapes[] = {"buffer", "line",  "plane",  "volume",
                              "cube",   "lines", "planes", "cubes"};
const char* const forms[] = {"plain", "level", "gradient", "gather"};
const char* const filters[] = {"point", "linear"};
const char* const modes[] = {"wrap", "clamp", "mirror", "border"};

struct Case {
  Shape shape;
  Form form;
  int size[3], layers, levels;
  Channel channel;
  int channel_count;
  cudaTextureDesc sampler;

  bool is_cube() const { return shape == Shape::cube || shape == Shape::cubes; }

  // With 0 for an axis that it lacks.
  cudaExtent extent(int level) const {
    const auto side = [&](int axis) { return size_t(std::max(size[axis] >> level, 1)); };
    const bool is_line = shape == Shape::line || shape == Shape::lines;
    const size_t slices = is_cube() ? 6 * std::max(layers, 1) : layers;
    return {side(0), is_line ? 0 : side(1), shape == Shape::volume ? side(2) : slices};
  }
};

int pick(int choices) { return rand() % choices; }

Case draw_case(Shape shape, Form form, Channel channel, bool blends) {
  const int axes = shape == Shape::volume                          ? 3
                   : shape == Shape::line || shape == Shape::lines ? 1
                                                                   : 2;
  Case c = {shape, form, {1, 1, 1}, shape >= Shape::lines ? 3 : 0, 1, channel, 1 << pick(3)};
  for (int axis = 0; axis < axes; ++axis) c.size[axis] = pick(3) ? 1 + pick(21) : 1 << pick(5);
  if (axes == 1 && pick(2)) c.size[0] = 1 + pick(3000);
  if (c.is_cube()) c.size[1] = c.size[0];
  if (form == Form::level || form == Form::gradient)
    while (*std::max_element(c.size, c.size + 3) >> c.levels) ++c.levels;
  c.sampler.normalizedCoords = c.levels > 1 || c.is_cube() || pick(3);
  for (auto& mode : c.sampler.addressMode)
    mode = cudaTextureAddressMode(c.sampler.normalizedCoords ? pick(4) : 1 + 2 * pick(2));
  for (int axis = axes; axis < 3; ++axis) c.sampler.addressMode[axis] = cudaAddressModeClamp;
  c.sampler.filterMode = cudaTextureFilterMode(blends);
  c.sampler.mipmapFilterMode = cudaTextureFilterMode(c.levels > 1 && pick(3));
  c.sampler.maxMipmapLevelClamp = c.levels - 1;
  c.sampler.disableTrilinearOptimization = c.levels > 1;
  if (channel.kind != cudaChannelFormatKindFloat) c.sampler.readMode = cudaReadModeNormalizedFloat;
  return c;
}

void fill(cudaArray_t array, const Case& c, int level, unsigned seed) {
  cudaMemcpy3DParms copy = {};
  copy.extent = c.extent(level);
  copy.extent.height = std::max<size_t>(copy.extent.height, 1);
  copy.extent.depth = std::max<size_t>(copy.extent.depth, 1);
  const size_t row_bytes = copy.extent.width * c.channel_count * c.channel.bits / 8;
  const int count = (row_bytes * copy.extent.height * copy.extent.depth + 3) / 4;
  unsigned* words;
  CHECK(cudaMalloc(&words, 4 * count));
  const int float_bits = c.channel.kind == cudaChannelFormatKindFloat ? c.channel.bits : 0;
  draw_texels<<<count / 64 + 1, 64>>>(words, count, seed * 16 + level, float_bits);
  copy.srcPtr = make_cudaPitchedPtr(words, row_bytes, copy.extent.width, copy.extent.height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyDeviceToDevice;
  CHECK(cudaMemcpy3D(&copy));
  CHECK(cudaFree(words));
}

cudaTextureObject_t make_texture(const Case& c, unsigned seed) {
  const auto bits = [&](int index) { return index < c.channel_count ? c.channel.bits : 0; };
  const auto format = cudaCreateChannelDesc(bits(0), bits(1), bits(2), bits(3), c.channel.kind);
  const unsigned flags = (c.layers ? cudaArrayLayered : 0) | (c.is_cube() ? cudaArrayCubemap : 0) |
                         (c.form == Form::gather ? cudaArrayTextureGather : 0);
  cudaResourceDesc resource = {};
  if (c.levels == 1) {
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, c.extent(0), flags));
    fill(resource.res.array.array, c, 0, seed);
  } else {
    resource.resType = cudaResourceTypeMipmappedArray;
    auto& mipmap = resource.res.mipmap.mipmap;
    CHECK(cudaMallocMipmappedArray(&mipmap, &format, c.extent(0), c.levels, flags));
    for (int level = 0; level < c.levels; ++level) {
      cudaArray_t array;
      CHECK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
      fill(array, c, level, seed);
    }
  }
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &c.sampler, nullptr));
  return texture;
}

void record(const Case& c, unsigned seed, int count) {
  static Query* queries;
  static float4* out;
  if (!queries) {
    CHECK(cudaMalloc(&queries, count * sizeof *queries));
    CHECK(cudaMalloc(&out, count * sizeof *out));
  }
  const cudaTextureDesc& s = c.sampler;
  const float3 size =
      s.normalizedCoords ? make_float3(1, 1, 1) : make_float3(c.size[0], c.size[1], c.size[2]);
  draw_queries<<<count / 64 + 1, 64>>>(queries, count, seed, size, c.is_cube());
  sample<<<count / 64 + 1, 64>>>(out, make_texture(c, seed), c.shape, c.form, queries, count);
  std::vector<unsigned> bits(4 * count);
  CHECK(cudaMemcpy(bits.data(), out, count * sizeof *out, cudaMemcpyDeviceToHost));

  printf("%u %s %s %d %d %d %d %d %s %d %s %s %s %s %s %s:", seed, shapes[int(c.shape)],
         forms[int(c.form)], c.size[0], c.size[1], c.size[2], c.layers, c.levels, c.channel.name,
         c.channel_count, filters[s.filterMode], filters[s.mipmapFilterMode],
         modes[s.addressMode[0]], modes[s.addressMode[1]], modes[s.addressMode[2]],
         s.normalizedCoords ? "normalized" : "texels");
  for (int i = 0; i < 4 * count; ++i)
    if (i % 4 < c.channel_count || c.form == Form::gather) printf(" %x", bits[i]);
  puts("");
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 12;
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  printf("# Recorded by textures.cu, with nvcc %d.%d on an %s.\n", __CUDACC_VER_MAJOR__,
         __CUDACC_VER_MINOR__, device.name);
  unsigned seed = 0;
  for (int shape = int(Shape::line); shape <= int(Shape::cubes); ++shape)
    for (Form form : {Form::plain, Form::level, Form::gradient, Form::gather}) {
      if (form == Form::gather && Shape(shape) != Shape::plane) continue;
      for (const Channel& channel : channels)
        record(draw_case(Shape(shape), form, channel, true), ++seed, count);
      for (int i = 0; i < (form == Form::plain ? 4 : 2); ++i)
        record(draw_case(Shape(shape), form, channels[i ? pick(6) : 0], false), ++seed, count);
    }
  // A long side takes more bits of a normalised coordinate.
  const int sizes[][3] = {{4097, 1, 1},  {8192, 1, 1},  {8193, 1, 1}, {32767, 1, 1}, {131071, 1, 1},
                          {1, 65535, 1}, {8200, 30, 1}, {1, 1, 5000}, {1, 1, 9001}};
  for (const auto& size : sizes)
    for (Form form : {Form::plain, Form::level}) {
      Case c =
          draw_case(size[2] > 1 ? Shape::volume : Shape::plane, Form::level, channels[2], true);
      std::copy_n(size, 3, c.size);
      if (form == Form::level && *std::max_element(size, size + 3) > 32768) continue;
      c.form = form, c.channel_count = 1, c.levels = form == Form::level ? 4 : 1;
      c.sampler.maxMipmapLevelClamp = c.levels - 1;
      c.sampler.disableTrilinearOptimization = c.levels > 1;
      c.sampler.mipmapFilterMode = cudaTextureFilterMode(c.levels > 1);
      record(c, ++seed, count);
    }
}
