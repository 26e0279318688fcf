#include "backends/vulkan/plugin/drivers.hpp"

#include <set>

#include "backends/vulkan/manifests/known_drivers.hpp"
#include "backends/vulkan/manifests/manifests.hpp"

namespace flopcheck::vulkan {
namespace {

Instance create_instance(const Icd& driver, PFN_vkGetInstanceProcAddr lookup) {
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(lookup(nullptr, "vkCreateInstance"));
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "flopcheck",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance handle = nullptr;
  const VkResult result =
      create == nullptr ? VK_ERROR_INCOMPATIBLE_DRIVER : create(&info, nullptr, &handle);
  if (result == VK_SUCCESS) return {lookup, handle};
  // The loader skips a broken driver without a word, so ask the dynamic linker what went wrong.
  const OpenLibrary library(driver.library, OpenLibrary::Binding::lazy);
  if (library.error().empty()) throw failure_of("vkCreateInstance", result);
  throw kit::Failure(FLOPCHECK_ABSENT, library.error());
}

StartedDriver start(const std::string& key) {
  const SharedLibrary loader(vulkan_library, FLOPCHECK_ABSENT);
  const Icd driver = read_driver_manifest(key);
  if (!driver.readable)
    throw kit::Failure(FLOPCHECK_ABSENT, key + " is not there, or is no manifest of a driver");
  const Instance instance = create_instance(driver, entry_to(driver, loader));
  return {instance, listed<VkPhysicalDevice>(instance.vkEnumeratePhysicalDevices, instance.handle)};
}

}  // namespace

kit::Pairs registered_drivers() {
  if (!OpenLibrary(vulkan_library).error().empty()) return {{vulkan_library, "loader"}};
  kit::Pairs drivers;
  std::set<std::string> libraries;
  for (const Icd& driver : find_vulkan_drivers(LibrarySearch())) {
    if (!driver.readable || libraries.insert(driver_file_of(driver)).second)
      drivers.emplace_back(driver.key, vulkan_driver_name(driver));
  }
  return drivers;
}

const StartedDriver& start_driver(const std::string& key) try {
  static const StartedDriver driver = start(key);
  return driver;
} catch (const kit::Failure& failure) {
  throw kit::Failure(FLOPCHECK_ABSENT, failure.what(), failure.code());
}

}  // namespace flopcheck::vulkan
