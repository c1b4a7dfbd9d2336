// Every header of `hipcub/` starts here. `as_cub.h` says why.
#pragma once

#include <hipcub/config.hpp>
#ifndef __GPU_OWN_HIPCUB
#error \
    "the copy of hipCUB under `include` lacks this header, and gpu-build's cannot be mixed with it"
#endif

#ifndef __GPU_CUB
#define __GPU_CUB hipcub
#define __GPU_CUB_ERROR hipError_t
namespace hipcub {}
#else
namespace hipcub {
using namespace ::__GPU_CUB;
}
#endif
