// `malloc`, `free`, `new` and `delete`.

KERNEL(write_past_an_allocation) {
  int* values = new int[5];  // !
  values[BUG(5, 4)] = 1;     // !
  delete[] values;
}

KERNEL(write_into_the_next_allocation) {
  char* one = static_cast<char*>(malloc(16));  // !
  char* other = static_cast<char*>(malloc(16));
  BUG(one[other - one], other[0]) = 1;  // !
  free(one), free(other);
}

KERNEL(read_before_a_shared_allocation) {
  __shared__ int* values;
  if (threadIdx.x == 0) values = new int[64]();  // !
  __syncthreads();
  atomicAdd(out, values[int(threadIdx.x) - BUG(1, 0)]);  // !
  __syncthreads();
  if (threadIdx.x == 0) delete[] values;
}

KERNEL(read_after_free) {
  int* value = new int(7);  // !
  BUG(delete value, );      // !
  int* next = new int(8);
  atomicAdd(out, *value);  // !
  BUG(, delete value);
  delete next;
}

KERNEL(free_twice) {
  void* block = malloc(40);  // !
  free(block);               // !
  BUG(free(block), );        // !
}

KERNEL(free_from_the_middle) {
  int* values = static_cast<int*>(malloc(40));  // !
  free(values + BUG(2, 0));                     // !
}

KERNEL(free_of_a_buffer) {
  free(BUG(out, nullptr));  // !
}

KERNEL(allocation_never_written) {
  int* values = new int[4];  // !
  for (int i = 0; i < BUG(3, 4); ++i) values[i] = i;
  atomicAdd(out, values[3]);  // !
  delete[] values;
}

KERNEL(null_from_a_full_heap) {
  int* values = static_cast<int*>(malloc(size_t(n) << 20));
  if (BUG(true, values)) values[3] = 1;  // !
}

KERNEL(free_while_others_read) {
  __shared__ int* value;
  if (threadIdx.x == 0) value = new int(1);  // !
  __syncthreads();
  atomicAdd(out, *value);  // !
  BUG(, __syncthreads());
  if (threadIdx.x == 63) delete value;  // !
}
