// What a GPU should reach, from what its driver claims.
#pragma once

#include "bench/component/vendor.hpp"

namespace flopcheck {

// A GPU's FP32 peak in GFLOP/s: its units, their lanes, two operations for each, and its clock.
// Nothing for a CPU, or if its architecture or clock is not known.
std::optional<double> rated_gflops(const DeviceClaims& device);

// The share of that peak that a healthy card of its family reaches on the FMA probe.
double fma_floor(const DeviceClaims& device);

// Half of the rated peak needs a compiler that joins two operations into one instruction.
bool peak_needs_pairing(const DeviceClaims& device);

MatrixUnits matrix_units_of(const DeviceClaims& device);
// Their peak in GFLOP/s, for dense f16 or bf16 with f32 sums. For our own kernels, it is the part
// of the peak that their instructions can reach.
std::optional<double> rated_16_bit_gflops(const DeviceClaims& device, bool for_own_kernels);

// The nominal bandwidth of its own memory in GB/s. Nothing if it shares the host's.
std::optional<double> rated_memory_gb_s(const DeviceClaims& device);

}  // namespace flopcheck
