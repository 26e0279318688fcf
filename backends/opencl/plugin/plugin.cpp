#include "backends/opencl/plugin/amd.hpp"
#include "backends/opencl/plugin/device.hpp"
#include "backends/opencl/plugin/errors.hpp"
#include "backends/opencl/plugin/icd.hpp"
#include "backends/opencl/plugin/session.hpp"

namespace flopcheck::opencl {
namespace {

struct Backend {
  static constexpr const char* name = "opencl";
  static constexpr const char* libraries = "clblast";

  static kit::Pairs list_drivers() { return registered_drivers(); }

  static std::vector<kit::Device> list_devices(const std::string& driver_key) {
    return checked([&] {
      std::vector<kit::Device> devices;
      for (const cl::Device& device : load_driver(driver_key)) devices.push_back(describe(device));
      complete_from_kernel(devices);
      return devices;
    });
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& driver_key, uint32_t index) {
    return checked([&] {
      const std::vector<cl::Device> devices = load_driver(driver_key);
      if (index >= devices.size()) throw kit::Failure(FLOPCHECK_ERROR, "the device has vanished");
      return open_session(devices[index]);
    });
  }
};

}  // namespace
}  // namespace flopcheck::opencl

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::opencl::Backend>();
}
