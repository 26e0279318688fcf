#include "bench/os/host.hpp"

#include <pwd.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <ctime>

#include "bench/os/linux/stat_file.hpp"

namespace flopcheck {
namespace {

using CpuMask = std::array<cpu_set_t, max_cpus / CPU_SETSIZE>;

double delay_s_of(const std::filesystem::path& thread) {
  const Strings nanoseconds = split(read_file(thread / "schedstat").value_or(""), " ");
  return nanoseconds.size() < 2 ? 0 : parse_number(nanoseconds[1]).value_or(0) * 1e-9;
}

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::vector<int> allowed_cpus(int thread) {
  CpuMask mask{};
  std::vector<int> cpus;
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return cpus;
  for (int cpu = 0; cpu < static_cast<int>(8 * sizeof mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void set_allowed_cpus(int thread, const std::vector<int>& cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(thread, sizeof mask, mask.data());
}

unsigned usable_cpu_count() {
  const auto allowed = static_cast<double>(allowed_cpus().size());
  const double count = std::min(allowed, std::floor(cpu_quota().value_or(allowed)));
  return static_cast<unsigned>(std::max(count, 1.0));
}

unsigned online_cpu_count() {
  return static_cast<unsigned>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

double main_thread_delay_s() {
  return delay_s_of("/proc/self");
}

CpuWaits cpu_waits() {
  double delay_s = 0;
  for (const auto& thread : list_folder("/proc/self/task")) delay_s += delay_s_of(thread);
  return {delay_s, delay_s};
}

std::string cpu_model() {
  for (const std::string& line : split(read_file("/proc/cpuinfo", 8192).value_or(""), "\n")) {
    if (line.starts_with("model name")) return trim(line.substr(line.find(':') + 1));
  }
  return machine_name() + " CPU";
}

std::string host_name() {
  return system_names().nodename;
}

std::string kernel_release() {
  return system_names().release;
}

std::string machine_name() {
  return system_names().machine;
}

uint64_t total_memory_bytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

uint64_t free_memory_bytes() {
  const auto available_kib = number_after(read_file("/proc/meminfo").value_or(""), "MemAvailable:");
  const double bytes =
      available_kib ? *available_kib * 1024 : static_cast<double>(total_memory_bytes());
  return static_cast<uint64_t>(std::min(bytes, cgroup_free_bytes().value_or(bytes)));
}

std::map<int, double> thread_times() {
  std::map<int, double> times;
  for (const auto& folder : list_folder("/proc/self/task")) {
    const auto thread = static_cast<int>(parse_count(folder.filename().string()).value_or(0));
    // The kernel's id for a thread's CPU clock, as pthread_getcpuclockid builds it.
    const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U);
    timespec time{};
    if (clock_gettime(clock, &time) != 0) continue;
    times[thread] = static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
  }
  return times;
}

int last_cpu(int thread) {
  const StatFile file("/proc/self/task/" + std::to_string(thread));
  return static_cast<int>(parse_count(file[StatFile::last_cpu]).value_or(-1));
}

unsigned own_process_id() {
  return getpid();
}

std::filesystem::path own_program() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

void run_confined(const std::vector<int>& cpus, const std::function<void()>& work) {
  if (cpus.empty()) return work();
  std::map<int, std::vector<int>> masks;
  for (const auto& [thread, seconds] : thread_times()) {
    masks[thread] = allowed_cpus(thread);
    set_allowed_cpus(thread, cpus);
  }
  work();
  for (const auto& [thread, mask] : masks) set_allowed_cpus(thread, mask);
}

std::optional<double> gpu_watchdog_s() {
  return std::nullopt;
}

std::string user_name() {
  const passwd* user = getpwuid(getuid());
  return user == nullptr ? "" : user->pw_name;
}

void prefer_huge_pages(void* data, uint64_t bytes) {
  size_t left = bytes;
  if (std::align(huge_page_bytes, huge_page_bytes, data, left) != nullptr)
    madvise(data, left, MADV_HUGEPAGE);
}

}  // namespace flopcheck
