// The `wmma` instructions, with the layouts that NVIDIA's GPUs have had since Turing.
//
// A product is one or two of `mma`'s, and the registers are those that these need, one after the
// other. The shape m8n32k16 is m32n8k16 transposed, with A and B exchanged.
#pragma once

#include "matrix.h"

namespace __gpu::ptx {

template <class F>
struct Shape {
  static constexpr bool is_transposed = F::has("m8n32k16");
  static constexpr bool is_square = F::has("m16n16k16") || F::has("m16n16k8");
  static constexpr bool is_small = !is_square && !is_transposed && !F::has("m32n8k16");
  // The rows and columns of the product as it is computed.
  static constexpr int height = is_small ? 8 : is_square ? 16 : 32;
  static constexpr int breadth = is_square ? 16 : 8;
};

// Where the elements of a fragment are. A *line* is a row of the product's left operand or of its
// result, or a column of its right operand.
template <class F>
struct Fragment : Shape<F> {
  using Shape<F>::is_transposed, Shape<F>::is_small, Shape<F>::height, Shape<F>::breadth;

  static constexpr bool is_result = F::has("c") || F::has("d");
  static constexpr bool is_right = !is_result && F::has("a") == is_transposed;
  static constexpr bool lines_are_rows = is_result ? !is_transposed : F::has("a");
  static constexpr bool lines_are_contiguous = lines_are_rows == F::has("row");

  static constexpr int element_bits = F::has("b1")                      ? 1
                                      : F::has("s4") || F::has("u4")    ? 4
                                      : F::has("s8") || F::has("u8")    ? 8
                                      : F::has("f16") || F::has("bf16") ? 16
                                      : F::has("f64")                   ? 64
                                                                        : 32;
  static constexpr int per_register = element_bits < 32 ? 32 / element_bits : 1;
  static constexpr int lines = is_right ? breadth : height;
  static constexpr int line_length = is_result           ? breadth
                                     : element_bits < 16 ? 128 / element_bits
                                                         : 256 / element_bits;
  // A fragment of halves has more, which repeat these.
  static constexpr int registers = lines * line_length / 32 / per_register;

  // The length of a row or column in memory. It is the stride unless the instruction gives one.
  static constexpr int packed_stride = lines_are_contiguous ? line_length : lines;
  // What the hardware needs of the address of each. CUDA's manual asks for more, which NVIDIA's own
  // samples do not keep to.
  static constexpr int alignment = packed_stride * element_bits < 128 ? 8 : 16;

  struct Place {
    u32 line, offset;
  };

