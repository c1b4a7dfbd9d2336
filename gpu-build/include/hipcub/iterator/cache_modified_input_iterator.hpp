// `CacheModifiedInputIterator`.
#pragma once

#include "../../gpu/detail/cub/as_hipcub.h"
#include "../../gpu/detail/cub/iterators.h"
