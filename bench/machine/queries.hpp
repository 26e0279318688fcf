// Questions that several rules ask of a run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/judge/catalog.hpp"

namespace flopcheck {

// Nothing if it is not set.
std::optional<std::string> variable(const Facts& run, const std::string& name);
// NAME="value" for each of these that is set.
Strings settings(const Facts& run, const Strings& names);
const Node* find_node(const Facts& run, const std::string& path);

// Null unless this is Windows, and it has an adapter at that address.
const DisplayAdapter* find_adapter(const Facts& run, const std::string& address);

// A cause explains a backend's lack of devices only if its plugin got as far as looking.
bool plugin_is_loaded(const Facts& run, std::string_view backend);

// Nothing if the condition holds, so that the kind's own effect does.
std::optional<Effect> unless(bool condition, Effect otherwise);

struct FailedRow {
  const DeviceRun& device;
  const Result& result;
};
// For each device, its first row with a fault whose detail has this text.
std::vector<FailedRow> rows_mentioning(const Run& run, std::string_view text);

// It gave right answers, has no fault, and is not known to compute on the host.
bool is_working_gpu(const DeviceRun& device);

// The file that a message of the dynamic linker says it cannot find; empty if it says otherwise.
std::string missing_file_in(const std::string& message);
// The message says that a library lacks a version of glibc or of the C++ runtime.
bool names_missing_version(const std::string& message);

// The id under which a driver that failed before it listed a device is reported.
std::string opencl_subject(const Driver& driver);

}  // namespace flopcheck
