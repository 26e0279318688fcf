// What the test libraries are told to play. README.md lists the variables.
#pragma once

#include <unistd.h>

#include <string>
#include <vector>

#include "bench/facts/files.hpp"
#include "bench/model/text.hpp"

namespace fake {

inline double setting(const char* name, double otherwise) {
  return flopcheck::parse_number(flopcheck::environment_text(name)).value_or(otherwise);
}

inline std::vector<int> architectures() {
  const std::string text = flopcheck::environment_text("FAKE_CUDA_DEVICES");
  std::vector<int> list;
  for (const std::string& entry : flopcheck::split(text.empty() ? "90" : text, ",")) {
    list.push_back(std::stoi(entry));
  }
  return list;
}

// The code that this call is told to return; 0 for none.
inline int injected(const std::string& call) {
  static const auto entries = flopcheck::split(flopcheck::environment_text("FAKE_CUDA_FAIL"), ",");
  for (const std::string& entry : entries) {
    if (!entry.starts_with(call + "=")) continue;
    while (entry.ends_with("=hang")) pause();
    return std::stoi(entry.substr(call.size() + 1));
  }
  return 0;
}

inline int pci_bus(int device) {
  return 0x3b + device;
}

}  // namespace fake
