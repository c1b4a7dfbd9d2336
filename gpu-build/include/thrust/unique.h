#pragma once

#include "../gpu/detail/thrust/filtering.h"
