// All of CUB. docs/cub.md says what it has and lacks.
#pragma once

#include "../gpu/detail/cub/as_cub.h"
#include "../gpu/detail/cub/all.h"

// Files count on CUB to bring these.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
