#include "backends/opencl/registrations/loader.hpp"

namespace flopcheck {

std::string driver_in_library(const std::string& path) {
  constexpr std::pair<const char*, const char*> known[] = {
      {"libpocl", "pocl"},
      {"libRusticlOpenCL", "rusticl"},
      {"libMesaOpenCL", "clover"},
      {"liboclgrind", "oclgrind"},
      {"libnvidia-opencl", "nvidia"},
      {"libamdocl", "amd"},
      {"libigdrcl", "intel-gpu"},
      {"libintelocl_emu", "intel-fpga-emulator"},
      {"libintelocl", "intel-cpu"},
      {"nvopencl", "nvidia"},
      {"amdocl", "amd"},
      {"igdrcl", "intel-gpu"},
      {"IntelOpenCL", "intel-gpu"},
      {"intelocl64_emu", "intel-fpga-emulator"},
      {"intelocl", "intel-cpu"},
      {"OpenCLOn12", "openclon12"}};
  for (const auto& [start, name] : known) {
    if (file_name(path).starts_with(start)) return name;
  }
  return "";
}

}  // namespace flopcheck
