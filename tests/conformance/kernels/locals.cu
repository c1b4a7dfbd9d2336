// Local arrays, structs and wide integers, which the build moves or rewrites for GPUs.

__device__ unsigned stir(unsigned x) {
  for (int round = 0; round < 4; round++) x = (x ^ x >> 15) * 0x2c1b3c6du + round;
  return x;
}

/// Too long for LLVM to unroll by itself. The second pair of loops ends early.
__global__ void reversed(unsigned* memory, int n) {
  unsigned whole[48], part[24];
  memory += threadIdx.x * 48;
  for (int i = 0; i < 48; i++) whole[i] = stir(memory[i]);
  for (int i = 0; i < 48; i++) memory[i] = stir(whole[47 - i] + i);
  unsigned sum = 0;
  for (int i = 0; i < 24 && i < n; i++) sum += part[i] = stir(memory[i]);
  for (int i = 0; i < 24; i++) {
    if (i >= n) break;
    memory[i] = part[i] ^ sum;
  }
}

/// Sorts five rows of three by their first elements, so data picks the indices.
__global__ void sort_rows(unsigned* memory) {
  unsigned rows[5][3];
  memory += threadIdx.x * 15;
  for (int i = 0; i < 15; i++) rows[i / 3][i % 3] = memory[i];
  for (int place = 0; place < 5; place++) {
    int least = place;
    for (int i = place + 1; i < 5; i++)
      if (rows[i][0] < rows[least][0]) least = i;
    for (int j = 0; j < 3; j++) {
      memory[3 * place + j] = rows[least][j];
      rows[least][j] = rows[place][j];
    }
  }
}

struct Lookup {
  unsigned entries[32];
};

__device__ unsigned entry_of(Lookup table, unsigned i) { return table.entries[i % 32]; }

__device__ unsigned entry_of_changed(Lookup table, unsigned i) {
  table.entries[i / 2 % 32] += 1000;
  return table.entries[i % 3];
}

__global__ void look_up(unsigned* out, Lookup table) {
  const unsigned changed = entry_of_changed(table, threadIdx.x);
  out[threadIdx.x] = changed + entry_of(table, threadIdx.x);
}

struct Triple {
  unsigned a, b, c;
};

__device__ __noinline__ unsigned weigh(Triple x, const Triple& y) {
  return x.a + 2 * x.b + 3 * x.c + 5 * y.a + 7 * y.b + 11 * y.c;
}

/// `to` may be `from`, so its reads cannot be made before the call.
__device__ __noinline__ void turn(Triple& to, const Triple& from) {
  to.a = from.b + 1;
  to.b = from.c + from.a;
  to.c = from.a + from.b;
}

__global__ void call_out(unsigned* memory) {
  Triple x = {memory[0], memory[1], memory[2]}, y;
  turn(y, x);
  turn(x, x);
  memory[0] = weigh(x, y);
  memory[1] = weigh(y, x);
}

template <class T, int N>
struct Row {
  T cells[N];
};

template <class R>
__device__ void move_row(unsigned* memory, int to) {
  R* rows = reinterpret_cast<R*>(memory);
  rows[to] = rows[0];
  rows[0] = {};
}

/// Rows of 132, 160, 792 and 1120 bytes, from every 1024th word.
__global__ void move_rows(unsigned* memory, int to) {
  move_row<Row<unsigned short, 66>>(memory, to);
  move_row<Row<unsigned, 40>>(memory + 1024, to);
  move_row<Row<unsigned long long, 99>>(memory + 2048, to);
  move_row<Row<uint4, 70>>(memory + 3072, to);
}

/// From each pair of 128-bit numbers, the unsigned and the signed quotient and remainder.
__global__ void divide_wide(unsigned long long* out, const unsigned long long* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const __uint128_t n = __uint128_t(in[4 * i + 1]) << 64 | in[4 * i];
  const __uint128_t d = __uint128_t(in[4 * i + 3]) << 64 | in[4 * i + 2];
  const __uint128_t results[] = {n / d, n % d, __uint128_t(__int128_t(n) / __int128_t(d)),
                                 __uint128_t(__int128_t(n) % __int128_t(d))};
  for (int k = 0; k < 8; k++) out[8 * i + k] = results[k / 2] >> k % 2 * 64;
}
