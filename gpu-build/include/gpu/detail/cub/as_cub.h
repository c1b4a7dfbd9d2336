// Every header of `cub/` starts here, and every one of `hipcub/` in `as_hipcub.h`.
//
// The files of this folder declare their names in `__GPU_CUB`, the namespace of the library that a
// file includes first. So a file may reopen that namespace, and make the other name an alias of it.
#pragma once

#include <cub/util_macro.cuh>
#ifndef __GPU_OWN_CUB
#error "the copy of CUB under `include` lacks this header, and gpu-build's cannot be mixed with it"
#endif

#ifndef __GPU_CUB
#define __GPU_CUB __GPU_CUB_NAMESPACE
#define __GPU_CUB_ERROR cudaError_t
namespace __GPU_CUB {}
#else
namespace __GPU_CUB_NAMESPACE {
using namespace ::__GPU_CUB;
}
#endif
