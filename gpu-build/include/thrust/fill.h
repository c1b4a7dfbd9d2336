#pragma once

#include "../gpu/detail/thrust/transforming.h"
