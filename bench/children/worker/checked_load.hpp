// A GEMM whose every launch is compared, on the device, with an output that the host has verified.
// Our kernels and cuBLAS give the same bits each time, so the comparison is exact.
#pragma once

#include "bench/children/worker/loaded_case.hpp"
#include "bench/children/worker/tally.hpp"
#include "bench/model/burn.hpp"

namespace flopcheck {

class CheckedLoad {
 public:
  // Throws a Failure if the first output is wrong.
  CheckedLoad(const OpenDevice& device, Tally& tally, const Case& what,
              const std::string& implementation);

  const BurnLoad& about() const { return about_; }
  // Makes at least one launch.
  BurnSlice run(double seconds, bool reads_sensors);

 private:
  void keep_output(int64_t words) const;
  double shortest_s(const Steps& steps) const;
  void run_batch(int launches, bool reads_sensors, BurnSlice& slice);

  const OpenDevice& device_;
  Tally& tally_;
  Held<FlopcheckBuffer> expected_;
  LoadedCase gemm_;
  std::vector<Held<FlopcheckStep>> comparisons_;  // One for each slot.
  BurnLoad about_;
};

// Runs such a load briefly, with our own kernels.
BurnSlice check_launches(const OpenDevice& device, const Case& what);

}  // namespace flopcheck
