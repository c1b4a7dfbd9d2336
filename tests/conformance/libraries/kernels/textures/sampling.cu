// Every way to sample a texture. recordings/textures.cu builds this file with nvcc.

enum class Shape { buffer, line, plane, volume, cube, lines, planes, cubes };
enum class Form { plain, level, gradient, gather };

struct Query {
  float x, y, z;
  int layer;
  float level;
  float4 dx, dy;
};

#define SAMPLE(name, dx, dy, ...)                                           \
  (form == Form::plain   ? name<float4>(texture, __VA_ARGS__)               \
   : form == Form::level ? name##Lod<float4>(texture, __VA_ARGS__, q.level) \
                         : name##Grad<float4>(texture, __VA_ARGS__, dx, dy))

__device__ float4 sample_one(cudaTextureObject_t texture, Shape shape, Form form, Query q) {
  const float2 dx = {q.dx.x, q.dx.y}, dy = {q.dy.x, q.dy.y};
  if (form == Form::gather) return tex2Dgather<float4>(texture, q.x, q.y, q.layer & 3);
  switch (shape) {
    case Shape::buffer:
      return tex1Dfetch<float4>(texture, q.layer);
    case Shape::line:
      return SAMPLE(tex1D, dx.x, dy.x, q.x);
    case Shape::plane:
      return SAMPLE(tex2D, dx, dy, q.x, q.y);
    case Shape::volume:
      return SAMPLE(tex3D, q.dx, q.dy, q.x, q.y, q.z);
    case Shape::cube:
      return SAMPLE(texCubemap, q.dx, q.dy, q.x, q.y, q.z);
    case Shape::lines:
      return SAMPLE(tex1DLayered, dx.x, dy.x, q.x, q.layer);
    case Shape::planes:
      return SAMPLE(tex2DLayered, dx, dy, q.x, q.y, q.layer);
    default:
      return SAMPLE(texCubemapLayered, q.dx, q.dy, q.x, q.y, q.z, q.layer);
  }
}

__global__ void sample(float4* out, cudaTextureObject_t texture, Shape shape, Form form,
                       const Query* queries, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = sample_one(texture, shape, form, queries[i]);
}

// The recording's inputs. No sum here can be fused with a product, so all compilers draw the same.

struct Random {
  unsigned state;

  __device__ unsigned next() {
    unsigned x = state += 0x9e3779b9;
    x = (x ^ x >> 16) * 0x85ebca6b;
    x = (x ^ x >> 13) * 0xc2b2ae35;
    return x ^ x >> 16;
  }

  // From -1 to 1, over a power of two up to `spread`.
  __device__ float real(unsigned spread = 0) {
    const float fraction = int(next());
    return fraction * __uint_as_float((127 - 31 - next() % (spread + 1)) << 23);
  }

  // Mostly within a texture of this size, and at times near it, on a tie, far off or no number.
  __device__ float coordinate(float size) {
    const unsigned odd[] = {0x7fc00000, 0x7f800000, 0xff800000, 0x80000000,
                            0x7f000000, 0xcf800001, 0x4b000001, 0xb0000000};
    switch (next() % 16) {
      case 0:
        return __uint_as_float(odd[next() % 8]);
      case 1:
        return real() * size * 1000;
      case 2:
        return (int(next() % 4096) - 1024) / 512.f;
      case 3:
      case 4:
      case 5:
      case 6:
        return real() * size * 2;
      default:
        return fabsf(real()) * size;
    }
  }
};

__global__ void draw_queries(Query* queries, int count, unsigned seed, float3 size, bool is_cube) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Random random = {seed * 0x10001 + i * 0x632be5ab};
  Query q = {};
  q.x = is_cube ? random.real() : random.coordinate(size.x);
  q.y = is_cube ? random.real() : random.coordinate(size.y);
  q.z = is_cube ? random.real() : random.coordinate(size.z);
  q.layer = int(random.next() % 8) - 1;
  q.level = random.coordinate(4);
  q.dx = {random.real(5), random.real(5), random.real(5), 0};
  q.dy = {random.real(5), random.real(5), random.real(5), 0};
  queries[i] = q;
}

// `float_bits` is 32 or 16 for finite floats of that size, or else 0.
__global__ void draw_texels(unsigned* words, int count, unsigned seed, int float_bits) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Random random = {seed * 0x20003 + i * 0x632be5ab};
  words[i] = float_bits == 32   ? __float_as_uint(random.real(6))
             : float_bits == 16 ? (random.next() & 0x9fff9fff) | 0x20002000
                                : random.next();
}
