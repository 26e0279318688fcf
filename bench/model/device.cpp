#include "bench/model/device.hpp"

namespace flopcheck {

bool has_precision(const DeviceClaims& device, Precision precision) {
  return precision == Precision::f32 || (precision == Precision::f64 && device.has_f64) ||
         (precision == Precision::f16 && device.has_f16) ||
         (precision == Precision::bf16 && device.has_bf16);
}

std::string why_not_in(Precision precision, const DeviceClaims& device) {
  if (precision == Precision::f64) return "the device or its plugin has no f64";
  return is_16_bit(precision) ? "no " + name_of(precision) + ": " + device.why_no_16_bit
                              : "flopcheck has no " + name_of(precision) + " kernels";
}

std::vector<Device> devices_of(const Backend& backend) {
  std::vector<Device> devices;
  for (const Driver& driver : backend.drivers) append(devices, driver.devices);
  return devices;
}

std::vector<Device> devices_of(const Inventory& inventory) {
  std::vector<Device> devices;
  for (const Backend& backend : inventory) append(devices, devices_of(backend));
  return devices;
}

std::vector<Device> devices_of(const Inventory& inventory, std::string_view backend) {
  const Backend* found = find_backend(inventory, backend);
  return found == nullptr ? std::vector<Device>() : devices_of(*found);
}

const Backend* find_backend(const Inventory& inventory, std::string_view name) {
  const auto found = std::ranges::find(inventory, name, &Backend::name);
  return found == inventory.end() ? nullptr : &*found;
}

void assign_ids(Backend& backend) {
  std::map<std::string, int> uses;
  int index = 0;
  for (Driver& driver : backend.drivers) {
    for (Device& device : driver.devices) {
      if (device.driver.empty()) device.driver = driver.name;
      if (device.hardware_id.empty()) {
        device.hardware_id = device.name + "#" + std::to_string(device.index_in_driver);
        device.id_is_stable = false;
      }
      const std::string prefix = backend.name + ":" + device.driver + ":";
      if (const int use = ++uses[prefix + device.hardware_id]; use > 1) {
        device.hardware_id += "#" + std::to_string(use);
        device.id_is_stable = false;
      }
      device.backend = backend.name;
      device.plugin_path = backend.plugin_path;
      device.driver_key = driver.key;
      device.id = prefix + device.hardware_id;
      device.handle = backend.name + ":" + std::to_string(index++);
    }
  }
}

Device placeholder_device(const Backend& backend, const Driver& driver) {
  Device device;
  device.backend = backend.name;
  device.driver = driver.name;
  device.driver_key = driver.key;
  device.id = backend.name + ":" + driver.name + ":";
  device.handle = backend.name;
  return device;
}

bool matches(const Device& device, std::string_view pattern) {
  const std::string wanted = lower_case(pattern);
  for (const std::string& name : {device.id, device.handle, device.backend, device.driver,
                                  device.backend + ":" + device.driver}) {
    if (lower_case(name) == wanted) return true;
  }
  return lower_case(device.name).find(wanted) != std::string::npos;
}

std::string device_label(const Device& device) {
  return device.handle.empty() ? device.id : device.handle + " (" + device.driver + ")";
}

}  // namespace flopcheck
