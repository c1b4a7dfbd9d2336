// hipRAND's device API. Its generators are cuRAND's on every device, as hipRAND's own are on
// NVIDIA.
#pragma once

#include "../gpu/detail/hide_macros.inc"

#include "../gpu/detail/random/api.h"

#define HIPRAND_KERNEL_H_

__GPU_RANDOM_API(hiprand)

#include "../gpu/detail/restore_macros.inc"
