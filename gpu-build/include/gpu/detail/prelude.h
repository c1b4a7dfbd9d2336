// What every kernel file gets without an include. The build precompiles it once per target.
#pragma once

// The two layers: a target's primitives, then all that is written once on top of them.
#include "base.h"
#include "dialect.h"
#include "attributes.h"

#if defined(__GPU_TARGET_NVPTX__)
#include "target/nvptx.h"
#elif defined(__GPU_TARGET_AMDGCN__)
#include "target/amdgcn.h"
#elif defined(__GPU_TARGET_CPU__)
#include "target/cpu.h"
#else
#error "these headers need the macros that gpu-build defines"
#endif
#include "target/portable.h"

#include "vector_types.h"
#ifdef __GPU_SOURCE_HIP__
#include "vector_operators.h"
#endif
#include "thread.h"
#include "warp.h"
#include "atomic.h"
#include "memory.h"
#include "address_spaces.h"
#ifdef __GPU_SOURCE_CUDA__
#include "hopper.h"
#endif
#include "minmax.h"
#include "integer.h"
#include "simd.h"
#include "convert.h"
#include "channel.h"

#include "host/declare.h"
#include "host/special_math.h"

// Device overloads have to be declared before the standard headers are read.
#include "math.h"
#include "libc.h"

#include "rounding.h"
#include "float16.h"
#ifdef __GPU_SOURCE_HIP__
#include "half.h"  // as with hipRTC
#endif
#include "texture.h"
#include "lenient.h"
#include "refused.h"

#ifdef __GPU_SOURCE_CUDA__
#include "host/cuda.h"
#endif
