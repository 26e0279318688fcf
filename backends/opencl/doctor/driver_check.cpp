#include <cstdlib>

#include "backends/opencl/doctor/stored.hpp"
#include "backends/opencl/registrations/icd_files.hpp"
#include "bench/children/protocol.hpp"
#include "bench/os/shared_library.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {
namespace {

constexpr unsigned platform_version = 0x0901;
constexpr unsigned platform_name = 0x0902;
constexpr unsigned device_name = 0x102B;
constexpr unsigned device_version = 0x102F;
constexpr uint64_t all_device_types = 0xFFFFFFFF;
constexpr unsigned max_handles = 256;

// As ocl-icd does, this loads both and only then starts the first, if that is a driver too.
void load_first(const std::string& name, const std::string& driver) {
  const OpenLibrary library(name, OpenLibrary::Binding::lazy);
  const auto lookup =
      reinterpret_cast<void* (*)(const char*)>(library.find("clGetExtensionFunctionAddress"));
  if (lookup == nullptr) return;
  const OpenLibrary second(read_icd(driver).library, OpenLibrary::Binding::lazy);
  const auto platforms =
      reinterpret_cast<int (*)(unsigned, void**, unsigned*)>(lookup("clIcdGetPlatformIDsKHR"));
  unsigned count = 0;
  if (platforms != nullptr) platforms(0, nullptr, &count);
}

Platform describe_platform(const OpenLibrary& loader, void* handle) {
  const auto text = [&](const char* symbol, void* of, unsigned what) {
    size_t bytes = 0;
    loader.call(symbol, of, what, size_t{0}, nullptr, &bytes);
    std::vector<char> buffer(bytes + 1);
    loader.call(symbol, of, what, bytes, buffer.data(), nullptr);
    return trim(buffer.data()).substr(0, max_claim_bytes);
  };
  Platform platform{text("clGetPlatformInfo", handle, platform_name),
                    text("clGetPlatformInfo", handle, platform_version)};
  std::vector<void*> devices(max_handles);
  unsigned count = 0;
  const int status =
      loader.call("clGetDeviceIDs", handle, all_device_types, max_handles, devices.data(), &count);
  devices.resize(status == 0 ? std::min(count, max_handles) : 0);
  for (void* device : devices) {
    platform.devices.push_back(text("clGetDeviceInfo", device, device_name));
    platform.device_versions.push_back(text("clGetDeviceInfo", device, device_version));
  }
  return platform;
}

// With only `driver` registered, unless that is empty, and after `beside` has been loaded.
Listing list_platforms(const std::string& driver, const std::string& beside) {
  Listing listing{{}, driver, beside};
  if (!beside.empty()) load_first(beside, driver);
  const ScopedVariables alone(driver.empty() ? Properties() : variables_for_icd(driver));
  const OpenLibrary loader(opencl_library);
  listing.load_error = loader.error();
  if (!listing.load_error.empty()) return listing;

  std::vector<void*> handles(max_handles);
  unsigned count = 0;
  listing.status = loader.call("clGetPlatformIDs", max_handles, handles.data(), &count);
  handles.resize(listing.status == 0 ? std::min(count, max_handles) : 0);
  for (void* handle : handles) listing.platforms.push_back(describe_platform(loader, handle));
  // The loaders skip a driver without a word, so ask the dynamic linker.
  if (handles.empty() && !driver.empty()) {
    listing.load_error = OpenLibrary(read_icd(driver).library, OpenLibrary::Binding::lazy).error();
  }
  return listing;
}

}  // namespace

Reply opencl_check(const std::string& op, const RawJson& request) {
  if (op != "opencl") return std::nullopt;
  return to_stored(list_platforms(request.at("driver"), request.at("beside")));
}

}  // namespace flopcheck
