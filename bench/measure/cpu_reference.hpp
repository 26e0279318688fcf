// The CPU reference: our own kernel in the CPU plugin, timed beside whatever else runs on the host.
#pragma once

#include "bench/measure/pace.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// Failures go into the record and are not thrown: devices are then measured without a reference.
// Keep the device's worker paused during each call.
class CpuReference {
 public:
  CpuReference(ReferenceRun& record, double timeout_s);

  const ReferenceRun& record() const { return record_; }

  // Starts a fresh worker, and adds a slice of the host's fixed case to the record.
  void start_round();
  // Returns nothing if the CPU plugin cannot run this case.
  std::optional<Reference> prepare(const Case& what, double slice_s);
  // Times one slice of the prepared case.
  std::optional<Sample> slice();
  double rate_in(const Sample& sample) const;
  // How much of their CPUs the threads got, in a sample of the CPU plugin.
  std::optional<double> cpu_share_in(const Sample& sample) const;

  // Null if the CPUs cannot be occupied.
  std::unique_ptr<CpuLoad> start_load();

 private:
  // False if the step could not be done.
  template <typename Step>
  bool attempt(const Step& step);
  void open();

  ReferenceRun& record_;
  WorkerOptions options_;
  std::optional<Device> device_;
  std::optional<WorkerClient> worker_;
  Case what_;
  Demand demand_;
  Pace pace_{};
  std::vector<Case> verified_;  // One right answer in a run is enough for a case.
};

}  // namespace flopcheck
