// What the meanings of PTX's instructions are written with. docs/inline-ptx.md says how to add one.
//
// No kernel includes this folder. For a module with inline PTX, the build compiles the forms that
// it uses, as CUDA, and links them in. An instruction is a function `op_OPCODE<F>`, where `F` tells
// the modifiers. It returns its first destination, unless that is in braces.
#pragma once

// Defines `Form##number`, and starts the function that the translated statement calls.
#define __GPU_PTX_FORM(number, text, ...)                   \
  struct Form##number : Form<Form##number, ##__VA_ARGS__> { \
    static constexpr char mnemonic[] = text;                \
  };                                                        \
  extern "C" __device__ __attribute__((always_inline, nodebug)) void __gpu_ptx_form_##number

#define __GPU_PTX(...)              \
  template <class F, ##__VA_ARGS__> \
  __GPU_INLINE

// The address of the running thread's `T` of this name, whose first 8 bytes start as zeros.
#define __GPU_PTX_VARIABLE(T, name)                             \
  extern "C" __device__ T* __gpu_ptx_variable_##name(u32 size); \
  __GPU_INLINE T& name() { return *__gpu_ptx_variable_##name(sizeof(T)); }

namespace __gpu::ptx {

using pred = bool;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using b128 = unsigned __int128;
using s8 = signed char;
using s16 = short;
using s32 = i32;
using s64 = i64;
using f32 = float;
using f64 = double;

// These are scalars too, which the simulator follows more exactly than structs.
enum class u2 : u8 {};
enum class s2 : u8 {};
enum class u4 : u8 {};
enum class s4 : u8 {};
enum class e4m3 : u8 {};
enum class e5m2 : u8 {};
enum class f16 : u16 {};
enum class bf16 : u16 {};
enum class tf32 : u32 {};

// The type of a pair's numbers. Any other type is its own.
template <class T>
struct NumberOf {
  using type = T;
};
#define __GPU_PTX_PAIR(T, Bits) \
  enum class T##x2 : Bits{};    \
  template <>                   \
  struct NumberOf<T##x2> {      \
    using type = T;             \
  }
__GPU_PTX_PAIR(u16, u32);
__GPU_PTX_PAIR(s16, u32);
__GPU_PTX_PAIR(f16, u32);
__GPU_PTX_PAIR(bf16, u32);
__GPU_PTX_PAIR(e4m3, u16);
__GPU_PTX_PAIR(e5m2, u16);
#undef __GPU_PTX_PAIR

template <class T>
using Number = typename NumberOf<T>::type;
template <class T>
constexpr bool is_pair = !__is_same(T, Number<T>);
template <class T>
constexpr u32 width = 8 * sizeof(T);

template <class Self, class... Types>
struct Form {
  template <int Index>
  using type = __type_pack_element<Index, Types...>;

  // Whether this is the opcode or a modifier. `shared::cta` counts as `shared`.
  static constexpr bool has(const char* word) {
    for (const char* start = Self::mnemonic; *start; ++start) {
      if (start != Self::mnemonic && start[-1] != '.') continue;
      int length = 0;
      while (word[length] && start[length] == word[length]) ++length;
      if (!word[length] && (!start[length] || start[length] == '.' || start[length] == ':'))
        return true;
    }
    return false;
  }
};

// The same as a constant, which leaves no call and no branch in unoptimised code.
#define __GPU_PTX_HAS(word) (Constant<F::has(word)>::value)

template <auto Value>
struct Constant {
  static constexpr auto value = Value;
};

// The types among a form's modifiers, in order.
template <class F, int Index = 0>
using TypeOf = typename F::template type<Index>;

template <class T>
constexpr bool is_integer = __is_integral(Number<T>);
// For a template parameter list: keeps a function to integers, or to floating-point numbers.
#define __GPU_PTX_INTEGERS class T, enable_if<is_integer<T>> = 0
#define __GPU_PTX_REALS class T, enable_if<!is_integer<T>, long> = 0

template <class F>
constexpr Scope scope_of = F::has("cta")   ? Scope::block
                           : F::has("sys") ? Scope::system
                                           : Scope::device;

template <class T>
__GPU_INLINE bits_of<T> bits(T x) {
  return __builtin_bit_cast(bits_of<T>, x);
}
template <class T>
__GPU_INLINE T from_bits(same_as<bits_of<T>> x) {
  return __builtin_bit_cast(T, x);
}

template <class Pair>
__GPU_INLINE Number<Pair> low(Pair x) {
  return from_bits<Number<Pair>>(bits(x));
}
template <class Pair>
__GPU_INLINE Number<Pair> high(Pair x) {
  return from_bits<Number<Pair>>(bits(x) >> width<Number<Pair>>);
}
template <class Pair>
__GPU_INLINE Pair pair_of(Number<Pair> low, Number<Pair> high) {
  return from_bits<Pair>(u32(bits(high)) << width<Number<Pair>> | bits(low));
}

// Applies an operation on single numbers to each number of its operands.
template <auto Operation, class T, class... More>
__GPU_INLINE T each(T first, More... more) {
  if constexpr (is_pair<T>)
    return pair_of<T>(Operation(low(first), low(more)...), Operation(high(first), high(more)...));
  else
    return Operation(first, more...);
}

// Calls `body` with each index below `Count`. The simulator unrolls no loop, and an array that is
// indexed by a variable would stay in memory there.
template <int Count, class Body>
__GPU_INLINE void repeat(const Body& body) {
  if constexpr (Count > 0) {
    repeat<Count - 1>(body);
    body(Count - 1);
  }
}

// An address that counts within one space. One of more than 32 bits is a generic address, which
// NVIDIA's GPUs cut down to the same.
template <void* (*Pointer)(u32)>
struct AddressIn {
  u64 offset;
  __GPU_INLINE operator void*() const {
    return offset >> 32 ? reinterpret_cast<void*>(offset) : Pointer(offset);
  }
};
using SharedAddress = AddressIn<shared_pointer>;
using LocalAddress = AddressIn<local_pointer>;
using ConstantAddress = AddressIn<constant_pointer>;

constexpr u32 whole_warp = ~0u;
__GPU_INLINE u32 warp_lane() { return lane_id() & 31; }

}  // namespace __gpu::ptx
