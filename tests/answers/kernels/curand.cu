// cuRAND's own numbers. Each kernel writes its draws in turn, and ends with one more word, which
// shows that each draw took as many words as cuRAND's does.
#include <curand_kernel.h>

// Exact values keep their bits, and the others three decimals.
struct Log {
  int* o;
  __device__ void exact(unsigned x) { *o++ = x; }
  __device__ void exact(unsigned long long x) { *o++ = x ^ x >> 32; }
  __device__ void exact(float x) { *o++ = __builtin_bit_cast(int, x); }
  __device__ void exact(double x) { exact(__builtin_bit_cast(unsigned long long, x)); }
  __device__ void near(double x) { *o++ = x * 1000; }
  template <class Pair>
  __device__ void near2(Pair v) { near(v.x), near(v.y); }
  template <class Quad>
  __device__ void near4(Quad v) { near2(v), near(v.z), near(v.w); }
  template <class Quad>
  __device__ void exact4(Quad v) { exact(v.x), exact(v.y), exact(v.z), exact(v.w); }
};

template <class State>
__device__ void single_draws(Log& log, State* s) {
  log.exact(curand(s));
  log.exact(curand_uniform(s));
  log.exact(curand_uniform_double(s));
  for (int i = 0; i < 3; i++) {
    log.near(curand_normal(s));
    log.near(curand_normal_double(s));
  }
  for (int i = 0; i < 3; i++) {
    log.near(curand_log_normal(s, 1, 0.5f));
    log.near(curand_log_normal_double(s, 1, 0.5));
  }
  skipahead(1000001, s);
  log.exact(curand(s));
}

template <class State>
__device__ void pseudorandom(Log& log, State* s) {
  log.exact(unsigned(sizeof *s + alignof(State)));
  curand_init(0x123456789abcdef0, 0x1fedcba9876, 0xf123456789abcdef, s);
  single_draws(log, s);
  log.near2(curand_normal2(s));
  log.near2(curand_normal2_double(s));
  log.near2(curand_log_normal2(s, 1, 0.5f));
  log.near2(curand_log_normal2_double(s, 1, 0.5));
  for (double mean = 0.5; mean < 1e6; mean *= mean < 10 ? 100 : 500) log.exact(curand_poisson(s, mean));
  skipahead_sequence(77, s);
  log.exact(curand(s));
}

// launch: 1 1 0
// expect: 56 -468247125 1045707185 -896013964 -1815 -573 -1620 -643 1076 -346 2224 2781 3527 7015
// expect: 6572 2081 -1079469231 -281 -1205 -211 -602 2755 2064 1625 3972 0 65 24950 -1883054193
__global__ void xorwow(int* o) {
  Log log{o};
  curandState s;
  pseudorandom(log, &s);
}

// launch: 1 1 0
// expect: 56 460203852 1053818068 684903828 -211 -1656 1472 -50 108 862 2620 2974 1401 2683 6431
// expect: 1897 1388788341 -1142 -202 -1153 107 2602 1916 1760 2686 0 56 25090 -1738012350
__global__ void mrg32k3a(int* o) {
  Log log{o};
  curandStateMRG32k3a s;
  pseudorandom(log, &s);
}

// launch: 1 1 0
// expect: 80 -1481673787 1043400821 1200599429 -549 159 -1017 -1397 478 -204 1245 2932 7669 3202
// expect: 2496 1515 -773218666 -426 -152 475 -1645 6255 2741 4678 2159 0 46 24949 -1807079846
// expect: 661958537 -1290901893 1015450596 1374806680 1061846817 1063317314 1059999179 1064699683
// expect: -1926037274 178869169 880338624 -1880196399 -2072792448 -435 -347 755 -761 1559 -170
// expect: -1199 887 5008 3108 4565 2297 4150 2492 2387 2744 4 3 4 4 4962 4942 4860 5096 2067050400
__global__ void philox(int* o) {
  Log log{o};
  curandStatePhilox4_32_10_t s;
  pseudorandom(log, &s);
  log.exact4(curand4(&s));
  log.exact4(curand_uniform4(&s));
  log.exact(curand_uniform2_double(&s).y);
  log.exact4(curand_uniform4_double(&s));
  log.near4(curand_normal4(&s));
  log.near4(curand_normal4_double(&s));
  log.near4(curand_log_normal4(&s, 1, 0.5f));
  log.near4(curand_log_normal4_double(&s, 1, 0.5));
  log.exact4(curand_poisson4(&s, 5));
  log.exact4(curand_poisson4(&s, 5000));
  log.exact(curand(&s));
}

// launch: 1 1 0
// expect: -801374208 1031921664 1069680512 -883 491 -154 1541 -378 1047 1442 3095 1870 3678 2642
// expect: 7404 -1863979008 -511900244 1052995315 147075007 -1118 16 -2472 695 -653 507 1766 6022
// expect: 2534 4289 2149 2965 -693832276 676
__global__ void sobol(int* o) {
  Log log{o};
  curandDirectionVectors32_t narrow = {1u << 31};
  curandDirectionVectors64_t wide = {1ull << 63};
  for (int i = 1; i < 32; i++) narrow[i] = narrow[i - 1] ^ narrow[i - 1] >> 1;
  for (int i = 1; i < 64; i++) wide[i] = wide[i - 1] ^ wide[i - 1] >> 1;
  curandStateSobol32 plain;
  curand_init(narrow, 12345, &plain);
  single_draws(log, &plain);
  curandStateScrambledSobol64 scrambled;
  curand_init(wide, 0x9e3779b97f4a7c15, 1ull << 40, &scrambled);
  single_draws(log, &scrambled);
  log.exact(unsigned(sizeof plain + sizeof scrambled));
}
