#include "backends/opencl/plugin/icd.hpp"

#include "bench/model/vendors.hpp"
#include "bench/os/files.hpp"
#include "bench/vendors/amd/kfd.hpp"

namespace flopcheck::opencl {
namespace {

std::string without_domain(const std::string& address) {
  return address.substr(address.find(':') + 1);
}

// ROCm lists its GPUs in the kernel's order, unless a variable chooses among them.
bool keeps_kernel_order() {
  return environment_text("ROCR_VISIBLE_DEVICES").empty() &&
         environment_text("GPU_DEVICE_ORDINAL").empty();
}

}  // namespace

void complete_from_kernel(std::vector<kit::Device>& devices) {
  std::map<std::string, std::vector<kit::Device*>> listed;
  for (kit::Device& device : devices) {
    if (device.numbers.vendor_id == vendor_amd && !device.pci_address.empty())
      listed[without_domain(device.pci_address)].push_back(&device);
  }
  if (listed.empty()) return;
  std::map<std::string, std::vector<KfdNode>> nodes;
  for (const KfdNode& node : read_kfd_nodes().value_or(std::vector<KfdNode>()))
    nodes[without_domain(node.address)].push_back(node);

  for (const auto& [place, alike] : listed) {
    const std::vector<KfdNode>& candidates = nodes[place];
    const bool in_order =
        candidates.size() == alike.size() && (alike.size() == 1 || keeps_kernel_order());
    for (size_t index = 0; index < alike.size() && !candidates.empty(); ++index) {
      kit::Device& device = *alike[index];
      device.numbers.memory_bytes_per_s = candidates.front().memory_bytes_per_s;
      if (device.driver != "amd") continue;
      // With a guessed address, another card's sensors would be read.
      device.pci_address = in_order ? candidates[index].address : "";
      if (in_order) device.hardware_id = device.pci_address;
    }
  }
}

}  // namespace flopcheck::opencl
