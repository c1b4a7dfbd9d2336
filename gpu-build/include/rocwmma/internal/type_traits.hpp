// rocWMMA's samples include this for its types.
#pragma once

#include "../rocwmma.hpp"
