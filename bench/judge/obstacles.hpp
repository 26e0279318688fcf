// What can stop a sound driver from outside: a limit of the user's shell, a full disk, a signal, a
// busy MPS server, or a GPU whose memory is full.
#pragma once

#include "bench/component/backend.hpp"

namespace flopcheck {

struct FailureReport {
  std::string text;  // With what the driver printed.
  FailureCode code;
  std::string compiler;  // The driver's name, if it compiles at run time.
};

std::string compiler_of(const std::string& backend, const std::string& driver);
FailureReport failure_of(const Attempt& attempt);

std::optional<Obstacle> obstacle_behind(const FailureReport& failure, const HostFacts& host);

// The rule for the obstacles with this code: one diagnosis for each, however much it has stopped.
Diagnoses obstructed(const Run& run, std::string_view code);

// An obstacle explains this failure, which is then no fault.
bool is_obstructed(Outcome outcome, const FailureReport& failure, const HostFacts& host);

// Gives each failure that an obstacle explains an outcome that is no fault. A wrong result is never
// excused.
void mark_resource_limited(Facts& facts, Measurements& measured);

}  // namespace flopcheck
