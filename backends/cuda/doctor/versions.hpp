// How NVIDIA numbers its toolkits and its driver's files.
#pragma once

#include "bench/base/version.hpp"
#include "bench/model/library.hpp"

namespace flopcheck {

// Between "12.4" and 12040, the form of cuDriverGetVersion.
inline int cuda_version_number(std::string_view text) {
  return 1000 * version_part(text, 0) + 10 * version_part(text, 1);
}
inline std::string cuda_version_text(int number) {
  return std::to_string(number / 1000) + "." + std::to_string(number % 1000 / 10);
}

// "12.4", or "12" where files tell no more than the major version.
inline std::string toolkit_text(int cuda_version) {
  return cuda_version % 1000 == 0 ? std::to_string(cuda_version / 1000)
                                  : cuda_version_text(cuda_version);
}

// "580.65.06" for a path that ends in libcuda.so.580.65.06; empty if the name has no release.
inline std::string driver_release_of(std::string_view path) {
  const std::string name = file_name(path);
  const size_t suffix = name.find(".so.");
  const std::string release = suffix == std::string::npos ? "" : name.substr(suffix + 4);
  // WSL's and Jetson's files end in 1.1.
  return release.find('.') == 3 ? release : "";
}

// "581.15" for Windows' "32.0.15.8115", whose last five digits they are.
inline std::string release_in_windows_version(std::string_view version) {
  const std::string last = std::to_string(10000 + version_part(version, 3)).substr(1);
  return std::to_string(version_part(version, 2) % 10) + last.substr(0, 2) + "." + last.substr(2);
}

inline bool is_stub(const Library& library) {
  return mentions(library.real_path, "/stubs/");
}

}  // namespace flopcheck
