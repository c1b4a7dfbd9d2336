#include <gemv.cu>

#include "inputs.h"

int main() {
  const int rows = 14336, depth = 4096, batch = 4;
  launch_gemv_bf16(uniform<bf16>(rows * depth), uniform<bf16>(batch * depth), uniform<bf16>(rows),
                   zeros<bf16>(batch * rows), rows, depth, batch, true, nullptr);
}
