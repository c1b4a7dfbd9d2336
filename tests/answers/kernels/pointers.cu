// What a kernel reaches through a pointer or a table of virtual functions counts as its own, and
// what it cannot reach does not.

#define zero int(blockIdx.y)

__device__ int through_scratch(int x) {
  __shared__ int scratch[8];
  scratch[threadIdx.x] = x;
  __syncthreads();
  return scratch[7 - threadIdx.x];
}
__device__ int (*stored)(int);
__global__ void store_pointer(int* o) { stored = through_scratch; }

// launch: 1 8 0
// setup: store_pointer
// expect: 707 706 705 704 703 702 701 700
__global__ void shared_memory_of_a_stored_callee(int* o) {
  __shared__ int own[8];
  own[threadIdx.x] = 700;
  __syncthreads();
  const int mirrored = stored(threadIdx.x);
  o[threadIdx.x] = own[7 - threadIdx.x] + mirrored;
}

struct Meter {
  __device__ virtual int read(const int* o) = 0;
};
struct Talker : Meter {
  __device__ int read(const int* o) override {
    printf("");
    assert(o[100] == 0);
    return 30 + threadIdx.x;
  }
};
__device__ alignas(8) char room[sizeof(Talker)];
__device__ Meter* meter;
__global__ void make_meter(int* o) { meter = new (room) Talker; }

// launch: 1 4 0
// setup: make_meter
// expect: 30..34
__global__ void printing_in_an_object_of_another_kernel(int* o) { o[threadIdx.x] = meter->read(o); }

__device__ unsigned by_table(unsigned x) {
  unsigned table[4];
  for (unsigned k = 0; k < 4; ++k) table[(k + x) % 4] = 10 * x + k;
  return table[x * x * x % 4] - (x * x * x - x) % 4;
}
__device__ unsigned tenth(unsigned x) { return x / 10; }

// The loop must be unrolled before the calls are known.
// launch: 1 64 0
// expect: 0..64
__global__ void local_array_of_a_late_inline(int* o) {
  unsigned (*steps[2])(unsigned) = {by_table, tenth};
  unsigned value = threadIdx.x;
  for (auto step : steps) value = step(value);
  o[threadIdx.x] = value;
}

__device__ __noinline__ __attribute__((const)) int own_index() { return threadIdx.x; }
__device__ __noinline__ __attribute__((pure)) int own_block() { return blockIdx.x; }

// launch: 3 32 0
// expect: 0..96
__global__ void indices_in_const_functions(int* o) {
  o[blockIdx.x * 32 + threadIdx.x] = own_block() * 32 + own_index();
}

