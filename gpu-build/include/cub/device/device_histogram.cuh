// `DeviceHistogram`, for host code.
#pragma once

#include "../../gpu/detail/cub/as_cub.h"
#include "../../gpu/detail/cub/device.h"
