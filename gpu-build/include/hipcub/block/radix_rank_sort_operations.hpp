// The digit extractors of `BlockRadixRank`.
#pragma once

#include "../../gpu/detail/cub/as_hipcub.h"
#include "../../gpu/detail/cub/radix_keys.h"
