#pragma once

#include "../gpu/detail/thrust/folding.h"
