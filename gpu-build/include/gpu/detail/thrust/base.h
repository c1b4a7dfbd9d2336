// Every header of `thrust/` starts here.
#pragma once

#include "../hide_macros.inc"

#include <thrust/version.h>
#ifndef __GPU_OWN_THRUST
#error \
    "the copy of Thrust under `include` lacks this header, and gpu-build's cannot be mixed with it"
#endif

#include "../std_basics.h"

// Files count on rocThrust to bring this.
#ifdef __GPU_SOURCE_HIP__
#include <hip/hip_runtime.h>
#endif

#define __GPU_FORWARD(value) static_cast<decltype(value)&&>(value)

namespace thrust {

// Two types make it less specialised than `std::swap`, so that a call which finds both takes that.
template <class First, class Second>
__GPU_HOST_INLINE constexpr void swap(First& a, Second& b) {
  First kept = static_cast<First&&>(a);
  a = static_cast<Second&&>(b);
  b = static_cast<First&&>(kept);
}

}  // namespace thrust

#include "../restore_macros.inc"
