// The OpenCL drivers that Windows' registry names.
#include <fmt/format.h>

#include "backends/opencl/doctor/listing.hpp"
#include "bench/base/shell.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

// Its id before it lists a device, and its devices' ids.
Subjects subjects_of_driver(const Driver& driver) {
  Subjects subjects = {driver_subject(driver)};
  for (const Device& device : driver.devices) subjects.emplace_back(device);
  return subjects;
}

std::string removal_of(const Icd& icd) {
  return fix_with("as an administrator, delete the entry",
                  command_line({"reg", "delete", std::string("HKLM\\") + opencl_vendors_key, "/v",
                                replaced(icd.key, "/", "\\"), "/f"},
                               System::windows));
}

Diagnoses registration_stale(const Run& run) {
  if (ordinary_listing(run) == nullptr) return {};
  const std::vector<Icd>& icds = opencl_facts(run).icds;
  Diagnoses found;
  for (const Icd& icd : icds) {
    const bool is_listed = icd.source == opencl_vendors_key;
    const std::string name = driver_in_library(icd.key);
    const auto current = std::ranges::find_if(icds, [&](const Icd& other) {
      return find_adapter(run, other.source) != nullptr && !other.real_path.empty() &&
             !name.empty() && driver_in_library(other.key) == name;
    });
    if (icd.real_path.empty()) {
      // The loader passes over it, so it harms only if a GPU is left without a driver.
      found.push_back(
          {.subject = opencl_subject,
           .summary = file_name(icd.key) + " is registered for OpenCL, and is not there",
           .evidence = icd.source + " names " + icd.key,
           .fix = is_listed                                  ? removal_of(icd)
                  : find_adapter(run, icd.source) != nullptr ? "install that GPU's driver again"
                                                             : "correct the path in " + icd.source,
           .effect = unless(!is_listed, Effect::note),
           .disables = {card_at(icd.source)}});
    } else if (is_listed && current != icds.end()) {
      const bool same_file = current->real_path == icd.real_path;
      Diagnosis& cause = found.emplace_back(Diagnosis{
          .subject = opencl_subject,
          .summary =
              "the OpenCL driver " + name + " is registered twice, so its devices can count twice",
          .evidence = fmt::format("{} names {}, and the GPU at {} names {}", icd.source, icd.key,
                                  current->source, same_file ? "it too" : current->key),
          .fix = removal_of(icd),
          .effect = unless(!same_file, Effect::note)});
      for (const Driver& driver : opencl_drivers(run.inventory)) {
        if (driver.key == icd.key && !same_file) cause.disables = subjects_of_driver(driver);
      }
    }
  }
  return found;
}

Diagnoses on_direct3d(const Run& run) {
  Diagnoses found;
  const std::vector<Device> devices = devices_of(run.inventory);
  for (const Driver* driver : opencl_drivers_named("openclon12", run)) {
    Strings without_own;
    for (const Device& gpu : driver->devices) {
      const auto is_makers = [&](const Device& other) {
        return other.driver != gpu.driver && other.type != DeviceType::cpu &&
               other.vendor_id == gpu.vendor_id;
      };
      if (gpu.type != DeviceType::cpu && std::ranges::none_of(devices, is_makers) &&
          contains(std::array{vendor_nvidia, vendor_amd, vendor_intel}, gpu.vendor_id))
        without_own.push_back(gpu.name);
    }
    const Subjects subjects = subjects_of_driver(*driver);
    found.push_back(
        {.subject = opencl_subject,
         .summary = without_own.empty()
                        ? "Microsoft's OpenCLOn12 offers OpenCL devices too, through Direct3D"
                        : "OpenCL reaches " + join(without_own, ", ") + " only through Direct3D",
         .evidence = driver->key + " is installed",
         .fix = without_own.empty() ? "if a program takes it or crashes in it, uninstall the "
                                      "OpenCL Compatibility Pack in Settings > Apps"
                                    : "",
         .effect = unless(!without_own.empty(), Effect::note),
         .disables = subjects,
         .slows = subjects});
  }
  return found;
}

Diagnoses lacks_dll(const Run& run) {
  const char* no_tbb = "Cannot load TBB";
  Diagnoses found;
  for (const Driver& driver : opencl_drivers(run.inventory)) {
    std::string seen = driver.detail;
    for (const DeviceRun& device : run.devices) {
      if (device.device.driver_key != driver.key || !has_fault(device)) continue;
      for (const Result& row : device.results) {
        if (mentions(row.detail, no_tbb)) seen = row.detail;
      }
      if (mentions(device.driver_output, no_tbb))
        seen = "it printed: " + trim(device.driver_output);
    }
    const bool is_tbb = mentions(seen, no_tbb);
    if (!is_tbb && !mentions(seen, "(error 126)")) continue;
    found.push_back({.subject = driver_subject(driver),
                     .summary = "the OpenCL driver " + driver.name + " lacks " +
                                (is_tbb ? "Intel's TBB library" : "a DLL that it needs"),
                     .evidence = seen,
                     .fix = is_tbb ? "put tbb12.dll and tbbmalloc.dll into " +
                                         folder_name(driver.key) +
                                         ", or install the runtime with Intel's installer"
                                   : "",
                     .disables = subjects_of_driver(driver)});
  }
  return found;
}

constexpr FindingKind windows_opencl_table[] = {
    {"opencl-registration-stale", Effect::warn, registration_stale, "duplicate cl-1001 crash",
     "The registry names an OpenCL driver that is gone, or an old copy beside the GPU's own. A "
     "leftover that the loader passes over is a `note`.",
     "delete the entry, or install the driver again"},
    {"opencl-on-direct3d", Effect::warn, on_direct3d, "on-direct3d crash",
     "Microsoft's OpenCLOn12 is a GPU's only OpenCL driver. Beside the maker's own it is a `note`.",
     "install the driver from the GPU's maker"},
    {"opencl-dll-missing", Effect::fail, lacks_dll, "tbb cl-1001 cl-11",
     "An OpenCL driver is there, and a DLL that it needs is not.",
     "install that driver again, and the latest Visual C++ Redistributable"},
};

}  // namespace

extern constexpr Topic windows_opencl_topic = {105, "OpenCL on Windows", windows_opencl_table,
                                               System::windows};

}  // namespace flopcheck
