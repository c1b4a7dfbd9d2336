// What a kernel can use of the libraries that build on cuBLAS.
#pragma once

#include <cublas_v2.h>