// The deleting destructor has the slot and the signature of `Counter::add`.
struct Owner {
  __device__ virtual ~Owner() {}
  __device__ virtual int id() const { return 4; }
  __device__ virtual int never_called() const {
    int lane;
    asm("pmevent 0; mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
  }
};
struct Counter {
  int count = 0;
  __device__ virtual void clear() { count = 0; }
  __device__ virtual void add() { ++count; }
};
__device__ __noinline__ int use(const Owner& owner, Counter& counter) {
  counter.add();
  return owner.id() + counter.count;
}

// launch: 1 2 0
// expect: 5 5
__global__ void methods_that_nothing_calls(int* o) {
  Owner owner;
  Counter counter;
  o[threadIdx.x] = use(owner, counter);
}

__device__ long long with_ptx(long long x) {
  asm("pmevent 0; add.s64 %0, %0, 1;" : "+l"(x));
  return x;
}
__device__ long long without_ptx(long long x) { return x + 2; }
__device__ __noinline__ long long apply(long long (*function)(long long), long long x) {
  return function(x);
}

// launch: 1 1 0
// expect: 1
// left out: gfx cpu sim
__global__ void passes_ptx(int* o) { o[0] = apply(with_ptx, o[1]); }

// launch: 1 1 0
// expect: 2
__global__ void shares_a_caller_with_ptx(int* o) { o[0] = apply(without_ptx, o[1]); }

struct Sum {
  __device__ virtual int over_lanes(int x) const { return x; }
};
struct WarpSum : Sum {
  __device__ int over_lanes(int x) const override {
    for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
    return x;
  }
};
__device__ __noinline__ int sum_with(const Sum* sum, int x) { return sum->over_lanes(x); }

// launch: 1 32 0
// expect: 496*32
__global__ void shuffle_in_a_virtual_call(int* o) {
  const Sum plain;
  const WarpSum wide;
  o[threadIdx.x] = sum_with(zero ? &plain : &wide, threadIdx.x);
}

struct Left {
  int left = 1;
  __device__ virtual int first() const { return left; }
  __device__ int plain() const { return 5; }
};
struct Right {
  int right = 2;
  __device__ virtual int second() const { return right; }
};
struct Both : Left, virtual Right {
  __device__ int first() const override { return 10 * left; }
  __device__ int second() const override { return 10 * right + left; }
};
__device__ __noinline__ int second_of(const Right& right) { return right.second(); }
__device__ __noinline__ int member_of(const Left& left, int (Left::*member)() const) {
  return (left.*member)();
}

// launch: 1 1 0
// expect: 21 2 10 5 1 0
__global__ void bases_and_member_pointers(int* o) {
  const Both both;
  o[0] = second_of(both);
  o[1] = second_of(Right());
  o[2] = member_of(both, &Left::first);
  o[3] = member_of(both, &Left::plain);
  long long (*chosen)(long long) = zero ? nullptr : without_ptx;
  o[4] = chosen == without_ptx;
  o[5] = !chosen;
}

struct Node {
  __device__ virtual int value() const = 0;
};
struct Leaf : Node {
  int number;
  __device__ Leaf(int number) : number(number) {}
  __device__ int value() const override { return number; }
};
template <int Factor>
struct Branch : Node {
  const Node &left, &right;
  __device__ Branch(const Node& left, const Node& right) : left(left), right(right) {}
  __device__ int value() const override { return Factor * left.value() + right.value(); }
};

// Each of these methods can call all the others, which must not make inlining explode.
// launch: 1 2 0
// expect: 54 55
__global__ void virtual_calls_that_recurse(int* o) {
  const Leaf one(1), start(threadIdx.x);
  const Branch<2> a(one, start);
  const Branch<3> b(one, a);
  const Branch<4> c(one, b);
  const Branch<5> d(one, c);
  const Branch<6> e(one, d);
  const Branch<7> f(one, e);
  const Branch<8> g(one, f);
  const Branch<9> h(one, g);
  const Branch<10> i(one, h);
  o[threadIdx.x] = i.value();
}

// launch: 1 64 0
// expect: 0..64
__global__ void lambda_pointer(int* o) {
  int (*f)() = [] { return int(threadIdx.x); };
  int (*g)() = [] { return -1; };
  o[threadIdx.x] = (zero ? g : f)();
}

struct Big {
  int v[20];
};
__device__ Big make1(Big b, int k) {
  b.v[k] += 1;
  return b;
}
__device__ Big make2(Big b, int k) {
  b.v[k] += 2;
  return b;
}

// launch: 1 4 0
// expect: 1 2 1 2
__global__ void struct_by_value(int* o) {
  Big b = {};
  Big c = (threadIdx.x & 1 ? make2 : make1)(b, threadIdx.x);
  o[threadIdx.x] = c.v[threadIdx.x] + b.v[threadIdx.x];
}

struct Out {
  __device__ Out();
  __device__ virtual ~Out();
  __device__ virtual int f();
  int* p;
};
__device__ Out::Out() : p(nullptr) {}
__device__ Out::~Out() {
  if (p) *p += 1;
}
__device__ int Out::f() { return 1; }
struct Der : Out {
  __device__ ~Der() override { *p += 10; }
};
__device__ __noinline__ void destroy(Out* x) { x->~Out(); }

// launch: 1 1 0
// expect: 11
__global__ void explicit_destructor(int* o) {
  alignas(8) char room[sizeof(Der)];
  Out* d = new (room) Der;
  d->p = o;
  destroy(d);
}

// launch: 1 1 0
// expect: 3
__global__ void math_pointer(int* o) {
  float (*f)(float) = zero ? (float (*)(float))sinf : (float (*)(float))sqrtf;
  o[0] = f(9);
}

// In these, the type of a pointer to a member is not that of the virtual method which it names.
struct Tagged {
  int tag = 3;
};
struct Button : Tagged {
  __device__ virtual int press(int force) { return force + tag; }
  __device__ virtual int state() const noexcept { return 8; }
  __device__ virtual Tagged* self() { return nullptr; }
};
struct Toggle : Counter, Button {
  __device__ Toggle* self() override { return this; }
};
template <class Class, class Member, class... Arguments>
__device__ __noinline__ auto call_member(Class& object, Member member, Arguments... arguments) {
  return (object.*member)(arguments...);
}

// launch: 1 1 0
// expect: 7 8 3
__global__ void converted_member_pointers(int* o) {
  Toggle toggle;
  Button& button = toggle;
  o[0] = call_member<Tagged>(button, static_cast<int (Tagged::*)(int)>(&Button::press), 4);
  o[1] = call_member<Button, int (Button::*)() const>(button, &Button::state);
  o[2] = call_member(button, &Button::self)->tag;
}

__device__ __noinline__ void store_as_vector(short* values, int first) {
  *reinterpret_cast<int4*>(values) = make_int4(first, 2, 3, 4);
}

__device__ __noinline__ void increment_byte(char* byte) { ++*byte; }

// A local array can be cast to vectors by a function that is not inlined, whatever lies before it.
// launch: 1 1 0
// expect: 1 4
__global__ void local_array_as_vector(int* o) {
  char before = 0;
  short values[8];
  increment_byte(&before);
  store_as_vector(values, before);
  o[0] = values[0];
  o[1] = values[6];
}
