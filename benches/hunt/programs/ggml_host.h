// The little of ggml's host library that its launchers call.
#pragma once

#include <common.cuh>

#include "inputs.h"

void ggml_abort(const char* file, int line, const char* text, ...) {
  fprintf(stderr, "%s:%d: %s\n", file, line, text);
  exit(EXIT_FAILURE);
}

void ggml_cuda_error(const char*, const char*, const char* file, int line, const char* text) {
  ggml_abort(file, line, text);
}

int ggml_cuda_get_device() { return 0; }
