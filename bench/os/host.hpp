// What this process may use of the host.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace flopcheck {

// The most that Linux can be configured for.
inline constexpr int max_cpus = 8192;

// The CPUs in a thread's affinity mask; thread 0 is the caller. Empty if the thread has gone.
std::vector<int> allowed_cpus(int thread = 0);
void set_allowed_cpus(int thread, const std::vector<int>& cpus);
// Keeps all this process's threads to these CPUs meanwhile. With none, it changes nothing.
void run_confined(const std::vector<int>& cpus, const std::function<void()>& work);

// How many busy threads the affinity mask and the CPU quota allow; at least 1.
unsigned usable_cpu_count();
unsigned online_cpu_count();

// How long the main thread has been ready to run and had no CPU; 0 if the kernel does not tell.
double main_thread_delay_s();

// Counters, of which only a rise between two readings means something.
struct CpuWaits {
  // The wait for a CPU, summed over our threads. Windows reports only the time that others got.
  double of_threads_s = 0;
  // The time in which there was no CPU for us. Windows tells when others had them all.
  double crowded_s = 0;
};
CpuWaits cpu_waits();

std::string cpu_model();
std::string host_name();
std::string user_name();
std::string kernel_release();
// "x86_64"
std::string machine_name();

uint64_t total_memory_bytes();
// What can be allocated now without swapping or passing a control group's limit.
uint64_t free_memory_bytes();

// The CPU seconds of each of this process's threads, by thread id. Empty on Windows, whose clock
// is too coarse to tell them apart.
std::map<int, double> thread_times();

// The CPU that a thread last ran on; -1 if that is not known.
int last_cpu(int thread);

// How long a GPU may spend in one launch before the system resets it; nothing if it never does.
std::optional<double> gpu_watchdog_s();

unsigned own_process_id();
// The file of the running program.
std::filesystem::path own_program();

// The limits of control groups, version 1 or 2. `root` stands for "/".
// In CPUs: 1.5 for 150 ms in every 100. Nothing if there is no quota.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

// In how many periods a quota has stopped this process's groups.
double throttled_periods(const std::filesystem::path& root = "/");

// How many processes and threads there may be. Nothing if there is no limit.
std::optional<double> cgroup_process_limit(const std::filesystem::path& root = "/");

// What can still be allocated, counting file cache as free. Nothing if there is no limit.
std::optional<double> cgroup_free_bytes(const std::filesystem::path& root = "/");

// Huge pages spare a large product its TLB misses.
inline constexpr uint64_t huge_page_bytes = 2 << 20;
// From here on NumPy too asks for them.
inline constexpr uint64_t min_huge_bytes = 4 << 20;

// A hint, for memory that has not been touched yet.
void prefer_huge_pages(void* data, uint64_t bytes);

}  // namespace flopcheck
