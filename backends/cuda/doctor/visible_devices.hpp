// CUDA_VISIBLE_DEVICES, read as the driver reads it.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

enum class ListEnd {
  complete,
  deliberate,   // Empty, negative or "NoDevFiles": the usual ways to say "no more GPUs".
  malformed,    // Neither an index nor a UUID, or not of the first entry's kind.
  no_such_gpu,  // An index past the last GPU, or a UUID that fits none or several.
  repeated,     // It hides every GPU.
};

struct VisibleDevices {
  std::vector<size_t> indices;  // Into the GPUs, in the order that a program sees them.
  size_t mig_entries = 0;
  bool by_index = false;
  ListEnd end = ListEnd::complete;
  std::string last_entry;  // The one that ended the list.
  std::string misread;     // An entry such as "0-3", of which only the first number counts.
};

// `uuids` has one entry for each GPU that CUDA lists without the variable.
VisibleDevices parse_visible_devices(std::string_view value, const Strings& uuids);

}  // namespace flopcheck
