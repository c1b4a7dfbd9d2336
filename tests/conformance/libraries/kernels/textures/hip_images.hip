// HIP's names, and its default of skipping what lies outside a surface.

#include <hip/hip_runtime.h>

__global__ void paint_face(hipSurfaceObject_t cubes, hipTextureObject_t texture, int face,
                           int layer) {
  const uchar4 texel = tex2D<uchar4>(texture, threadIdx.x, threadIdx.y);
  surfCubemapLayeredwrite(texel * 2, cubes, 4 * threadIdx.x, threadIdx.y, face, layer);
}
