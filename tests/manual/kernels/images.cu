__global__ void shrink(cudaSurfaceObject_t out, cudaTextureObject_t in) {}

struct Material {
  cudaTextureObject_t colour;
  float gloss;
};

__global__ void shade(float* out, Material material) {}
