#pragma once

#include "../../gpu/detail/thrust/iterators.h"
