// What can stop a sound driver from outside: a limit of the user's shell, a full disk, a signal, a
// busy MPS server, or a GPU whose memory is full.
#pragma once

#include <optional>
#include <string>

#include "bench/results/run.hpp"

namespace flopcheck {

struct Obstacle {
  std::string_view code;  // Of its finding.
  std::string summary;
  std::string fix;      // Empty for that of the finding's kind.
  bool likely = false;  // It is tight enough to cause the failure, whose words do not point at it.
};

// For a failure with this detail, of this OpenCL driver or, with an empty name, of any other.
std::optional<Obstacle> obstacle_behind(const std::string& detail, const std::string& opencl_driver,
                                        const HostFacts& host);

// Gives each failure that an obstacle explains an outcome that is no fault. A wrong result is never
// excused.
void mark_resource_limited(Facts& facts, Measurements& measured);

// An obstacle stopped the plugin, or one of its drivers before that listed its devices.
bool was_blocked(const Backend& backend);
// And that may have hidden a GPU.
bool may_hide_gpus(const Backend& backend);

}  // namespace flopcheck
