// An initialiser that holds a variable's address.
__device__ int target;
__device__ int* pointer = &target;

__global__ void bump() { ++*pointer; }
