#pragma once

#include "../gpu/detail/thrust/functional.h"
