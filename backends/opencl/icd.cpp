#include "backends/opencl/icd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "backends/opencl/errors.hpp"
#include "backends/shared_library.hpp"
#include "bench/facts/files.hpp"
#include "bench/model/text.hpp"

namespace flopcheck::opencl {
namespace {

namespace fs = std::filesystem;

// No path is longer.
constexpr size_t max_icd_bytes = 4096;

std::vector<std::string> icd_files_in(const fs::path& folder) {
  std::vector<std::string> files;
  for (const fs::path& path : list_folder(folder)) {
    if (path.extension() == ".icd") files.push_back(path);
  }
  return files;
}

// The union of what ocl-icd and the Khronos loader would load.
std::vector<std::string> driver_keys() {
  std::vector<std::string> keys = split(environment_text("OCL_ICD_FILENAMES"), ":");
  fs::path folder = environment_text("OPENCL_VENDOR_PATH");
  if (folder.empty()) folder = "/etc/OpenCL/vendors";
  const std::string vendors = environment_text("OCL_ICD_VENDORS");
  std::error_code ignored;
  if (vendors.empty() || fs::is_directory(vendors, ignored)) {
    const auto files = icd_files_in(vendors.empty() ? folder : fs::path(vendors));
    keys.insert(keys.end(), files.begin(), files.end());
  } else if (vendors.ends_with(".icd") && vendors.find('/') == std::string::npos &&
             fs::exists(folder / vendors, ignored)) {
    keys.push_back(folder / vendors);
  } else {
    keys.push_back(vendors);
  }
  return keys;
}

// Like the loaders, keeps everything before the first line feed, a carriage return included.
std::string library_of(const std::string& key) {
  if (!key.ends_with(".icd")) return key;
  const std::string text = read_file(key, max_icd_bytes).value_or("");
  return text.substr(0, text.find('\n'));
}

// The loaders skip a broken driver without a word, so ask the dynamic linker what went wrong.
[[noreturn]] void explain_missing_platform(const std::string& key, const std::string& library) {
  if (library.empty()) throw kit::Failure(FLOPCHECK_ERROR, key + " is empty or cannot be read");
  const SharedLibrary driver(library, FLOPCHECK_ERROR);
  driver.require<void*>("clGetExtensionFunctionAddress");
  throw kit::Failure(FLOPCHECK_ABSENT, "the driver loads and offers no platform");
}

}  // namespace

std::string driver_name(const std::string& platform_or_file) {
  // The first fragment that occurs in the lower-cased text decides.
  static const kit::Pairs known = {
      {"portable computing language", "pocl"},
      {"pocl", "pocl"},
      {"rusticl", "rusticl"},
      {"clover", "clover"},
      {"mesa", "clover"},
      {"oclgrind", "oclgrind"},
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
  for (const std::string& key : driver_keys()) {
    const std::string library = library_of(key);
    std::error_code missing;
    const fs::path real = fs::canonical(library, missing);
    if (library.empty() || libraries.insert(missing ? library : real.string()).second) {
      drivers.emplace_back(key, driver_name(fs::path(key).stem()));
    }
  }
  return drivers;
}

std::vector<cl::Device> load_driver(const std::string& key) {
  // ocl-icd loads the one file or library that OCL_ICD_VENDORS names. The Khronos loader finds no
  // folder there and loads OCL_ICD_FILENAMES alone. Neither needs anything written to disk.
  const std::string library = library_of(key);
  if (library.empty()) explain_missing_platform(key, library);
  setenv("OCL_ICD_VENDORS", key.c_str(), 1);
  setenv("OCL_ICD_FILENAMES", library.c_str(), 1);

  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    explain_missing_platform(key, library);
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);

  std::vector<cl::Device> devices;
  std::set<cl_platform_id> seen;  // A loader that honours both variables lists the platform twice.
  for (const cl::Platform& platform : platforms) {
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
