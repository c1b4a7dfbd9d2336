// `BlockHistogram`.
#pragma once

#include "../../gpu/detail/cub/as_hipcub.h"
#include "../../gpu/detail/cub/block_histogram.h"
