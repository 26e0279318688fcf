// What each instruction set's Eigen library exports. Each call computes piece number `piece` of
// `pieces` on the calling thread, and returns false if it ran out of memory.
#pragma once

#include "backends/cpu/plugin/operands.hpp"

#pragma GCC visibility push(default)
extern "C" {
const char* flopcheck_eigen_version();
bool flopcheck_eigen_gemm(const flopcheck::cpu::GemmOperands<float>& operands, int64_t piece,
                          int64_t pieces);
bool flopcheck_eigen_lstm(const flopcheck::cpu::LstmOperands& operands, int64_t piece,
                          int64_t pieces);
}
#pragma GCC visibility pop
