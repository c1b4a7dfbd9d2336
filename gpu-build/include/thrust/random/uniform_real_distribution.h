#pragma once

#include "../../gpu/detail/thrust/random.h"
