__global__ void one(int* o) { *o = 1; }
