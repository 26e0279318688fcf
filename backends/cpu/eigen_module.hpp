// What each instruction set's Eigen library exports. Each call computes piece number `piece` of
// `pieces` on the calling thread, and returns false if it ran out of memory.
#pragma once

namespace flopcheck::cpu {

struct GemmOperands {
  long m, n, k;
  const float *a, *b;
  float* c;
};

struct LstmOperands {
  long batch, inputs, hidden;
  const float *x, *h, *c, *input_weights, *hidden_weights, *bias;
  float *h_next, *c_next;
};

}  // namespace flopcheck::cpu

#pragma GCC visibility push(default)
extern "C" {
const char* flopcheck_eigen_version();
bool flopcheck_eigen_gemm(const flopcheck::cpu::GemmOperands& operands, long piece, long pieces);
bool flopcheck_eigen_lstm(const flopcheck::cpu::LstmOperands& operands, long piece, long pieces);
}
#pragma GCC visibility pop
