#include "bench/machine/host/surroundings.hpp"

#include "bench/machine/host/windows/adapters.hpp"
#include "bench/machine/libraries/loadable.hpp"
#include "bench/machine/libraries/windows/toolkits.hpp"
#include "bench/os/files.hpp"
#include "bench/os/host.hpp"
#include "bench/os/windows/registry.hpp"

namespace flopcheck {
namespace {

std::string cpp_runtime_version() try {
  return read_loadable(BinaryFile(environment_text("SystemRoot") + "/System32/msvcp140.dll"))
      .file_version;
} catch (const BadFile&) {
  return "";
}

// Each value's name is a program, and its text a list of settings.
Strings power_saving_programs() {
  const RegistryKey choices(R"(Software\Microsoft\DirectX\UserGpuPreferences)", HKEY_CURRENT_USER);
  Strings programs;
  for (const std::string& name : choices.value_names()) {
    if (mentions(choices.text(name), "GpuPreference=1;")) programs.push_back(real_path(name));
  }
  std::erase(programs, "");
  return programs;
}

bool runs_on_battery() {
  SYSTEM_POWER_STATUS power{};
  return GetSystemPowerStatus(&power) != 0 && power.ACLineStatus == 0;
}

bool has_frameview() {
  return std::ranges::any_of(
      RegistryKey(R"(SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall)").subkey_names(),
      [](const std::string& name) { return mentions(lower_case(name), "frameviewsdk"); });
}

}  // namespace

Machine read_system() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  WindowsFacts windows{.toolkits = installed_toolkits(),
                       .cpp_runtime = cpp_runtime_version(),
                       .watchdog_s = gpu_watchdog_s(),
                       .power_saving_programs = power_saving_programs(),
                       .has_frameview = has_frameview(),
                       .commit_limit_bytes = memory.ullTotalPageFile,
                       .commit_free_bytes = memory.ullAvailPageFile};
  Machine machine{.host = {.kernel = kernel_release(),
                           .online_cpus = online_cpu_count(),
                           .allowed_cpus = usable_cpu_count(),
                           .on_battery = runs_on_battery()}};
  for (const PresentAdapter& one : list_adapters()) {
    machine.pci.push_back(one.device);
    windows.adapters.push_back(one.adapter);
  }
  machine.windows = windows;
  return machine;
}

}  // namespace flopcheck
