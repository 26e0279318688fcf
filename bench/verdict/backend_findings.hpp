#pragma once

#include <string>
#include <vector>

#include "bench/model/device.hpp"
#include "bench/model/finding.hpp"

namespace flopcheck {

struct BackendContext {
  Strings asked;          // The backends that the user named.
  Strings with_hardware;  // Those whose kernel driver is loaded on this machine.
  Strings skipped_plugin_folders;
};

// The plugin is not there or of no use: our limit, never the machine's fault.
bool lacks_plugin(const Backend& backend);

// Why a backend has no device, in words.
std::string absence_evidence(const Backend& backend);

std::vector<Finding> judge_backends(const Inventory& inventory, const BackendContext& context);

}  // namespace flopcheck
