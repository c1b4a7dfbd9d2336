// `DeviceTransform`, for host code.
#pragma once

#include "../../gpu/detail/cub/as_hipcub.h"
#include "../../gpu/detail/cub/device.h"
