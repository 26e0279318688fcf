// What only Windows says about a machine. Users store these values with `doctor --save`, so a
// member keeps its name and its meaning.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

// A display adapter, as Device Manager shows it.
struct DisplayAdapter {
  std::string address;  // That of its PciDevice.
  std::string name;
  std::string provider, driver_version;
  std::string setup_file;  // "oem12.inf", or "display.inf" for Microsoft's basic driver.
  uint32_t problem = 0;    // Device Manager's code.
};

// Microsoft's own shows a picture and computes nothing.
inline bool has_makers_driver(const DisplayAdapter& adapter) {
  return !adapter.setup_file.empty() && !same_word(adapter.setup_file, "display.inf");
}

struct WindowsFacts {
  std::vector<DisplayAdapter> adapters;
  Strings toolkits;         // The folders of the CUDA toolkits.
  std::string cpp_runtime;  // The version of the system's msvcp140.dll; empty if it has none.
  std::optional<double> watchdog_s;  // Nothing if it is off.
  Strings power_saving_programs;     // Those that the graphics settings keep to the integrated GPU.
  bool has_frameview = false;
  // Memory and page file together, and what programs have not yet claimed of that.
  uint64_t commit_limit_bytes = 0;
  uint64_t commit_free_bytes = 0;
};

}  // namespace flopcheck
