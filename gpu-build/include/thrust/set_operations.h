#pragma once

#include "../gpu/detail/thrust/sorting.h"
