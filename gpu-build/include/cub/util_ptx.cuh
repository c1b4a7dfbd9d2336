// Lane numbers, shuffles and bit fields.
#pragma once

#include "../gpu/detail/cub/as_cub.h"
#include "../gpu/detail/cub/intrinsics.h"
