// A launch plan: the buffers and kernel launches that compute one case, on any backend.
#pragma once

#include <span>

#include "bench/model/case.hpp"
#include "bench/model/device.hpp"

namespace flopcheck {

// Writes the elements from `offset` on. Inputs are computed on demand and never kept on the host.
// They are converted to the buffer's type afterwards.
using Fill = std::function<void(int64_t offset, std::span<double> values)>;

enum class Role { input, output, scratch };

struct BufferPlan {
  Role role;
  int64_t elements;
  Fill fill;         // An input's values, or the exact values that a probe's output must have.
  ElementType type;  // f32 or f64 for an output.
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
  ElementType real = element_f32;  // The type of each buffer that is added without one.
  std::vector<BufferPlan> buffers;
  std::vector<Launch> launches;
  std::string split;  // How the work is divided, for the CSV.
  Copy copy = Copy::none;
  double operations = 0;  // If the plan had to round the case's own count.

  // The launch that does the arithmetic. Only the joining of rows may come before it.
  const Launch& main_launch() const {
    return *std::ranges::find_if(launches,
                                 [](const Launch& one) { return one.kernel != "join_rows"; });
  }

  Argument add(Role role, int64_t elements, Fill fill = {}, std::optional<ElementType> type = {}) {
    buffers.push_back({role, elements, std::move(fill), type.value_or(real)});
    return {true, static_cast<int64_t>(buffers.size()) - 1};
  }
};

inline Argument scalar(int64_t value) {
  return {false, value};
}

// Reads part of a plan's output buffer number `output`, counting outputs alone.
using ReadOutput = std::function<void(size_t output, int64_t offset, std::span<double> values)>;

// The band on each side of an output: 4096 bytes or twice that, which suits every device's
// alignment.
inline constexpr int64_t guard_elements = 1024;

inline int64_t guard_of(const BufferPlan& plan) {
  return plan.role == Role::output ? guard_elements : 0;
}

inline int64_t padded_elements(const BufferPlan& plan) {
  return plan.elements + 2 * guard_of(plan);
}

// Throws an out-of-memory or unsupported Failure, before anything is allocated, if the plan is too
// large for the device, for the host or for the kernels' 32-bit indices.
void check_fit(const Plan& plan, const DeviceClaims& device, uint64_t free_host_bytes);

}  // namespace flopcheck
