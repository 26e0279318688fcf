// Backends, their drivers and their devices, as listed before anything is measured.
#pragma once

#include "bench/model/case.hpp"
#include "bench/model/outcome.hpp"

namespace flopcheck {

// A driver's name for itself fits a table and a dashboard's label; the rest of a longer one is cut.
inline constexpr size_t max_claim_bytes = 512;

enum class DeviceType { unknown, cpu, gpu, accelerator };

constexpr auto names_of(DeviceType /*any*/) {
  return std::array{"", "cpu", "gpu", "accelerator"};
}

// What a driver claims about a device; plugin.h describes the members.
struct DeviceClaims {
  std::string driver;
  std::string driver_version;
  std::string name;
  DeviceType type = DeviceType::unknown;
  std::string hardware_id;
  std::string pci_address;
  std::string architecture;
  std::string unsupported;
  uint64_t memory_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  uint64_t local_memory_bytes = 0;
  uint32_t compute_units = 1;
  uint32_t max_group_size = 1;
  uint32_t vector_width = 0;
  bool uses_host_memory = false;
  uint32_t vendor_id = 0;
  uint32_t clock_khz = 0;
  bool has_f64 = false;
  uint64_t memory_bytes_per_s = 0;
  uint32_t max_loop_steps = 0;
  uint32_t watchdog_ms = 0;
  bool has_f16 = false;
  bool has_bf16 = false;
  std::string why_no_16_bit;
};

// Whether our own kernels can run on the device in this precision.
bool has_precision(const DeviceClaims& device, Precision precision);
// For one that it lacks.
std::string why_not_in(Precision precision, const DeviceClaims& device);

inline bool has_16_bit(const DeviceClaims& device) {
  return device.has_f16 || device.has_bf16;
}

// The 16-bit precision that most programs would use on it.
inline Precision usual_16_bit(const DeviceClaims& device) {
  return device.has_bf16 ? Precision::bf16 : Precision::f16;
}

// Work for a GPU that does not tell its compute units is divided as for one of middle size.
inline uint32_t units_to_fill(const DeviceClaims& device) {
  return device.compute_units > 0 ? device.compute_units : 32;
}

struct Device : DeviceClaims {
  std::string backend;
  std::string plugin_path;
  std::string driver_key;
  uint32_t index_in_driver = 0;
  std::string id;      // backend:driver:hardware_id
  std::string handle;  // backend:index, valid for this listing only
  bool id_is_stable = true;
};

struct Driver {
  std::string key;
  std::string name;
  Outcome outcome = Outcome::ok;
  std::string detail;
  std::vector<Device> devices;
  FailureCode failure;
};

// It has no device, and nothing is wrong with it.
inline bool is_idle(const Driver& driver) {
  return driver.devices.empty() && !is_fault(driver.outcome) && !is_blocked(driver.outcome);
}

enum class PluginState {
  loaded,
  not_built,   // This build left it out.
  missing,     // It was built, and its file is not there.
  unloadable,  // The file is there and does not load.
  no_runtime,  // It needs a system library that is not installed.
  failed,      // A library that it needs is damaged, or it failed once loaded.
  not_asked,   // The filters leave it out, so it was not started.
  limited,     // A limit of the user's kept it from starting.
};

constexpr auto names_of(PluginState /*any*/) {
  return std::array{"loaded",     "not_built", "missing",   "unloadable",
                    "no_runtime", "failed",    "not_asked", "limited"};
}

// What a plugin can do besides running our kernels; plugin.h describes the members.
struct Offers {
  Strings libraries;
  Strings standard_libraries;
  Strings checks;
};

struct Backend {
  std::string name;
  std::string plugin_path;
  PluginState state = PluginState::loaded;
  std::string detail;
  Offers offers;
  std::vector<Driver> drivers;
  FailureCode failure;
};

using Inventory = std::vector<Backend>;

std::vector<Device> devices_of(const Backend& backend);
std::vector<Device> devices_of(const Inventory& inventory);
// Empty if there is no such backend.
std::vector<Device> devices_of(const Inventory& inventory, std::string_view backend);
const Backend* find_backend(const Inventory& inventory, std::string_view name);

// Gives each device of a backend its id, unique within the backend, and its handle.
void assign_ids(Backend& backend);

// The stand-in for a driver that failed before it listed a device.
Device placeholder_device(const Backend& backend, const Driver& driver);

// A pattern is a device id, backend:index, backend:driver, a backend's or a driver's name, or part
// of the device's name, all in any letter case.
bool matches(const Device& device, std::string_view pattern);

// What people call it: "opencl:0". The id, if a results file does not have that.
inline const std::string& short_name(const Device& device) {
  return device.handle.empty() ? device.id : device.handle;
}
// "opencl:0 (pocl)"
std::string device_label(const Device& device);

}  // namespace flopcheck
