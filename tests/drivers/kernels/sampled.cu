extern "C" __global__ void blit(cudaSurfaceObject_t out, cudaTextureObject_t in) {
  surf1Dwrite(tex1Dfetch<int>(in, 0), out, 0, cudaBoundaryModeZero);
}
