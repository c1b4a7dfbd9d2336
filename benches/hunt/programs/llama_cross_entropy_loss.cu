#include <cross-entropy-loss.cu>

#include "ggml_host.h"

int main() {
  const int rows = 8192, classes = 1000, n = rows * classes;
  auto logits = uniform(n), labels = uniform(n, 0, 0.002);
  cross_entropy_loss_f32<true>
      <<<rows, 32, 4 * classes>>>(logits, labels, zeros(rows), classes, rows);
  cross_entropy_loss_back_f32<true>
      <<<rows, 32, 4 * classes>>>(uniform(1), logits, labels, zeros(n), classes);
}
