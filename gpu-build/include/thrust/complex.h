#pragma once

#include "../gpu/detail/thrust/complex_math.h"
