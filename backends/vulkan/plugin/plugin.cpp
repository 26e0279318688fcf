#include "backends/vulkan/plugin/device.hpp"
#include "backends/vulkan/plugin/drivers.hpp"
#include "backends/vulkan/plugin/session.hpp"

namespace flopcheck::vulkan {
namespace {

struct Backend {
  static constexpr const char* name = "vulkan";
  static constexpr const char* libraries = "";

  static kit::Pairs list_drivers() { return registered_drivers(); }

  static std::vector<kit::Device> list_devices(const std::string& driver_key) {
    const auto& [instance, handles] = start_driver(driver_key);
    std::vector<kit::Device> devices;
    devices.reserve(handles.size());
    for (VkPhysicalDevice handle : handles)
      devices.push_back(PhysicalDevice(instance, handle).describe());
    return devices;
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& driver_key, uint32_t index) {
    const auto& [instance, handles] = start_driver(driver_key);
    if (index >= handles.size()) throw kit::Failure(FLOPCHECK_ERROR, "the device has vanished");
    return open_session(instance, handles[index]);
  }
};

}  // namespace
}  // namespace flopcheck::vulkan

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::vulkan::Backend>();
}
