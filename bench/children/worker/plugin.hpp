// The harness's side of the plugin ABI. Every failure becomes a Failure.
#pragma once

#include <memory>

#include "backends/plugin.h"
#include "bench/model/sample.hpp"
#include "bench/workloads/schedule.hpp"

namespace flopcheck {

template <typename Handle>
using Held = std::unique_ptr<Handle, void (*)(Handle*)>;

using Steps = std::vector<FlopcheckStep*>;

class Plugin {
 public:
  // The outcome is `absent` if the plugin needs a library that is not installed, `error` if that
  // library is damaged, and `unsupported` if the plugin's own file cannot be used.
  explicit Plugin(const std::string& path);

  const FlopcheckPlugin* operator->() const { return &table_; }
  void check(FlopcheckStatus status) const;

  std::vector<std::pair<std::string, std::string>> list_drivers() const;
  std::vector<DeviceClaims> list_devices(const std::string& driver_key) const;
  Held<FlopcheckSession> open(const std::string& driver_key, uint32_t index, bool for_16_bit) const;
  Offers offers() const;

 private:
  Failure last_failure(Outcome outcome, const std::string& prefix = "") const;

  FlopcheckPlugin table_{};  // A copy, with null for whatever an older plugin lacks.
};

// A plugin's session. plugin.h describes the calls.
struct OpenDevice {
  const Plugin& plugin;
  Held<FlopcheckSession> session;
  DeviceClaims claims;

  Held<FlopcheckBuffer> allocate(uint64_t bytes) const;
  void write(FlopcheckBuffer* buffer, uint64_t offset, const void* from, uint64_t bytes) const {
    plugin.check(plugin->write(buffer, offset, from, bytes));
  }
  void read(FlopcheckBuffer* buffer, uint64_t offset, void* to, uint64_t bytes) const {
    plugin.check(plugin->read(buffer, offset, to, bytes));
  }
  Held<FlopcheckStep> prepare_kernel(const Schedule& schedule, const std::string& name,
                                     const std::vector<FlopcheckArgument>& arguments,
                                     int64_t groups) const;
  // 0 if the plugin does not report spills.
  uint64_t read_spills(const Schedule& schedule, const std::string& name) const;
  void submit(const Steps& steps, uint32_t repeats) const;
  bool is_done() const;
  // Returns the seconds by the device's own clock; NaN if it has none.
  double wait() const;
  Properties read_telemetry() const;
  // The telemetry, and what the operating system's files say about the device.
  Properties read_sensors() const;
  Properties read_programs() const;
  void reuse_programs(const Properties& programs) const;
  CheckResult run_check(const std::string& name) const;
};

}  // namespace flopcheck
