// A plan's buffers on a device.
#pragma once

#include <span>
#include <vector>

#include "bench/children/worker/plugin.hpp"
#include "bench/workloads/fit.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {

// Each output lies between two guard bands.
class Buffers {
 public:
  // Allocates the buffers and writes the inputs.
  Buffers(const Plugin& plugin, FlopcheckSession* session, const Plan& plan);

  std::vector<FlopcheckArgument> bind(const std::vector<Argument>& arguments) const;

  // Fills outputs, guard bands and scratch with a NaN that no arithmetic produces, so that nothing
  // left by an earlier launch can pass for a result.
  void poison();

  // Makes the plan's copy once, through ordinary host memory.
  void copy();

  // Reads a few bytes beside an output, which a driver cannot deliver before its launches are done.
  void touch_output() const;

  Verification verify(const Checker& checker) const;

  // Copies this many reals each way through the largest buffer, from ordinary host memory.
  double time_copies(int64_t written, int64_t read) const;

  // Sets every bit of the first buffer to 0 and then to 1, and throws a Failure if one is stuck.
  void require_free_bits() const;

  // The first, without its guard band.
  FlopcheckArgument output() const;

 private:
  // Reals as the device holds them.
  using Words = std::vector<uint32_t>;

  Words encode(const Fill& fill, int64_t offset, int64_t count) const;
  void decode(const Words& words, std::span<double> values) const;
  Words poison_words(int64_t count) const;
  void write(size_t index, int64_t offset, const Words& words) const;
  Words read(size_t index, int64_t offset, int64_t count) const;
  bool guards_intact(size_t index) const;

  const Plugin& plugin_;
  Plan plan_;
  std::vector<Held<FlopcheckBuffer>> held_;
  std::vector<size_t> outputs_;
  Words host_;  // The other end of the plan's copy.
};

}  // namespace flopcheck
