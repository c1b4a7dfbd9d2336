// Rotation, by sampling a texture between its texels.

#include "pixel.cuh"

/// Copies the picture to a surface of `ushort4`, with each colour weighted by its alpha. Blending
/// those keeps the colours of invisible pixels from leaking into their neighbours.
__global__ void premultiply(cudaSurfaceObject_t out, const uchar4* pixels, Size size) {
  const int2 position = thread_position();
  if (!contains(size, position)) return;
  const uchar4 pixel = pixels[index_of(size, position)];
  const ushort4 texel =
      make_ushort4(pixel.x * pixel.w, pixel.y * pixel.w, pixel.z * pixel.w, 255 * pixel.w);
  surf2Dwrite(texel, out, position.x * sizeof texel, position.y);
}

/// Turns the picture clockwise about its centre. `texture` samples what `premultiply` wrote, with
/// normalised coordinates and reads.
__global__ void turn(uchar4* out, cudaTextureObject_t texture, Size size, float sine,
                     float cosine) {
  const int2 position = thread_position();
  if (!contains(size, position)) return;
  const float x = position.x + 0.5f - 0.5f * size.width;
  const float y = position.y + 0.5f - 0.5f * size.height;
  const float4 texel = tex2D<float4>(texture, 0.5f + (x * cosine + y * sine) / size.width,
                                     0.5f + (y * cosine - x * sine) / size.height);
  const float gain = texel.w > 0 ? 255 / texel.w : 0;
  out[index_of(size, position)] =
      make_uchar4(to_level(texel.x * gain), to_level(texel.y * gain), to_level(texel.z * gain),
                  to_level(texel.w * (65535.0f / 255)));
}
