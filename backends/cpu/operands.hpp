// The arguments of the library routines, as plugin.h lists them.
#pragma once

namespace flopcheck::cpu {

template <typename Real>
struct GemmOperands {
  long m, n, k;
  const Real *a, *b;
  Real* c;
};

struct LstmOperands {
  long batch, inputs, hidden;
  const float *x, *h, *c, *input_weights, *hidden_weights, *bias;
  float *h_next, *c_next;
};

}  // namespace flopcheck::cpu
