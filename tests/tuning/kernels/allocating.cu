// Each trial of this would leave an allocation behind.
__global__ void allocate(size_t* out) { *out = reinterpret_cast<size_t>(malloc(BYTES)); }

__global__ void complain(int* out) {
  printf("tried\n");
  assert(*out == BYTES);
}
