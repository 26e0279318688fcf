// The harness's side of the plugin ABI. Every failure becomes a Failure.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backends/plugin.h"
#include "bench/model/device.hpp"
#include "bench/model/sample.hpp"
#include "bench/workloads/schedule.hpp"

namespace flopcheck {

template <typename Handle>
using Held = std::unique_ptr<Handle, void (*)(Handle*)>;

using Steps = std::vector<FlopcheckStep*>;

class Plugin {
 public:
  // The outcome is `absent` if the plugin needs a library that is not installed, `error` if that
  // library is damaged, and `unsupported` if the file itself is of no use.
  explicit Plugin(const std::string& path);

  const FlopcheckPlugin* operator->() const { return &table_; }
  void check(FlopcheckStatus status) const;

  std::vector<std::pair<std::string, std::string>> list_drivers() const;
  std::vector<DeviceClaims> list_devices(const std::string& driver_key) const;
  Held<FlopcheckSession> open(const std::string& driver_key, uint32_t index) const;
  Held<FlopcheckBuffer> allocate(FlopcheckSession* session, uint64_t bytes) const;
  Held<FlopcheckStep> prepare_kernel(FlopcheckSession* session, const Schedule& schedule,
                                     const std::string& name,
                                     const std::vector<FlopcheckArgument>& arguments,
                                     int64_t groups) const;
  // 0 from a plugin that does not tell.
  uint64_t read_spills(FlopcheckSession* session, const Schedule& schedule,
                       const std::string& name) const;
  void submit(FlopcheckSession* session, const Steps& steps, uint32_t repeats) const;
  // The seconds by the device's own clock; NaN if it has none.
  double wait(FlopcheckSession* session) const;
  Properties read_telemetry(FlopcheckSession* session) const;
  Properties read_programs(FlopcheckSession* session) const;
  void reuse_programs(FlopcheckSession* session, const Properties& programs) const;
  CheckResult run_check(FlopcheckSession* session, const std::string& name) const;
  Offers offers() const;

 private:
  Failure last_failure(Outcome outcome, const std::string& prefix = "") const;

  FlopcheckPlugin table_{};  // A copy, with null for whatever an older plugin lacks.
};

// A device that is open.
struct OpenDevice {
  const Plugin& plugin;
  FlopcheckSession* session;
  DeviceClaims claims;

  // What the plugin and the kernel's own files say about it now.
  Properties read_sensors() const;
};

}  // namespace flopcheck
