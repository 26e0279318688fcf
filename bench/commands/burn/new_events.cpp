#include "bench/commands/burn/burn.hpp"

#include "bench/children/protocol.hpp"
#include "bench/os/signals.hpp"
#include "bench/vendors/nvidia/facts.hpp"

namespace flopcheck {
namespace {

// NVML takes some seconds to start on a node with many GPUs.
constexpr double xid_timeout_s = 10;

std::vector<KernelEvent> logged_since(const std::vector<KernelEvent>& before,
                                      const std::vector<KernelEvent>& after) {
  std::vector<KernelEvent> events;
  for (KernelEvent event : after) {
    const auto old = std::ranges::find_if(
        before, [&](const KernelEvent& one) { return is_same_kind(one, event); });
    if (old != before.end() && old->last_s >= event.last_s) continue;
    // The oldest lines may have left the log meanwhile.
    if (old != before.end()) event.lines = std::max(event.lines - old->lines, 1);
    events.push_back(event);
  }
  return events;
}

}  // namespace

NewEvents::NewEvents(const Facts& facts) : log_before_(facts.machine.kernel_log) {
  if (nvml_start(facts).gpus.empty() || facts.machine.windows) return;
  try {
    listener_.emplace("flopcheck-scout");
  } catch (const Failure&) {  // The kernel's log may still show the errors.
  }
  take_xids();
}

std::vector<KernelEvent> NewEvents::take_xids() {
  std::optional<std::vector<KernelEvent>> xids;
  try {
    if (listener_) {
      listener_->tell(json_line({{"op", "xids"}}));
      xids =
          from_stored<decltype(xids)>(RawJson::parse(listener_->answer(xid_timeout_s)).at("reply"));
    }
  } catch (const std::exception&) {  // A driver that has failed shows in the burn's own rows.
  } catch (const Interrupted&) {     // What was measured is still to be reported.
  }
  if (!xids) listener_.reset();
  return xids.value_or(std::vector<KernelEvent>());
}

void NewEvents::add_to(Measurements& run, const Machine& machine) {
  const auto& log = machine.kernel_log;
  std::vector<KernelEvent> events =
      log_before_ && log ? logged_since(*log_before_, *log) : std::vector<KernelEvent>();
  for (const KernelEvent& xid : take_xids()) {
    if (std::ranges::none_of(events, [&](const auto& one) { return is_same_kind(one, xid); }))
      events.push_back(xid);
  }
  for (DeviceRun& device : run.devices) {
    if (!device.burn) continue;
    device.burn->heard_xids = listener_ && device.device.driver == "nvidia";
    for (const KernelEvent& event : events) {
      if (!event.address.empty() && device.device.pci_address == event.address)
        device.burn->new_events.push_back(event);
    }
  }
}

}  // namespace flopcheck
