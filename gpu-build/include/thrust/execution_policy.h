#pragma once

#include "../gpu/detail/thrust/policy.h"
