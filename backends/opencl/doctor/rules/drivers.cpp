// OpenCL drivers that spoil each other, and the settings of pocl and rusticl.
#include <fmt/format.h>

#include "backends/opencl/doctor/listing.hpp"
#include "bench/judge/rules/slow_device.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

Diagnoses blocks_all(const Run& run) {
  const Listing* ordinary = ordinary_listing(run);
  Diagnoses found;
  for (const Driver& driver : opencl_drivers(run.inventory)) {
    if (ordinary == nullptr || ordinary->outcome == Outcome::ok ||
        driver.outcome != ordinary->outcome)
      continue;
    found.push_back(
        {.subject = driver_subject(driver),
         .summary = fmt::format("the driver {} {} every OpenCL program as it starts", driver.name,
                                driver.outcome == Outcome::timeout ? "hangs" : "crashes"),
         .evidence =
             "alone, " + driver.detail + "; a program that loads all drivers " + ordinary->detail,
         .fix = run.machine.windows
                    ? ""
                    : "rename " + driver.key +
                          " so that it does not end in .icd, and reinstall that driver",
         .disables = {driver_subject(driver)}});
  }
  return found;
}

std::string experiment_text(const Listing& listing) {
  return "after " + listing.beside + " is loaded, " +
         (listing.outcome != Outcome::ok ? "the program " + listing.detail
          : listing.load_error.empty()   ? "it offers no device"
                                         : "it does not load: " + listing.load_error);
}

Diagnoses drivers_clash(const Run& run) {
  const auto lost = lost_drivers(run);
  if (lost.empty() || ordinary_listing(run)->outcome == Outcome::ok) return {};
  Diagnosis cause{
      .subject = opencl_subject,
      .summary =
          "these OpenCL drivers work alone, but a program that loads them all crashes or hangs",
      .evidence = "an ordinary program " + ordinary_listing(run)->detail,
      .likely = true};
  for (const Driver* driver : lost) {
    const Listing* proof = failed_experiment(run, *driver);
    if (proof == nullptr || proof->outcome == Outcome::ok) continue;
    cause.evidence =
        driver->name + " (" + driver->key + ") works alone; " + experiment_text(*proof);
    cause.likely = false;
    break;
  }
  // One slow start proves nothing.
  if (cause.likely && ordinary_listing(run)->outcome != Outcome::crashed)
    cause.effect = Effect::inconclusive;
  return {cause};
}

Diagnoses driver_vanishes(const Run& run) {
  Diagnoses found;
  for (const Driver* driver : lost_drivers(run)) {
    if (ordinary_listing(run)->outcome != Outcome::ok) break;
    const Icd* icd = find_icd(run, driver->key);
    // The other loader's reading of a second line has its own finding.
    if (icd->bytes.size() > icd->library.size() + 1 && opencl_facts(run).loader.kind == "khronos")
      continue;
    const Listing* proof = failed_experiment(run, *driver);
    Diagnosis cause{
        driver->devices.front(),
        "the driver " + driver->name + " works alone, and vanishes in an ordinary C++ program",
        proof == nullptr
            ? "with all drivers loaded, \"" + driver->devices.front().name + "\" is not listed"
            : experiment_text(*proof)};
    cause.likely = proof == nullptr;
    if (proof != nullptr && proof->beside == cpp_runtime) {
      cause.fix =
          "put the libstdc++.so.6 that came with the driver first on the library path, or install "
          "a build of the driver for this system";
    }
    found.push_back(cause);
  }
  return found;
}

const Driver* driver_named(const Run& run, std::string_view name) {
  const auto drivers = opencl_drivers_named(name, run);
  return drivers.empty() ? nullptr : drivers.front();
}

Diagnoses rusticl_not_enabled(const Run& run) {
  static const std::map<std::string, std::string> by_kernel_driver = {
      {"amdgpu", "radeonsi"}, {"i915", "iris"}, {"xe", "iris"}, {"nouveau", "nouveau"}};
  const Driver* rusticl = driver_named(run, "rusticl");
  if (rusticl == nullptr || is_fault(rusticl->outcome)) return {};
  Diagnosis cause{.subject = opencl_subject, .effect = Effect::warn};
  Strings missing;
  for (const Card& gpu : cards_on_bus(run)) {
    const auto mesa = by_kernel_driver.find(gpu.driver);
    const Node* node = find_node(run, gpu.render_node);
    if (gpu.reach != Reach::unreached || mesa == by_kernel_driver.end() ||
        (node != nullptr && !node->error.empty()) ||
        mentions(variable(run, "RUSTICL_ENABLE").value_or(""), mesa->second)) {
      continue;
    }
    add_once(missing, mesa->second);
    append(cause.disables, {opencl_subject, gpu});
    cause.summary = "rusticl is not enabled for " + gpu.name;
  }
  if (missing.empty()) return {};
  const Strings setting = settings(run, {"RUSTICL_ENABLE"});
  cause.evidence = (setting.empty() ? "RUSTICL_ENABLE is not set" : setting.front()) +
                   ", and it must name each of Mesa's drivers that is to be used";
  cause.fix = "set RUSTICL_ENABLE=" + join(missing, ",") +
              "; for a systemd service, set it in the unit file";
  return {cause};
}

