// CUB's macros.
#pragma once

#include "../gpu/detail/cub/as_cub.h"
