// `Sum`, `Max`, `ArgMax` and the other operators.
#pragma once

#include "../../gpu/detail/cub/as_cub.h"
#include "../../gpu/detail/cub/types.h"
