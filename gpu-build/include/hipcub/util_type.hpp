// `KeyValuePair`, `Traits` and the other small templates.
#pragma once

#include "../gpu/detail/cub/as_hipcub.h"
#include "../gpu/detail/cub/types.h"
