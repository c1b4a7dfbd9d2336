// `BlockRadixRank`.
#pragma once

#include "../../gpu/detail/cub/as_cub.h"
#include "../../gpu/detail/cub/block_radix_rank.h"
