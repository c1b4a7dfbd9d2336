// `WarpMergeSort`.
#pragma once

#include "../../gpu/detail/cub/as_cub.h"
#include "../../gpu/detail/cub/merge_sort.h"
