#include "bench/workloads/plan.hpp"

#include <fmt/format.h>

namespace flopcheck {
namespace {

// An index may pass the end of a buffer by a tile before it is compared, and must still be an int.
constexpr int64_t max_elements = (int64_t{1} << 31) - (int64_t{1} << 25);

// The rest is left to the driver, the display and other programs.
constexpr double usable_memory_share = 0.9;

void require_memory(double needed, double available, const char* what, const char* where) {
  if (needed <= available) return;
  throw Failure(Outcome::out_of_memory, fmt::format("{} {} and {} {}", what, size_text(needed),
                                                    where, size_text(available)));
}

}  // namespace

void check_fit(const Plan& plan, const DeviceClaims& device, uint64_t free_host_bytes) {
  double total_bytes = 0;
  double host_bytes = 0;
  double most_bytes = 0;
  int64_t most_elements = 0;
  for (const BufferPlan& buffer : plan.buffers) {
    const auto elements = static_cast<double>(padded_elements(buffer));
    const double bytes = elements * static_cast<double>(buffer.type.bytes);
    total_bytes += bytes;
    most_bytes = std::max(most_bytes, bytes);
    // A reference holds up to one more copy of the outputs, and so does a probe that copies.
    if (buffer.role == Role::output || plan.copy != Copy::none)
      host_bytes += elements * sizeof(double);
    most_elements = std::max(most_elements, padded_elements(buffer));
  }
  require_memory(total_bytes, usable_memory_share * static_cast<double>(device.memory_bytes),
                 "it needs", "the device's memory has room for");
  require_memory(most_bytes, static_cast<double>(device.max_buffer_bytes), "one buffer needs",
                 "the device's memory allows");
  require_memory(host_bytes + (device.uses_host_memory ? total_bytes : 0),
                 usable_memory_share * static_cast<double>(free_host_bytes), "it needs",
                 "the host's memory has room for");
  if (most_elements > max_elements) {
    throw Failure(Outcome::unsupported,
                  fmt::format("one buffer has {} elements and the kernels index up to {}",
                              most_elements, max_elements));
  }
}

}  // namespace flopcheck
