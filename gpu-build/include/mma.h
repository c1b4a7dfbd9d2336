// `nvcuda::wmma`: products of small matrices that a warp holds together. docs/wmma.md describes it.
//
// Each operation is one `wmma` instruction of PTX. NVIDIA's tensor cores run it, and for the other
// targets the build translates it like any inline PTX, by gpu/detail/ptx/wmma.h.
#pragma once

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#include "gpu/detail/wmma/fragment.h"
#include "gpu/detail/wmma/operations.h"

#define __CUDA_MMA_H__
