// Where this copy of flopcheck keeps its parts, and what it was built with.
#pragma once

#include <span>

#include "bench/model/device.hpp"

namespace flopcheck {

struct BuiltBackend {
  const char* name;
  bool built;
  const char* note;  // What it was built for, or why it was left out.
};

std::span<const BuiltBackend> built_backends();

// lib/flopcheck beside the program's own folder.
std::string parts_folder();

// Every backend that has a plugin file or that this build knows, none of them loaded yet. A plugin
// on FLOPCHECK_PLUGIN_PATH takes the place of an installed one of the same name.
Inventory find_plugins();

// The entries of FLOPCHECK_PLUGIN_PATH that are skipped because they are relative or no folder.
Strings skipped_plugin_folders();

// The backends that this release has, built or not.
Strings backend_names();

}  // namespace flopcheck
