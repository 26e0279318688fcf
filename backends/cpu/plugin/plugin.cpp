#include "backends/cpu/plugin/session.hpp"
#include "bench/os/host.hpp"

namespace flopcheck::cpu {
namespace {

struct Backend {
  static constexpr const char* name = "cpu";
  static constexpr const char* libraries = "eigen openblas mkl onednn onednn-matmul assembly";

  static kit::Pairs list_drivers() { return {{"native", "native"}}; }

  static std::vector<kit::Device> list_devices(const std::string& /*driver_key*/) {
    const InstructionSet set = choose_instruction_set();
    kit::Device device;
    device.driver = "native";
    device.driver_version = FLOPCHECK_VERSION;
    device.name = cpu_model();
    device.hardware_id = "cpu";
    device.architecture = set.name;
    device.numbers.type = FLOPCHECK_DEVICE_CPU;
    device.numbers.compute_units = usable_cpu_count();
    device.numbers.vector_width = set.vector_width;
    device.numbers.max_group_size = 1;
    device.numbers.memory_bytes = total_memory_bytes();
    device.numbers.max_buffer_bytes = device.numbers.memory_bytes;
    device.numbers.uses_host_memory = 1;
    device.numbers.features = FLOPCHECK_FEATURE_F64;
    return {device};
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& /*driver_key*/,
                                                uint32_t /*index*/) {
    return open_session(choose_instruction_set(), usable_cpu_count());
  }
};

}  // namespace
}  // namespace flopcheck::cpu

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::cpu::Backend>();
}
