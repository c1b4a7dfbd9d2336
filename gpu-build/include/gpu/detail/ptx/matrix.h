// Matrices that a warp holds together, in NVIDIA's layouts.
//
// Four neighbouring lanes, a quad, hold a row of 16 bytes: one register each. Register `r` of A is
// for row `quad + 8 * (r % 2)` where there are 16 rows, and later registers go on along the row. A
// quad holds a column of B in the same way. Each lane has two neighbouring columns of C and D.
#pragma once

#include "float8.h"

#ifdef __GPU_TARGET_AMDGCN__
#include "matrix_amdgcn.h"
#endif

namespace __gpu::ptx {

__GPU_INLINE u32 quad() { return warp_lane() / 4; }
__GPU_INLINE u32 place_in_quad() { return warp_lane() % 4; }
__GPU_INLINE void meet() { wave_sync(to_wave_mask(whole_warp)); }

#ifdef __GPU_SIM__
extern "C" __device__ void __gpu_sim_marks_whole_warp();

// Starts a matrix operation. It is a finding if a lane of the warp does not come to this one.
__GPU_INLINE void meet_whole_warp() {
  cpu_await(to_wave_mask(whole_warp));
  __gpu_sim_marks_whole_warp();
  __gpu_cpu_wait(CpuWait::wave_sync);
}
__GPU_INLINE void require_whole_warp() { meet_whole_warp(); }
#else
__GPU_INLINE void meet_whole_warp() { meet(); }
__GPU_INLINE void require_whole_warp() {}
#endif

// A word from each lane of the warp. It must be read before the next exchange.
class Posted {
 public:
#ifdef __GPU_TARGET_CPU__
  // One wait serves any number of reads.
  __GPU_INLINE explicit Posted(u32 own) { read_lane(to_wave_mask(whole_warp), own, lane_id()); }
  __GPU_INLINE u32 of(u32 lane) const { return cpu_inbox(warp_start() + lane); }
#else
  __GPU_INLINE explicit Posted(u32 own) : own(own) {}
  __GPU_INLINE u32 of(u32 lane) const {
    return read_lane(to_wave_mask(whole_warp), own, warp_start() + lane);
  }

