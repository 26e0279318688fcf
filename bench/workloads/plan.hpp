// A launch plan: the buffers and kernel launches that compute one case, on any backend.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace flopcheck {

// Writes the elements from `offset` on. Inputs are computed on demand and never kept on the host.
// They are rounded to the plan's precision afterwards.
using Fill = std::function<void(int64_t offset, std::span<double> values)>;

enum class Role { input, output, scratch };

struct BufferPlan {
  Role role;
  int64_t elements;
  Fill fill{};  // An input's values; for an output of a probe, those that it must hold exactly.
};

// An int, or the buffer with this index.
struct Argument {
  bool is_buffer;
  int64_t value;
};

struct Launch {
  std::string kernel;  // For a library, the operation.
  std::vector<Argument> arguments;
  int64_t groups = 0;
};

// A copy between the plan's only buffer and the host, in place of launches.
enum class Copy { none, to_device, to_host };

struct Plan {
  int64_t real_bytes = 4;
  std::vector<BufferPlan> buffers;
  std::vector<Launch> launches;
  std::string split;  // How the work is divided, for the CSV.
  Copy copy = Copy::none;
  double operations = 0;  // If the plan had to round the case's own count.

  Argument add(Role role, int64_t elements, Fill fill = {}) {
    buffers.push_back({role, elements, std::move(fill)});
    return {true, static_cast<int64_t>(buffers.size()) - 1};
  }
};

inline Argument scalar(int64_t value) {
  return {false, value};
}

}  // namespace flopcheck
