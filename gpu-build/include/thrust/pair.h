#pragma once

#include "../gpu/detail/thrust/tuple.h"