  // Of the first element in one of this lane's registers. The others follow it along the line.
  static __GPU_INLINE Place place(int r) {
    const u32 row = quad(), own = place_in_quad();
    if constexpr (is_result) {
      const u32 i = r * per_register, second = i / 4;
      return {row + 8 * (i / 2 % 2) + (height - 16) * second,
              2 * own + i % 2 + (breadth - 8) * second};
    } else if constexpr (line_length == 4 * per_register) {
      return {row + 8 * r, own * per_register};
    } else if constexpr (is_right) {
      return {row + 8 * (r / 2), (own + 4 * (r % 2)) * per_register};
    } else {
      return {row + 8 * (r % 2) + 16 * (r / 4), (own + 4 * (r / 2 % 2)) * per_register};
    }
  }
};

// Calls `access` with a part of a row or column in memory. The simulator checks alignment by what
// an access claims, so there the first part claims that of the whole.
template <class Part, int Alignment, bool MayBeFirst, class Access>
__GPU_INLINE void with_part(u8* start, u32 offset, const Access& access) {
#ifdef __GPU_SIM__
  struct alignas(Alignment) First {
    Part value;
  };
  if (MayBeFirst && offset == 0) return access(reinterpret_cast<First*>(start));
#endif
  struct Later {
    Part value;
  };
  access(reinterpret_cast<Later*>(start + offset));
}

// Calls `move(part, register, shift)` for each part of the lane's registers that is in one piece in
// memory. The hardware moves all at once, so the lanes meet on both sides.
__GPU_PTX(class Register, class Move)
void move_fragment(void* matrix, u32 stride, const Move& move) {
  using Own = Fragment<F>;
  constexpr int parts = Own::lines_are_contiguous ? 1 : Own::per_register;
  using Part = __type_pack_element<parts / 2, Register, u16, u8>;
  const auto move_part = [&](int index, auto may_be_first) __GPU_LAMBDA {
    const auto [line, offset] = Own::place(index / parts);
    const u32 outer = Own::lines_are_contiguous ? line : offset + index % parts;
    const u32 inner = Own::lines_are_contiguous ? offset : line;
    with_part<Part, Own::alignment, may_be_first.value>(
        static_cast<u8*>(matrix) + i64(outer) * s32(stride) * Own::element_bits / 8,
        inner * Own::element_bits / 8,
        [&](auto* part) __GPU_LAMBDA { move(part, index / parts, index % parts * width<Part>); });
  };
  meet_whole_warp();
  // The first two parts of all lanes reach the start of two neighbouring rows or columns.
  constexpr int count = Own::registers * parts, leading = count < 2 ? count : 2;
  repeat<leading>([&](int i) __GPU_LAMBDA { move_part(i, Constant<true>()); });
  repeat<count - leading>([&](int i) __GPU_LAMBDA { move_part(leading + i, Constant<false>()); });
  meet();
}

__GPU_PTX(class Register, int N, enable_if<F::has("load")> = 0)
void op_wmma(Register (&to)[N], void* matrix, u32 stride = Fragment<F>::packed_stride) {
  constexpr int count = Fragment<F>::registers;
  repeat<count>([&](int r) __GPU_LAMBDA { to[r] = 0; });
  move_fragment<F, Register>(matrix, stride, [&](auto* part, int r, int shift) __GPU_LAMBDA {
    to[r] |= Register(part->value) << shift;
  });
  repeat<N - count>([&](int r) __GPU_LAMBDA { to[count + r] = to[r]; });
}

__GPU_PTX(class Register, int N, enable_if<F::has("store")> = 0)
void op_wmma(void* matrix, const Register (&from)[N], u32 stride = Fragment<F>::packed_stride) {
  move_fragment<F, Register>(matrix, stride, [&](auto* part, int r, int shift) __GPU_LAMBDA {
    part->value = from[r] >> shift;
  });
}

// The form of `mma` that multiplies these elements, and gives that result.
template <class Result, class Element, bool Saturates>
struct Step;
#define __GPU_PTX_STEP(shape, Result, Element, saturates, saturation)                            \
  template <>                                                                                    \
  struct Step<Result, Element, saturates>                                                        \
      : Form<Step<Result, Element, saturates>, Result, Element, Element, Result> {               \
    static constexpr char mnemonic[] = "mma.sync.aligned." #shape ".row.col." saturation #Result \
                                       "." #Element "." #Element "." #Result;                    \
  };
#define __GPU_PTX_INTEGER_STEPS(shape, Element)  \
  __GPU_PTX_STEP(shape, s32, Element, false, "") \
  __GPU_PTX_STEP(shape, s32, Element, true, "satfinite.")
__GPU_PTX_STEP(m16n8k16, f16, f16, false, "")
__GPU_PTX_STEP(m16n8k16, f32, f16, false, "")
__GPU_PTX_STEP(m16n8k16, f32, bf16, false, "")
__GPU_PTX_STEP(m16n8k8, f32, tf32, false, "")
__GPU_PTX_STEP(m8n8k4, f64, f64, false, "")
__GPU_PTX_INTEGER_STEPS(m16n8k16, s8)
__GPU_PTX_INTEGER_STEPS(m16n8k16, u8)
__GPU_PTX_INTEGER_STEPS(m8n8k32, s4)
__GPU_PTX_INTEGER_STEPS(m8n8k32, u4)
#undef __GPU_PTX_INTEGER_STEPS
#undef __GPU_PTX_STEP

// `Count` registers, from the `index`th such group on.
template <int Count, class Register>
__GPU_INLINE auto& group(Register* registers, int index) {
  return *reinterpret_cast<Register(*)[Count]>(registers + Count * index);
}

// A product of 256 elements, as two of 16 by 8.
__GPU_PTX(class Result, class Element, int C)
void multiply_halves(u32 (&d)[C], const u32* a, const u32* b, const u32 (&c)[C]) {
  using Half = Step<Result, Element, F::has("satfinite")>;
  constexpr int right_count = sizeof(Element) == 1 ? 1 : 2;
  constexpr bool is_square = Shape<F>::is_square;
  const u32 *left = Shape<F>::is_transposed ? b : a, *right = Shape<F>::is_transposed ? a : b;
  const auto left_of = [&](int half) __GPU_LAMBDA -> auto& {
    return group<2 * right_count>(left, is_square ? 0 : half);
  };
  const auto right_of = [&](int half) __GPU_LAMBDA -> auto& {
    return group<right_count>(right, is_square ? half : 0);
  };
#ifdef __GPU_PTX_WHOLE_PRODUCTS
  // Waiting is much of the time here, so both take one step.
  const auto tile = [](int half)
                        __GPU_LAMBDA -> Tile& { return half ? own_tile<1>() : own_tile(); };
  repeat<2>([&](int half)
                __GPU_LAMBDA { put_operands(tile(half), left_of(half), right_of(half)); });
  meet();
  if (warp_lane() == 0)
    repeat<2>([&](int half)
                  __GPU_LAMBDA { multiply_tile<Half, 2 * right_count, right_count>(tile(half)); });
  meet();
  repeat<2>([&](int half) __GPU_LAMBDA {
    Sum<Half> sums[4];
    take_sums(sums, tile(half));
    add_sums<Half>(group<C / 2>(d, half), group<C / 2>(c, half), sums);
  });
#else
  repeat<2>([&](int half) __GPU_LAMBDA {
    op_mma<Half>(group<C / 2>(d, half), left_of(half), right_of(half), group<C / 2>(c, half));
  });
#endif
}

__GPU_PTX() void count_bits(u32 (&d)[2], u32 a, u32 b, const u32 (&c)[2]) {
  u32 row[4], columns[8];
  require_whole_warp();
  gather(row, a, 4 * quad());
  gather(columns, b, 8 * place_in_quad());
  repeat<2>([&](int r) __GPU_LAMBDA { d[r] = c[r]; });
  repeat<8>([&](int i) __GPU_LAMBDA {
    const u32 left = row[i % 4], right = columns[i];
    d[i / 4] += __builtin_popcount(__GPU_PTX_HAS("and") ? left & right : left ^ right);
  });
}

__GPU_PTX(class Register, int D, int A, int B, int C)
void op_wmma(Register (&d)[D], const Register (&a)[A], const Register (&b)[B],
             const Register (&c)[C]) {
  if constexpr (F::has("b1")) {
    count_bits<F>(d, a[0], b[0], c);
  } else if constexpr (Shape<F>::is_small) {
    op_mma<Step<TypeOf<F>, TypeOf<F, 1>, F::has("satfinite")>>(d, a, b, c);
  } else if constexpr (D == C) {
    // The forms for halves name only the types of D and C.
    using Element = __type_pack_element<A == 8 && B == 8, TypeOf<F, 1>, f16>;
    multiply_halves<F, TypeOf<F>, Element>(d, a, b, c);
  } else if constexpr (D == 8) {
    u32 wide[8];
    repeat<8>([&](int i) __GPU_LAMBDA { wide[i] = bits(unpack<f16>(c[i / 2], i % 2)); });
    multiply_halves<F, f32, f16>(d, a, b, wide);
  } else {
    u32 wide[8];
    multiply_halves<F, f32, f16>(wide, a, b, c);
    const auto narrow = [&](int i) __GPU_LAMBDA {
      return finish<F>(round_to<f16>(from_bits<f32>(wide[i])));
    };
    repeat<4>([&](int r)
                  __GPU_LAMBDA { d[r] = bits(pair_of<f16x2>(narrow(2 * r), narrow(2 * r + 1))); });
  }
}

}  // namespace __gpu::ptx
