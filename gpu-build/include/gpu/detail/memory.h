// Loads and stores with cache hints, for any trivially copyable type, and address space queries.
#pragma once

namespace __gpu {

using u32x4 = u32 __attribute__((ext_vector_type(4)));

// The widest unit in which the hardware can move a `T`.
template <class T, bool IsWide = alignof(T) >= 16>
struct Unit {
  typedef typename UnsignedOfSize<alignof(T)>::type __attribute__((may_alias)) type;
};
template <class T>
struct Unit<T, true> {
  typedef u32x4 __attribute__((may_alias)) type;
};

template <class T>
struct Units {
  using Word = typename Unit<T>::type;
  static constexpr usize count = sizeof(T) / sizeof(Word);
  Word words[count];
};

template <class T, class Load>
__GPU_INLINE T load_units(const T* address, Load load) {
  Units<T> units;
  const auto* from = reinterpret_cast<const typename Units<T>::Word*>(address);
#pragma unroll
  for (usize i = 0; i < Units<T>::count; ++i) units.words[i] = load(from + i);
  return bit_cast<T>(units);
}

template <class T, class Store>
__GPU_INLINE void store_units(T* address, const T& value, Store store) {
  const auto units = bit_cast<Units<T>>(value);
  auto* to = reinterpret_cast<typename Units<T>::Word*>(address);
#pragma unroll
  for (usize i = 0; i < Units<T>::count; ++i) store(to + i, units.words[i]);
}

}  // namespace __gpu

#define __GPU_LOAD(name, ...)                                                                      \
  template <class T>                                                                               \
  __GPU_INLINE T name(const T* address) {                                                          \
    using Word = typename __gpu::Units<T>::Word;                                                   \
    return __gpu::load_units(address, [](const Word* from) __GPU_LAMBDA -> Word { __VA_ARGS__; }); \
  }
#define __GPU_STORE(name, ...)                                                                 \
  template <class T>                                                                           \
  __GPU_INLINE void name(T* address, __gpu::same_as<T> value) {                                \
    using Word = typename __gpu::Units<T>::Word;                                               \
    __gpu::store_units(address, value, [](Word* to, Word word) __GPU_LAMBDA { __VA_ARGS__; }); \
  }

#if defined(__GPU_TARGET_NVPTX__)

__GPU_LOAD(__ldg, {
  if constexpr (sizeof(*from) == 1) return __nvvm_ldg_uc(from);
  if constexpr (sizeof(*from) == 2) return __nvvm_ldg_us(from);
  if constexpr (sizeof(*from) == 4) return __nvvm_ldg_ui(from);
  if constexpr (sizeof(*from) == 8) return __nvvm_ldg_ull(from);
  if constexpr (sizeof(*from) == 16) return __nvvm_ldg_ui4(from);
})

#define __GPU_PTX_LOAD(hint)                                                                 \
  __GPU_LOAD(__ld##hint, {                                                                   \
    if constexpr (sizeof(*from) == 16) {                                                     \
      __gpu::u32 x, y, z, w;                                                                 \
      asm volatile("ld.global." #hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                      \
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                      \
                   : "l"(from)                                                               \
                   : "memory");                                                              \
      return __gpu::u32x4{x, y, z, w};                                                       \
    } else if constexpr (sizeof(*from) == 8) {                                               \
      __gpu::u64 word;                                                                       \
      asm volatile("ld.global." #hint ".b64 %0, [%1];" : "=l"(word) : "l"(from) : "memory"); \
      return word;                                                                           \
    } else {                                                                                 \
      __gpu::u32 word;                                                                       \
      asm volatile("ld.global." #hint ".u%2 %0, [%1];"                                       \
                   : "=r"(word)                                                              \
                   : "l"(from), "n"(8 * sizeof(*from))                                       \
                   : "memory");                                                              \
      return word;                                                                           \
    }                                                                                        \
  })
#define __GPU_PTX_STORE(hint)                                                              \
  __GPU_STORE(__st##hint, {                                                                \
    if constexpr (sizeof(word) == 16)                                                      \
      asm volatile("st.global." #hint ".v4.b32 [%0], {%1, %2, %3, %4};"                    \
                   :                                                                       \
                   : "l"(to), "r"(word[0]), "r"(word[1]), "r"(word[2]), "r"(word[3])       \
                   : "memory");                                                            \
    else if constexpr (sizeof(word) == 8)                                                  \
      asm volatile("st.global." #hint ".b64 [%0], %1;" : : "l"(to), "l"(word) : "memory"); \
    else                                                                                   \
      asm volatile("st.global." #hint ".u%2 [%0], %1;"                                     \
                   :                                                                       \
                   : "l"(to), "r"(__gpu::u32(word)), "n"(8 * sizeof(word))                 \
                   : "memory");                                                            \
  })
__GPU_PTX_LOAD(ca)
__GPU_PTX_LOAD(cg)
__GPU_PTX_LOAD(cs)
__GPU_PTX_LOAD(lu)
__GPU_PTX_LOAD(cv)
__GPU_PTX_STORE(wb)
__GPU_PTX_STORE(cg)
__GPU_PTX_STORE(cs)
__GPU_PTX_STORE(wt)
#undef __GPU_PTX_STORE
#undef __GPU_PTX_LOAD

#else

#define __GPU_PLAIN_LOAD(name)            \
  template <class T>                      \
  __GPU_INLINE T name(const T* address) { \
    return *address;                      \
  }
#define __GPU_PLAIN_STORE(name)                                 \
  template <class T>                                            \
  __GPU_INLINE void name(T* address, __gpu::same_as<T> value) { \
    *address = value;                                           \
  }
__GPU_PLAIN_LOAD(__ldg)
__GPU_PLAIN_LOAD(__ldca)
__GPU_PLAIN_STORE(__stwb)
// Kernels use the hints that bypass the first cache to see other blocks' writes.
__GPU_LOAD(__ldcv, return *static_cast<const volatile Word*>(from))
__GPU_LOAD(__ldcg, return *static_cast<const volatile Word*>(from))
__GPU_STORE(__stcg, *static_cast<volatile Word*>(to) = word)
__GPU_STORE(__stwt, *static_cast<volatile Word*>(to) = word)
#ifdef __GPU_TARGET_AMDGCN__
__GPU_LOAD(__ldcs, return __builtin_nontemporal_load(from))
__GPU_LOAD(__ldlu, return __builtin_nontemporal_load(from))
__GPU_STORE(__stcs, __builtin_nontemporal_store(word, to))
#else
__GPU_PLAIN_LOAD(__ldcs)
__GPU_PLAIN_LOAD(__ldlu)
__GPU_PLAIN_STORE(__stcs)
#endif
#undef __GPU_PLAIN_STORE
#undef __GPU_PLAIN_LOAD

#endif
#undef __GPU_STORE
#undef __GPU_LOAD
