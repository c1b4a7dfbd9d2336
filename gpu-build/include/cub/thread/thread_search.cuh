// `LowerBound` and `UpperBound`.
#pragma once

#include "../../gpu/detail/cub/as_cub.h"
#include "../../gpu/detail/cub/thread.h"
