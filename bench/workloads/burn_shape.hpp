// The GEMM that loads a device in a burn. It is deep, so that its output is small beside its work
// and cheap to check.
#pragma once

#include "bench/model/burn.hpp"

namespace flopcheck {

// For a device of this speed and this much free memory.
Case burn_case(double gflops, double free_bytes);

// For the brief load that every GPU gets in other runs: wide enough to fill it, and so short that a
// rare fault has hundreds of chances.
Case checked_case(double gflops);

// Nothing if the load's check is cheap enough, or no deeper product would do.
std::optional<Case> deeper_case(const Case& what, const BurnLoad& load, double free_bytes);

}  // namespace flopcheck
