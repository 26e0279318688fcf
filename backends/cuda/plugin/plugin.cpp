#include "backends/cuda/plugin/device.hpp"
#include "backends/cuda/plugin/session.hpp"
#include "bench/machine/driver_libraries.hpp"

namespace flopcheck::cuda {
namespace {

struct Backend {
  static constexpr const char* name = "cuda";
  static constexpr const char* libraries = "cublas cudnn";
  static constexpr const char* standard_libraries = "cublas";
  static constexpr const char* checks = "ptx-compile peer-copy";

  static kit::Pairs list_drivers() { return {{cuda_library, "nvidia"}}; }

  static std::vector<kit::Device> list_devices(const std::string& /*driver_key*/) {
    std::vector<kit::Device> devices(device_count());
    for (uint32_t index = 0; index < devices.size(); ++index) {
      devices[index] = describe(device_at(index));
    }
    return devices;
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& /*driver_key*/, uint32_t index) {
    return open_session(index);
  }
};

}  // namespace
}  // namespace flopcheck::cuda

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::cuda::Backend>();
}
