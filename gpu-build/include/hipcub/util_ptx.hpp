// Lane numbers, shuffles and bit fields.
#pragma once

#include "../gpu/detail/cub/as_hipcub.h"
#include "../gpu/detail/cub/intrinsics.h"
