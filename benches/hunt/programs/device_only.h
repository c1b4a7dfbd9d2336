// Goes before a file that its crate never compiles for the host. nvcc's pass for the host then sees
// the declarations that the device does.
#pragma once

#include <cuda_fp8.h>

#include <cassert>
#include <cmath>

#include "inputs.h"

#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 900
#define HOST_PASS
#endif