Diagnoses pocl_no_device(const Run& run) {
  const Driver* pocl = driver_named(run, "pocl");
  if (pocl == nullptr || pocl->outcome != Outcome::absent) return {};
  const Strings suspects = settings(run, {"POCL_DEVICES", "POCL_CACHE_DIR"});
  return {{.subject = opencl_subject,
           .summary = suspects.empty() ? "pocl offers no device, because it has no cache folder"
                                       : "a setting leaves pocl without a device",
           .evidence = suspects.empty() ? "it loads and offers none" : join(suspects, "; "),
           .fix = suspects.empty() ? "set POCL_CACHE_DIR to a folder that can be written" : "",
           .likely = true,
           .disables = {opencl_subject}}};
}

Diagnoses pocl_few_threads(const DeviceRun& measured, const Run& run) {
  const unsigned usable = run.measured.reference.threads;
  const Strings caps = settings(run, {"POCL_DEVICES", "POCL_MAX_PTHREAD_COUNT",
                                      "POCL_CPU_MAX_CU_COUNT", "POCL_MAX_COMPUTE_UNITS"});
  const Device& device = measured.device;
  if (device.driver != "pocl" || device.type != DeviceType::cpu || device.compute_units >= usable ||
      caps.empty())
    return {};
  return {{.subject = device,
           .summary = fmt::format("{} uses {} of {}", device_label(device), device.compute_units,
                                  counted(usable, "CPU")),
           .evidence = join(caps, "; ") + "; its device is \"" + device.name + "\"",
           .effect = unless(device.compute_units == 1, Effect::note),
           .slows = {device}}};
}

Diagnoses pocl_unknown_cpu(const Run& run) {
  Diagnoses found;
  for (const FailedRow& row : rows_mentioning(run, "unknown target CPU")) {
    const Device& device = row.device.device;
    found.push_back(cause_of(
        {row}, device, "the compiler of " + device_label(device) + " is older than this CPU"));
  }
  return found;
}

constexpr FindingKind opencl_driver_table[] = {
    {"opencl-driver-blocks-all", Effect::fail, blocks_all, "crash hang",
     "One driver crashes or hangs as it starts, and with it every program that lists platforms.",
     Fix("unregister that driver, and reinstall it", "uninstall that driver, or install it again")},
    {"opencl-drivers-clash", Effect::fail, drivers_clash, "llvm-clash crash hang",
     "Drivers that work alone crash or hang when one program loads them together.",
     Fix("give each program one driver through OCL_ICD_VENDORS, or install builds that keep their "
         "LLVM private",
         "uninstall the OpenCL drivers that you do not need, and install the newest of the "
         "others")},
    {"opencl-driver-vanishes", Effect::warn, driver_vanishes, "cl-1001 cl-1 old-runtime",
     "A driver works alone, and has no device beside another driver or the system's C++ runtime.",
     Fix("give the program only this driver through OCL_ICD_VENDORS, or remove the other one",
         "install the driver again, which brings a newer OpenCL.dll")},
    {"rusticl-not-enabled", Effect::warn, rusticl_not_enabled, "cl-1",
     "Mesa's rusticl could drive a GPU that nothing else reaches, and was not told to.",
     "set RUSTICL_ENABLE to the name of Mesa's driver for the GPU"},
    {"pocl-no-device", Effect::warn, pocl_no_device, "cl-1", "pocl loads and offers no device.",
     "unset POCL_DEVICES, whose names change between versions, and set POCL_CACHE_DIR to a folder "
     "that can be written"},
    {"pocl-few-threads", Effect::warn, for_devices<pocl_few_threads>, "slow",
     "A variable limits pocl to one thread. Any other limit is a `note`.", "unset that variable"},
    {"pocl-unknown-cpu", Effect::fail, pocl_unknown_cpu, "unknown-cpu",
     "The LLVM inside pocl does not know this CPU, so no kernel builds.",
     "install a pocl that is built with a newer LLVM"},
};

}  // namespace

Diagnoses slow_first_platform(const Run& run) {
  const Listing* listing = ordinary_listing(run);
  if (listing == nullptr || listing->platforms.empty()) return {};
  const Platform& platform = listing->platforms.front();
  const std::string seen = "the first platform is " + platform.name + ", with ";
  if (platform.devices.empty())
    return judge_default_device(run, "opencl", nullptr, seen + "no device");
  for (const Device& device : devices_of(run.inventory)) {
    if (device.backend == "opencl" && device.name == platform.devices.front())
      return judge_default_device(run, "opencl", &device, seen + "\"" + device.name + "\"");
  }
  return {};
}

extern constexpr Topic opencl_drivers_topic = {110, "OpenCL's drivers", opencl_driver_table};

}  // namespace flopcheck
