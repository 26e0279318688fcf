#include "bench/os/host.hpp"

#include <fmt/format.h>

#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"
#include "bench/os/shared_library.hpp"
#include "bench/os/windows/registry.hpp"
#include "bench/os/windows/win32.hpp"

namespace flopcheck {
namespace {

// A process stays in one group of at most so many CPUs.
constexpr int cpus_in_group = 64;

KAFFINITY mask_of(const std::vector<int>& cpus) {
  KAFFINITY mask = 0;
  for (const int cpu : cpus) mask |= cpu < cpus_in_group ? KAFFINITY{1} << cpu : 0;
  return mask;
}

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status;
}

}  // namespace

// No other thread's id is known here, since thread_times() gives none.
std::vector<int> allowed_cpus(int /*thread*/) {
  GROUP_AFFINITY affinity{};
  GetThreadGroupAffinity(GetCurrentThread(), &affinity);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < cpus_in_group; ++cpu) {
    if ((affinity.Mask & mask_of({cpu})) != 0) cpus.push_back(cpu);
  }
  return cpus;
}

void set_allowed_cpus(int /*thread*/, const std::vector<int>& cpus) {
  SetThreadAffinityMask(GetCurrentThread(), mask_of(cpus));
}

void run_confined(const std::vector<int>& cpus, const std::function<void()>& work) {
  if (cpus.empty()) return work();
  const KAFFINITY former = mask_of(allowed_cpus());
  SetProcessAffinityMask(GetCurrentProcess(), mask_of(cpus));
  work();
  SetProcessAffinityMask(GetCurrentProcess(), former);
}

unsigned usable_cpu_count() {
  return std::max(static_cast<unsigned>(allowed_cpus().size()), 1U);
}

unsigned online_cpu_count() {
  return std::max<unsigned>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

double main_thread_delay_s() {
  return 0;
}

CpuWaits cpu_waits() {
  FILETIME idle{}, kernel_and_idle{}, user{};
  if (GetSystemTimes(&idle, &kernel_and_idle, &user) == 0) return {};
  const double all_s = seconds_of(kernel_and_idle) + seconds_of(user);
  const double ours_or_idle_s = process_cpu_s() + seconds_of(idle);
  // Where we may use every CPU, the time that others got is the time that we were kept from one.
  // Others held all CPUs at once for at least the elapsed time minus our own and the idle time.
  return {usable_cpu_count() < online_cpu_count() ? 0 : all_s - ours_or_idle_s,
          all_s / online_cpu_count() - ours_or_idle_s};
}

std::string cpu_model() {
  const std::string name = trim(
      RegistryKey(R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)").text("ProcessorNameString"));
  return name.empty() ? machine_name() + " CPU" : name;
}

std::string host_name() {
  std::array<char, 1024> name{};
  DWORD size = name.size();
  GetComputerNameExA(ComputerNameDnsHostname, name.data(), &size);
  return name.data();
}

std::string user_name() {
  return environment_text("USERNAME");
}

// GetVersionEx gives what the manifest asks for, and not the truth.
std::string kernel_release() {
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  system_function<LONG(OSVERSIONINFOW*)>("RtlGetVersion")(&version);
  return fmt::format("Windows {}.{}.{}", version.dwMajorVersion, version.dwMinorVersion,
                     version.dwBuildNumber);
}

std::string machine_name() {
  return "x86_64";
}

uint64_t total_memory_bytes() {
  return memory_status().ullTotalPhys;
}

// Windows refuses memory that the page file could not back.
uint64_t free_memory_bytes() {
  const MEMORYSTATUSEX status = memory_status();
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

std::map<int, double> thread_times() {
  return {};
}

int last_cpu(int /*thread*/) {
  return -1;
}

std::optional<double> gpu_watchdog_s() {
  constexpr DWORD default_delay_s = 2;
  const RegistryKey settings(R"(SYSTEM\CurrentControlSet\Control\GraphicsDrivers)");
  if (settings.number("TdrLevel") == DWORD{0}) return std::nullopt;
  return std::max<DWORD>(settings.number("TdrDelay").value_or(default_delay_s), 1);
}

unsigned own_process_id() {
  return GetCurrentProcessId();
}

std::filesystem::path own_program() {
  return file_holding(GetModuleHandleA(nullptr));
}

// Windows has no control groups.
std::optional<double> cpu_quota(const std::filesystem::path& /*root*/) {
  return std::nullopt;
}

double throttled_periods(const std::filesystem::path& /*root*/) {
  return 0;
}

// Windows gives large pages only to an account that an administrator has given that right.
void prefer_huge_pages(void* /*data*/, uint64_t /*bytes*/) {}

}  // namespace flopcheck
