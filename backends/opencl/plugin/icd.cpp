#include "backends/opencl/plugin/icd.hpp"

#include <cctype>
#include <set>

#include "backends/opencl/registrations/icd_files.hpp"
#include "bench/os/files.hpp"

namespace flopcheck::opencl {

std::string driver_name(const std::string& platform_or_file) {
  // The first fragment that occurs in the lower-cased text decides.
  static const kit::Pairs known = {
      {"portable computing language", "pocl"},
      {"pocl", "pocl"},
      {"rusticl", "rusticl"},
      {"clover", "clover"},
      {"mesa", "clover"},
      {"oclgrind", "oclgrind"},
      {"openclon12", "openclon12"},
      {"nvidia", "nvidia"},
      {"fpga emulation", "intel-fpga-emulator"},
      {"amd accelerated", "amd"},
      {"amdocl", "amd"},
      {"intel(r) opencl graphics", "intel-gpu"},
      {"intel(r) opencl hd graphics", "intel-gpu"},
      {"intel(r) opencl", "intel-cpu"},
      {"intel(r) cpu runtime", "intel-cpu"},
      {"intel-ocl-cpu", "intel-cpu"},
  };
  std::string text = lower_case(platform_or_file);
  for (const auto& [fragment, name] : known) {
    if (text.find(fragment) != std::string::npos) return name;
  }
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  const std::string name = join(split(text, " "), "-");
  return name.empty() ? "unnamed" : name;
}

kit::Pairs registered_drivers() {
  kit::Pairs drivers;
  std::set<std::string> libraries;
  for (const std::string& key : registered_keys()) {
    const std::string library = read_icd(key).library;
    const std::string real = real_path(library);
    const std::string file = real.empty() ? library : real;
    if (library.empty() || libraries.insert(file).second) {
      // A damaged file is best known by its own name.
      const std::string name = trim(library) == library ? driver_in_library(file) : "";
      drivers.emplace_back(
          key, name.empty() ? driver_name(std::filesystem::path(key).stem().string()) : name);
    }
  }
  return drivers;
}

std::vector<cl::Device> load_driver(const std::string& key) {
  std::vector<cl::Device> devices;
  std::set<cl_platform_id> seen;  // A loader that honours both variables lists the platform twice.
  for (const cl::Platform& platform : platforms_of(key)) {
    if (!seen.insert(platform()).second) continue;
    std::vector<cl::Device> own;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    } catch (const cl::Error& error) {
      if (error.err() != CL_DEVICE_NOT_FOUND) throw;
    }
    devices.insert(devices.end(), own.begin(), own.end());
  }
  if (devices.empty()) throw kit::Failure(FLOPCHECK_ABSENT, "the driver offers no device");
  return devices;
}

}  // namespace flopcheck::opencl
