// hipCUB's macros.
#pragma once

#include "../gpu/detail/cub/as_hipcub.h"
