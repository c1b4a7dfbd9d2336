#pragma once

#include "../gpu/detail/thrust/searching.h"
