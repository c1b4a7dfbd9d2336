// What files count on Thrust's containers to bring.
#pragma once

#include <thrust/copy.h>
#include <thrust/iterator/zip_iterator.h>
