// A plan's buffers on a device.
#pragma once

#include "bench/children/worker/plugin.hpp"
#include "bench/workloads/inputs.hpp"
#include "bench/workloads/tolerance.hpp"

namespace flopcheck {

// Each output lies between two guard bands.
class Buffers {
 public:
  // Allocates the buffers and writes the inputs.
  Buffers(const OpenDevice& device, const Plan& plan);

  std::vector<FlopcheckArgument> bind(const std::vector<Argument>& arguments) const;

  // Fills outputs, guard bands and scratch with a NaN that no arithmetic produces, so that nothing
  // left by an earlier launch can pass for a result.
  void poison();

  // Makes the plan's copy once, through ordinary host memory.
  void copy();

  // Reads a few bytes beside an output, which a driver cannot deliver before its launches are done.
  void touch_output() const;

  Verification verify(const Checker& checker) const;

  // The seconds to write as many bytes as the first `inputs` inputs have, and to read as many as
  // the outputs have. It overwrites the largest buffer.
  double time_copies(size_t inputs) const;

  // Sets every bit of the first buffer to 0 and then to 1, and throws a Failure if one is stuck.
  void check_for_stuck_bits() const;

  // The first output, without its guard band.
  FlopcheckArgument output() const;

 private:
  void write(size_t index, int64_t offset, const Words& words) const;
  Words read(size_t index, int64_t offset, int64_t count) const;
  bool guards_intact(size_t index) const;

  const OpenDevice& device_;
  Plan plan_;
  std::vector<Held<FlopcheckBuffer>> held_;
  std::vector<size_t> outputs_;
  Words host_;  // The other end of the plan's copy.
};

}  // namespace flopcheck
