// What only Linux's kernel tells: device files, its log, and the sensors and links in sysfs.
#include "bench/machine/host/surroundings.hpp"

namespace flopcheck {

std::vector<Node> try_gpu_nodes() {
  return {};
}

std::optional<std::vector<KernelEvent>> read_kernel_log() {
  return std::nullopt;
}

Properties read_gpu_sensors(const std::string& /*address*/) {
  return {};
}

Properties read_pcie_path(const std::string& /*address*/) {
  return {};
}

}  // namespace flopcheck
