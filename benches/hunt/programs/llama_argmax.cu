#include <argmax.cu>

#include "ggml_host.h"

int main() {
  const int rows = 64, words = 151936;
  argmax_f32<<<rows, 1024>>>(uniform(rows * words), zeros<int>(rows), words);
}
