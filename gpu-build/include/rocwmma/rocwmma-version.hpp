// The release of rocWMMA whose interface rocwmma.hpp follows.
#pragma once

#define ROCWMMA_VERSION_MAJOR 1
#define ROCWMMA_VERSION_MINOR 6
#define ROCWMMA_VERSION_PATCH 0
