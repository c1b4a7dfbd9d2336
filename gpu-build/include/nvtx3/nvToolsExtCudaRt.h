// Part of <nvtx3/nvToolsExt.h>.
#pragma once

#include "nvToolsExt.h"
