// Texels of each type, surfaces, and handles that travel in memory.

#include <cassert>

// A thread for each texel of a row that starts one texel before the texture.
#define READER(T)                                                        \
  __global__ void read_##T(T* out, cudaTextureObject_t texture, int y) { \
    tex2D(&out[threadIdx.x], texture, threadIdx.x - 0.5f, y + 0.5f);     \
  }
READER(char2)
READER(uchar4)
READER(short)
READER(ushort2)
READER(int4)
READER(uint1)
READER(float)

__global__ void fetch(int2* out, cudaTextureObject_t texture, int first) {
  out[threadIdx.x] = tex1Dfetch<int2>(texture, first + threadIdx.x);
}

__global__ void gather(int4* out, cudaTextureObject_t texture, float x, float y) {
  tex2Dgather(&out[0], texture, x, y);
  out[1] = tex2Dgather<int4>(texture, x, y, 1);
}

enum class Image { line, plane, volume, cube, lines, planes, cubes };

// Each thread reads at its place into `values`, or writes from there. `x` counts bytes.
__global__ void access(unsigned* values, cudaSurfaceObject_t surface, Image image,
                       const int3* places, bool writes, cudaSurfaceBoundaryMode mode) {
  const int3 at = places[threadIdx.x];
  unsigned& value = values[threadIdx.x];
#define ACCESS(kind, name, ...)                             \
  if (image == Image::kind)                                 \
    writes ? name##write(value, surface, __VA_ARGS__, mode) \
           : name##read(&value, surface, __VA_ARGS__, mode);
  ACCESS(line, surf1D, at.x)
  ACCESS(plane, surf2D, at.x, at.y)
  ACCESS(volume, surf3D, at.x, at.y, at.z)
  ACCESS(cube, surfCubemap, at.x, at.y, at.z)
  ACCESS(lines, surf1DLayered, at.x, at.z)
  ACCESS(planes, surf2DLayered, at.x, at.y, at.z)
  ACCESS(cubes, surfCubemapLayered, at.x, at.y, at.z)
}

// Moves row 0 of 32 bytes to row 1, in pieces of each size, whatever the texels' own.
__global__ void move_row(cudaSurfaceObject_t surface) {
  surf2Dwrite(surf2Dread<char>(surface, 0, 0), surface, 0, 1);
  surf2Dwrite(surf2Dread<uchar1>(surface, 1, 0), surface, 1, 1);
  surf2Dwrite(surf2Dread<char2>(surface, 2, 0), surface, 2, 1);
  surf2Dwrite(surf2Dread<uchar4>(surface, 4, 0), surface, 4, 1);
  surf2Dwrite(surf2Dread<long long>(surface, 8, 0), surface, 8, 1);
  surf2Dwrite(surf2Dread<float4>(surface, 16, 0), surface, 16, 1);
}

// A thread for each texel of `out`, which has half the sides of that level.
__global__ void halve(cudaSurfaceObject_t out, cudaTextureObject_t mipmap, float level) {
  const float x = (threadIdx.x + 0.5f) / blockDim.x, y = (threadIdx.y + 0.5f) / blockDim.y;
  surf2Dwrite(tex2DLod<float>(mipmap, x, y, level), out, 4 * threadIdx.x, threadIdx.y);
}

// A thread for each texel of a row.
__global__ void add_one(cudaSurfaceObject_t out, cudaTextureObject_t in) {
  const float value = in ? tex2D<float>(in, threadIdx.x, 0) : 0;
  assert(value >= 0);
  surf2Dwrite(value + 1, out, 4 * threadIdx.x, 0);
}

// Each thread samples what its neighbour has written, after a barrier.
__global__ void read_back(float* out, cudaSurfaceObject_t surface, cudaTextureObject_t texture) {
  surf2Dwrite(1.f, surface, 4 * threadIdx.x, 0);
  __syncthreads();
  out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 1, 0);
}

struct Mix {
  float gain;
  cudaTextureObject_t base;
  cudaSurfaceObject_t out;
};

__constant__ cudaTextureObject_t offsets;

__global__ void mix(Mix mix, const cudaTextureObject_t* layers, int count) {
  float sum = tex2D<float>(mix.base, threadIdx.x, 0) + tex2D<float>(offsets, threadIdx.x, 0);
  for (int i = 0; i < count; ++i) sum += mix.gain * tex2D<float>(layers[i], threadIdx.x, 0);
  surf2Dwrite(sum, mix.out, 4 * threadIdx.x, 0);
}
