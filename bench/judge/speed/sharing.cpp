#include "bench/judge/speed/sharing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/component/component.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// A desktop that is left alone keeps a card under this.
constexpr double min_busy_percent = 10;
// A program that computes holds at least its context.
constexpr double min_context_bytes = 64 << 20;
// The driver's own share, our context and our smallest buffers take less than this on any card.
constexpr double max_own_bytes = 2.0 * (1 << 30);

// When we held the least of it.
std::optional<double> memory_in_use(const DeviceRun& device) {
  auto free = static_cast<double>(device.free_bytes_at_start.value_or(0));
  for (const Result& result : device.results)
    free = std::max(free, reading(result, "free_memory_bytes"));
  if (free == 0) return std::nullopt;
  return static_cast<double>(device.device.memory_bytes) - free;
}

// Of the card, through any backend; nothing if no driver counted them.
std::optional<double> other_processes(const DeviceRun& device, const Run& run) {
  std::optional<double> most;
  for (const DeviceRun& other : run.devices) {
    if (&other != &device && !same_card(device.device, other.device, run.inventory)) continue;
    for (const Result& result : other.results) {
      if (result.telemetry.contains("other_processes"))
        most = std::max(most.value_or(0), reading(result, "other_processes"));
    }
  }
  return most;
}

bool was_empty(const EarlierUse& before) {
  return before.used_bytes && static_cast<double>(*before.used_bytes) < min_context_bytes;
}

EarlierUse earlier_use(const Device& device, const Facts& facts) {
  EarlierUse before = vendor_of(device.vendor_id).earlier_use(device.pci_address, facts);
  const auto card = std::ranges::find(facts.machine.pci, device.pci_address, &PciDevice::address);
  if (!before.busy_percent && card != facts.machine.pci.end())
    before.busy_percent = card->busy_percent;
  // NVML's figure covers up to a second, and so may come from a program that has ended.
  if (was_empty(before)) before.busy_percent = 0;
  return before;
}

}  // namespace

bool is_in_use(const Device& device, const Facts& facts) {
  const EarlierUse before = earlier_use(device, facts);
  return before.computing_programs > 0 || before.busy_percent >= min_busy_percent;
}

Caveat sharing_of(const DeviceRun& device, const Run& run, const DeviceRun* twin) {
  const HostFacts& host = run.machine.host;
  const EarlierUse before = earlier_use(device.device, run);
  const std::optional<double>& busy_percent = before.busy_percent;
  const auto others = other_processes(device, run);
  const auto in_use = memory_in_use(device);
  // NVML leaves out the processes of other containers, and under WSL those of Windows.
  const bool sees_all = host.container.empty() && !host.wsl && !host.own_process_ids;

  if (others > 0) return {"another process is using it", true};
  if (before.virtual_gpu) return {"it is a virtual GPU, which takes turns with others", true};
  if (busy_percent >= min_busy_percent)
    return {fmt::format("it was {:.0f}% busy before flopcheck used it", *busy_percent), true};
  if (others && sees_all && busy_percent) return {};
  if (in_use > max_own_bytes && !device.device.uses_host_memory)
    return {"another process may be using it: " + size_text(*in_use) + " of its memory is taken",
            !busy_percent};
  // A neighbour that holds some memory may only have paused.
  if ((busy_percent && (was_empty(before) || !before.used_bytes)) || (others && sees_all))
    return {};
  const bool like_twin = twin != nullptr && device.free_bytes_at_start && in_use &&
                         *in_use < memory_in_use(*twin).value_or(-INFINITY) + min_context_bytes;
  if (like_twin) return {};
  return {others ? "a process that cannot be seen from here, such as another container's, may be "
                   "using it"
                 : "another process may be using it"};
}

}  // namespace flopcheck
