// All of hipCUB. docs/cub.md says what it has and lacks.
#pragma once

#include "../gpu/detail/cub/as_hipcub.h"
#include "../gpu/detail/cub/all.h"

// Files count on hipCUB to bring these.
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
