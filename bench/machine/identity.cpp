#include "bench/machine/identity.hpp"

namespace flopcheck {

std::string card_of(const Device& device, const Inventory& inventory) {
  // MIG instances share their card's address and are devices of their own.
  if (device.pci_address.empty() || device.hardware_id.starts_with("MIG-"))
    return device.hardware_id;
  // An older driver gives OpenCL only the address, and CUDA the UUID too.
  for (const Device& other : devices_of(inventory)) {
    if (other.pci_address != device.pci_address) continue;
    // AMD's driver gives cards in different PCI domains the same address.
    const bool same_driver = other.backend == device.backend && other.driver == device.driver;
    return same_driver ? device.hardware_id : other.hardware_id;
  }
  return device.hardware_id;
}

std::string pci_slot_of(const std::string& address) {
  return address.substr(0, address.rfind('.'));
}

bool same_card(const Device& one, const Device& other, const Inventory& inventory) {
  return one.type != DeviceType::cpu && one.id_is_stable &&
         card_of(one, inventory) == card_of(other, inventory);
}

// One name can cover cards with different memory. AMD's driver names only the chip, which models
// with different units and clocks share.
bool are_twins(const Device& one, const Device& other) {
  // Error correction takes up to an eighth of a card's memory.
  constexpr double min_memory_size_of_twin = 0.85;
  constexpr double min_clock_of_twin = 0.92;
  const auto [less, more] = std::minmax(one.memory_bytes, other.memory_bytes);
  const auto [slower, faster] = std::minmax(one.clock_khz, other.clock_khz);
  return (one.driver != "amd" || slower >= min_clock_of_twin * faster) &&
         one.backend == other.backend && one.driver == other.driver && one.name == other.name &&
         one.compute_units == other.compute_units &&
         static_cast<double>(less) >= min_memory_size_of_twin * static_cast<double>(more);
}

std::string model_of(const Device& device) {
  std::string name = lower_case(device.name);
  if (device.driver == "pocl" && device.type == DeviceType::cpu) {
    // Its driver's name and LLVM's name for the CPU come first, all joined by hyphens.
    const size_t hyphen = name.rfind('-', name.find(' '));
    if (hyphen != std::string::npos) name.erase(0, hyphen + 1);
  }
  // Mesa adds its versions and the kernel's.
  const bool mesa = is_mesa(device.driver);
  return join(split(name.substr(0, mesa ? name.find(" (") : std::string::npos), " "), " ");
}

std::string model_id(const Device& device) {
  return device.backend + ":" + device.driver + ":" + model_of(device);
}

Strings device_keys_of(const Measurements& run, bool by_model) {
  Strings keys;
  for (const DeviceRun& own : run.devices) {
    const Device& device = own.device;
    const auto earlier = std::ranges::count_if(run.devices, [&](const DeviceRun& other) {
      return by_model && other.device.id < device.id && model_id(other.device) == model_id(device);
    });
    keys.push_back(!by_model || device.name.empty()
                       ? device.id
                       : model_id(device) + (earlier > 0 ? "#" + std::to_string(earlier + 1) : ""));
  }
  return keys;
}

}  // namespace flopcheck
