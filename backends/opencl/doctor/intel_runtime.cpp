#include "backends/opencl/doctor/intel_runtime.hpp"

#include <algorithm>
#include <string_view>

#include "bench/os/files.hpp"

namespace flopcheck {

// Its strings hold the year, the week and the build, as in "24.35.30872".
std::string read_intel_runtime_version(const std::string& library) {
  constexpr size_t max_library_bytes = 64 << 20;
  constexpr std::string_view form("\0dd.dd.ddddd", 12);
  const std::string bytes = read_file(library, max_library_bytes).value_or("");
  const auto found = std::search(
      bytes.begin(), bytes.end(), form.begin(), form.end(), [](char letter, char wanted) {
        return wanted == 'd' ? letter >= '0' && letter <= '9' : letter == wanted;
      });
  return found == bytes.end() ? "" : std::string(found + 1, found + 6);
}

}  // namespace flopcheck
