// The arguments of the library routines, as plugin.h lists them.
#pragma once

#include <cstdint>

namespace flopcheck::cpu {

template <typename Real>
struct GemmOperands {
  int64_t m, n, k;
  const Real *a, *b;
  Real* c;
};

struct LstmOperands {
  int64_t batch, inputs, hidden;
  const float *x, *h, *c, *input_weights, *hidden_weights, *bias;
  float *h_next, *c_next;
};

}  // namespace flopcheck::cpu