 private:
  u32 own;
#endif
};

// Calls `access` with an element of the row at a shared address. The simulator checks alignment by
// what an access claims, so there the first element claims that of its row.
template <class T, class Access>
__GPU_INLINE void with_element(u32 row, u32 index, const Access& access) {
#ifdef __GPU_SIM__
  struct alignas(16) First {
    T value;
  };
  if (index == 0) return access(static_cast<First*>(shared_pointer(row)));
#endif
  struct Later {
    T value;
  };
  access(static_cast<Later*>(shared_pointer(row + sizeof(T) * index)));
}

// Calls `move(element, matrix, shift)` for each part of the lane's registers. Lanes `8 * i` and up
// give the rows of matrix `i`. The hardware moves all at once, so the lanes meet on both sides.
__GPU_PTX(int N, class Move) void move_rows(void* row, const Move& move) {
#if !defined(__GPU_TARGET_CPU__) || defined(__GPU_SIM__)
  meet_whole_warp();
#endif
  const Posted rows(shared_address(row));
  repeat<N>([&](int i) __GPU_LAMBDA {
    if constexpr (F::has("trans"))
      repeat<2>([&](int half) __GPU_LAMBDA {
        with_element<u16>(rows.of(8 * i + 2 * place_in_quad() + half), quad(),
                          [&](auto* element) __GPU_LAMBDA { move(element, i, 16 * half); });
      });
    else
      with_element<u32>(rows.of(8 * i + quad()), place_in_quad(),
                        [&](auto* element) __GPU_LAMBDA { move(element, i, 0); });
  });
  meet();
}

__GPU_PTX(int N) void op_ldmatrix(b32 (&to)[N], void* row) {
  repeat<N>([&](int i) __GPU_LAMBDA { to[i] = 0; });
  move_rows<F, N>(row, [&](auto* element, int i, int shift)
                           __GPU_LAMBDA { to[i] |= u32(element->value) << shift; });
}

__GPU_PTX(int N) void op_stmatrix(void* row, const b32 (&from)[N]) {
  move_rows<F, N>(row, [&](auto* element, int i, int shift)
                           __GPU_LAMBDA { element->value = from[i] >> shift; });
}

__GPU_PTX() b32 op_movmatrix(b32 own) {
  require_whole_warp();
  const Posted words(own);
  const u32 lane = 8 * place_in_quad() + quad() / 2, shift = 16 * (quad() % 2);
  return pack(words.of(lane) >> shift, words.of(lane + 4) >> shift);
}

// How many numbers of this type a register of a matrix holds.
template <class T>
constexpr int per_register = __is_same(T, u4) || __is_same(T, s4) ? 8
                             : sizeof(T) == 8                     ? 1
                                                                  : 4 / sizeof(T);

// What products are added in. No sum of those of integers overflows.
template <class F>
using Sum = __type_pack_element<F::has("s32") + 2 * F::has("f64"), f32, s32, f64>;

template <class T, class Register>
__GPU_INLINE auto unpack(Register word, int index) {
  const Register shifted = word >> index * (width<Register> / per_register<T>);
  if constexpr (__is_same(T, u4))
    return s32(shifted & 15);
  else if constexpr (__is_same(T, s4))
    return s32(shifted << 28) >> 28;
  else if constexpr (is_integer<T>)
    return s32(T(shifted));
  else if constexpr (sizeof(T) == 1)
    return decode8_portably(shifted, format_of<T>);
  else if constexpr (__is_same(T, tf32))
    return from_bits<f32>(shifted >> 13 << 13);
  else
    return real(from_bits<T>(shifted));
}

__GPU_PTX(class Register) Sum<F> add_products(Sum<F> sum, Register a, Register b) {
#pragma unroll
  for (int i = 0; i < per_register<TypeOf<F, 1>>; ++i)
    sum += unpack<TypeOf<F, 1>>(a, i) * unpack<TypeOf<F, 2>>(b, i);
  return sum;
}

// A register of `Count` lanes in a row.
template <int Count, class Register>
__GPU_INLINE void gather(Register (&to)[Count], Register own, u32 first_lane) {
  repeat<sizeof(Register) / 4>([&](int word) __GPU_LAMBDA {
    const Posted words(own >> 32 * word);
    repeat<Count>([&](int i) __GPU_LAMBDA {
      to[i] = Register(words.of(first_lane + i)) << 32 * word | (word ? to[i] : 0);
    });
  });
}

// Each lane fetches its rows of A and its columns of B, and works out its own part of the product.
__GPU_PTX(int N, class Register, int A, int B)
void multiply_by_lane(Sum<F> (&sums)[N], const Register (&a)[A], const Register (&b)[B]) {
  repeat<N>([&](int i) __GPU_LAMBDA { sums[i] = 0; });
  repeat<B>([&](int step) __GPU_LAMBDA {
    Register columns[8], row[4];
    gather(columns, b[step], 8 * place_in_quad());
    repeat<A / B>([&](int half) __GPU_LAMBDA {
      gather(row, a[step * (A / B) + half], 4 * quad());
      repeat<8>([&](int i) __GPU_LAMBDA {
        Sum<F>& sum = sums[2 * half + i / 4];
        sum = add_products<F>(sum, row[i % 4], columns[i]);
      });
    });
  });
}

// Volta's shape. Quads `q` and `q + 4` have a product of their own, and each of their 8 lanes holds
// four numbers of A and of B.
__GPU_PTX() void multiply_by_eights(f32 (&sums)[8], const u32 (&a)[2], const u32 (&b)[2]) {
  constexpr bool has_rows_of_a = F::has("row.row") || F::has("row.col");
  constexpr bool has_columns_of_b = F::has("row.col") || F::has("col.col");
  const u32 first = warp_lane() & 12, own = place_in_quad() + warp_lane() / 16 * 4;
  u32 words[4][8];
  repeat<4>([&](int r) __GPU_LAMBDA {
    const Posted posted(r < 2 ? a[r % 2] : b[r % 2]);
    repeat<8>([&](int i) __GPU_LAMBDA { words[r][i] = posted.of(first + i % 4 + i / 4 * 16); });
  });
  // Number `k` of a row of A or of a column of B.
  const auto number = [&](int r, bool is_in_one_lane, u32 line, u32 k) __GPU_LAMBDA {
    const u32 lane = is_in_one_lane ? line : k + (line & 4), index = is_in_one_lane ? k : line % 4;
    return unpack<f16>(words[r + index / 2][lane], index % 2);
  };
  for (u32 i = 0; i < 8; ++i) {
    const u32 row = __GPU_PTX_HAS("f32") ? (own & 5) + (i & 2) : own;
    const u32 column = __GPU_PTX_HAS("f32") ? (i & 5) + (own & 2) : i;
    sums[i] = 0;
    for (u32 k = 0; k < 4; ++k)
      sums[i] += number(0, has_rows_of_a, row, k) * number(2, has_columns_of_b, column, k);
  }
}

#if defined(__GPU_TARGET_CPU__) && !defined(__GPU_SIM__)
#define __GPU_PTX_WHOLE_PRODUCTS

// A warp's registers: up to four of A, then two of B. The product replaces those of A.
using Tile = u32[6][32];

// WMMA has two products under way.
template <int Which = 0>
__GPU_INLINE Tile& own_tile() {
  __shared__ __align__(32) Tile tiles[32];
  return tiles[linear_thread() / 32];
}

// The whole product, in vectors of a row each.
template <class F, int A, int B>
__device__ __attribute__((noinline, nodebug)) void multiply_tile(Tile& tile) {
  typedef Sum<F> Row __attribute__((ext_vector_type(8)));
  constexpr int count = per_register<TypeOf<F, 1>>;
  Sum<F> a[A][count][32];
  Row b[B][count][4];
#pragma unroll
  for (int i = 0; i < count; ++i) {
    for (int r = 0; r < A; ++r)
      for (int lane = 0; lane < 32; ++lane) a[r][i][lane] = unpack<TypeOf<F, 1>>(tile[r][lane], i);
    for (int r = 0; r < B; ++r) {
      Sum<F> numbers[32];
      for (int lane = 0; lane < 32; ++lane)
        numbers[lane] = unpack<TypeOf<F, 2>>(tile[4 + r][lane], i);
      // The even columns come first, since they share a register of the result.
      for (int k = 0; k < 4; ++k) {
        const Sum<F>* n = numbers + k;
        b[r][i][k] = Row{n[0], n[8], n[16], n[24], n[4], n[12], n[20], n[28]};
      }
    }
  }
  for (int half = 0; half < A / B; ++half) {
    Row sums[8] = {};
    for (int r = 0; r < B; ++r)
#pragma nounroll
      for (int k = 0; k < 4 * count; ++k)
#pragma unroll
        for (int row = 0; row < 8; ++row)
          sums[row] += a[r * (A / B) + half][k / 4][4 * row + k % 4] * b[r][k / 4][k % 4];
#pragma unroll
    for (int row = 0; row < 8; ++row) {
      const auto even = sums[row].lo, odd = sums[row].hi;
      __builtin_memcpy(&tile[2 * half][4 * row], &even, 16);
      __builtin_memcpy(&tile[2 * half + 1][4 * row], &odd, 16);
    }
  }
}

template <int A, int B>
__GPU_INLINE void put_operands(Tile& tile, const u32 (&a)[A], const u32 (&b)[B]) {
  repeat<A>([&](int r) __GPU_LAMBDA { tile[r][warp_lane()] = a[r]; });
  repeat<B>([&](int r) __GPU_LAMBDA { tile[4 + r][warp_lane()] = b[r]; });
}

template <class T, int N>
__GPU_INLINE void take_sums(T (&sums)[N], const Tile& tile) {
  repeat<N>([&](int i) __GPU_LAMBDA { sums[i] = from_bits<T>(tile[i][warp_lane()]); });
}

// One host thread runs all the lanes, so the first does the work of all.
__GPU_PTX(int N, int A, int B)
void multiply(Sum<F> (&sums)[N], const u32 (&a)[A], const u32 (&b)[B]) {
  put_operands(own_tile(), a, b);
  meet();
  if (warp_lane() == 0) multiply_tile<F, A, B>(own_tile());
  meet();
  take_sums(sums, own_tile());
}
#endif

__GPU_PTX(class T) T accumulate(T c, Sum<F> sum) {
  if constexpr (F::has("satfinite"))
    return __builtin_elementwise_add_sat(c, sum);
  else if constexpr (is_integer<T>)
    return bits(c) + bits(sum);
  else
    return finish<F>(round_to<T>(real(c) + sum));
}

__GPU_PTX(class Register, int C)
void add_sums(Register (&d)[C], const Register (&c)[C], const Sum<F>* sums) {
  using T = TypeOf<F>;
  repeat<C>([&](int r) __GPU_LAMBDA {
    if constexpr (__is_same(T, f16))
      d[r] = bits(pair_of<f16x2>(accumulate<F>(low(f16x2(c[r])), sums[2 * r]),
                                 accumulate<F>(high(f16x2(c[r])), sums[2 * r + 1])));
    else
      d[r] = bits(accumulate<F>(from_bits<T>(c[r]), sums[r]));
  });
}

__GPU_PTX(class Register, int C, int A, int B)
void op_mma(Register (&d)[C], const Register (&a)[A], const Register (&b)[B],
            const Register (&c)[C]) {
  using T = TypeOf<F>;
  require_whole_warp();
  Sum<F> sums[C * per_register<T>];
  if constexpr (F::has("m8n8k4") && !F::has("f64")) multiply_by_eights<F>(sums, a, b);
#ifdef __GPU_PTX_WHOLE_PRODUCTS
  else if constexpr (sizeof(Register) == 4)
    multiply<F>(sums, a, b);
#elif defined(__GPU_TARGET_AMDGCN__)
  else if constexpr (__is_same(T, Sum<F>) && !F::has("satfinite"))
    return multiply_add<F>(d, a, b, c);
  else if constexpr (sizeof(Register) == 4)
    multiply<F>(sums, a, b);
#endif
  else
    multiply_by_lane<F>(sums, a, b);
  add_sums<F>(d, c, sums);
}

}  // namespace __gpu::ptx
