#include "bench/machine/cards/withheld.hpp"
#include "bench/machine/cards/cards.hpp"

namespace flopcheck {
namespace {

std::string withheld_by_mask(const Card& gpu, const Facts& facts) {
  const auto listed = std::ranges::count_if(devices_of(facts.inventory), [&](const Device& device) {
    return device.vendor_id == gpu.vendor_id && !is_secondary(device);
  });
  for (const Component& maker : components()) {
    for (const std::string& name :
         maker.vendor.id == gpu.vendor_id ? maker.variables.masks : Strings()) {
      const auto value = variable(facts, name);
      if (value && listed >= std::ssize(split(*value, ",")))
        return settings(facts, {name}).front() + " leaves it out";
    }
  }
  return "";
}

}  // namespace

std::string why_withheld(const Card& gpu, const Facts& facts) {
  if (gpu.driver == "vfio-pci" || gpu.driver == "pci-stub")
    return gpu.driver + " holds it for a virtual machine";
  if (const auto own = first_backend_for(gpu.vendor_id).backend.why_withheld)
    return own(gpu, facts);
  const HostFacts& host = facts.machine.host;
  const Node* node = find_node(facts, gpu.render_node);
  if (node != nullptr && node->error == "EPERM" && !host.job.empty())
    return denied_by_control_group(*node);
  if (!host.container.empty() && node == nullptr && gpu.secondary.empty()) return not_in_container;
  return withheld_by_mask(gpu, facts);
}

}  // namespace flopcheck
