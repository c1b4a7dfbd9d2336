// Address spaces. Their loads and stores are those of `memory.h`.
#pragma once

#include "memory.h"

namespace __gpu::ptx {

// A global address is the same as its generic one. A parameter is a copy in local memory.
__GPU_PTX() u64 op_cvta(u64 address) {
  void* const pointer = reinterpret_cast<void*>(address);
  if constexpr (F::has("global"))
    return address;
  else if constexpr (F::has("shared"))
    return __GPU_PTX_HAS("to") ? shared_address(pointer) : u64(shared_pointer(address));
  else if constexpr (F::has("const"))
    return __GPU_PTX_HAS("to") ? constant_address(pointer) : u64(constant_pointer(address));
  else
    return __GPU_PTX_HAS("to") ? local_address(pointer) : u64(local_pointer(address));
}

__GPU_PTX() pred op_isspacep(u64 address) {
  void* const pointer = reinterpret_cast<void*>(address);
  if constexpr (F::has("global")) return is_global(pointer);
  if constexpr (F::has("shared")) return is_shared(pointer);
  if constexpr (F::has("const")) return is_constant(pointer);
  if constexpr (F::has("local")) return is_local(pointer);
}

}  // namespace __gpu::ptx
