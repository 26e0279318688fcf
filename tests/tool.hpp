// What the test tools share.
#pragma once

#include <cstdio>

#include "bench/base/errors.hpp"
#include "bench/judge/judge.hpp"
#include "bench/measure/workers/discovery.hpp"
#include "bench/measure/workers/installation.hpp"

namespace flopcheck {

// Throws if there is none.
inline std::vector<Device> find_devices(const std::string& backend_name,
                                        const std::string& pattern) {
  for (Backend& backend : find_plugins()) {
    if (backend.name != backend_name) continue;
    load_backend(backend, {});
    list_devices(backend, {}, [](const std::string&) {});
    std::vector<Device> devices = devices_of(backend);
    if (devices.empty()) throw UsageError(absence_evidence(backend));
    std::erase_if(devices, [&](const Device& device) { return !matches(device, pattern); });
    if (!devices.empty()) return devices;
  }
  throw UsageError("no device of " + backend_name + " matches " + pattern);
}

template <typename Body>
int run_tool(int argc, char** argv, const Body& body) {
  try {
    return body(Strings(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], printable(error.what()).c_str());
    return exit_usage;
  }
}

inline void print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
}

}  // namespace flopcheck
