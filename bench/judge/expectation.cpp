#include "bench/judge/judge.hpp"

#include <fmt/format.h>

#include <set>

#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/cards/secondary.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

enum class Usability { works, undecided, fails };

struct Candidate {
  Usability state;
  std::string_view reason;
};

Candidate assess(const DeviceRun& device) {
  if (fell_back(device)) return {Usability::fails, "runs on the CPU"};
  if (has_fault(device)) return {Usability::fails, "has a fault"};
  if (!device.verified) return {Usability::undecided, "was not measured"};
  if (device.device.type == DeviceType::gpu && device.runs_on == RunsOn::unknown) {
    return {Usability::undecided, "may be running on the CPU"};
  }
  return {Usability::works, "works"};
}

bool concerns(const Expectation& expectation, const Device& device, const Inventory& inventory) {
  if (expectation.gpus > 0) return device.type == DeviceType::gpu;
  // A backend's name means that backend, even where another one's device has it in its name.
  if (const Backend* backend = find_backend(inventory, lower_case(expectation.text))) {
    return device.backend == backend->name;
  }
  return matches(device, expectation.text);
}

// The partitions of an MI300 are functions of one card.
std::string counted_card(const Device& device, const Run& run) {
  const bool partition = device.vendor_id == vendor_amd && !device.pci_address.empty() &&
                         !device.pci_address.ends_with(".0");
  return partition ? pci_slot_of(device.pci_address) + ".0" : card_of(device, run.inventory);
}

// A backend that we cannot drive might hold what is expected.
const Backend* untestable_backend(const Expectation& expectation, const Run& run) {
  const std::string text = lower_case(expectation.text);
  const Backend* named = find_backend(run.inventory, text.substr(0, text.find(':')));
  if (named != nullptr) return lacks_plugin(*named) || was_blocked(*named) ? named : nullptr;
  for (const Backend& backend : run.inventory) {
    if ((lacks_plugin(backend) && has_hardware_for(run, backend.name)) ||
        (expectation.gpus > 0 ? may_hide_gpus(backend) : was_blocked(backend))) {
      return &backend;
    }
  }
  return nullptr;
}

std::string why_none(const Expectation& expectation, const Run& run) {
  const Backend* backend = find_backend(run.inventory, lower_case(expectation.text));
  if (backend != nullptr && devices_of(*backend).empty()) return absence_evidence(*backend);
  for (const Device& device : devices_of(run.inventory)) {
    if (concerns(expectation, device, run.inventory)) {
      return "the filters leave out " + device_label(device);
    }
  }
  Strings names;
  for (const DeviceRun& device : run.devices) {
    if (!device.placeholder) names.push_back(device_label(device.device));
  }
  return (expectation.gpus > 0 ? "no device claims to be a GPU" : "no device matches") +
         (names.empty() ? "" : " among " + join(names, ", "));
}

}  // namespace

Expectation parse_expectation(const std::string& text) {
  const std::string lower = lower_case(text);
  if (lower == "gpu") return {text, 1};
  const bool counts_gpus = lower.starts_with("gpu:");
  const int64_t count = counts_gpus ? parse_count(lower.substr(4)).value_or(0) : 0;
  if (trim(text).empty() || (counts_gpus && count == 0)) {
    throw UsageError("bad --expect '" + text +
                     "'; it takes gpu, gpu:N with N of 1 or more, a backend, or a device pattern");
  }
  return {text, static_cast<size_t>(count)};
}

std::optional<Finding> judge_expectation(const Expectation& expectation, const Run& run) {
  std::set<std::string> working;
  std::set<std::string> possible;
  Strings evidence;
  for (const DeviceRun& device : run.devices) {
    if (!concerns(expectation, device.device, run.inventory)) continue;
    const auto [state, reason] =
        expectation.gpus > 0 && hides_broken_runtime(device.device, run)
            ? Candidate{Usability::fails, "is a card whose compute driver does not work"}
            : assess(device);
    const std::string card = counted_card(device.device, run);
    if (state == Usability::works) working.insert(card);
    if (state != Usability::fails) possible.insert(card);
    evidence.push_back(fmt::format("{} {}", device_label(device.device), reason));
  }
  for (const Device& device : run.scope.busy_devices) {
    if (!concerns(expectation, device, run.inventory)) continue;
    working.insert(counted_card(device, run));
    possible.insert(counted_card(device, run));
    evidence.push_back(device_label(device) + " is in use");
  }
  const size_t needed = std::max<size_t>(expectation.gpus, 1);
  if (working.size() >= needed) return std::nullopt;

  const Backend* untestable = untestable_backend(expectation, run);
  if (untestable != nullptr) {
    evidence.push_back(untestable->name + " was not tested: " + absence_evidence(*untestable));
  }
  if (evidence.empty()) evidence.push_back(why_none(expectation, run));
  const std::string option = "--expect " + expectation.text;
  if (possible.size() >= needed || untestable != nullptr) {
    return make_finding("expect-unknown", the_run, option + " could not be confirmed",
                        join(evidence, "; "));
  }
  const std::string found =
      counted(working.size(), expectation.gpus > 0 ? "working GPU" : "working device");
  return make_finding("expect-unmet", the_run, option + " is not met: found " + found,
                      join(evidence, "; "));
}

}  // namespace flopcheck
