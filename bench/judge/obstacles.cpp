#include "bench/judge/obstacles.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "bench/machine/gpu_memory.hpp"

namespace flopcheck {
namespace {

// Under these, a driver that holds a compiler may die without a word. pocl needs 0.6 GB on two
// CPUs, and each further thread reserves a stack and a heap.
constexpr double tight_memory_bytes = 2e9;
constexpr double tight_memory_bytes_per_cpu = 72 << 20;
constexpr double tight_stack_bytes = 1 << 20;
constexpr double tight_disk_bytes = 16 << 20;
constexpr double tight_open_files = 32;
constexpr double tight_processes = 32;
constexpr double tight_processes_per_cpu = 4;

constexpr std::string_view memory_words =
    "failed to map segment|cannot map zero-fill|annot allocate|bad_alloc|ut of memory|Not enough "
    "memory|out of host memory|OUT_OF_HOST_MEMORY|OUT_OF_MEMORY|"
    "ERROR_OPERATING_SYSTEM";
// What a refused thread or process gives, for want of memory too.
constexpr std::string_view thread_words = "Resource temporarily unavailable";
// Also what NVIDIA's OpenCL driver gives after a kernel's fault.
constexpr std::string_view resource_words = "OUT_OF_RESOURCES";
// Linux always has a limit on processes. A higher one is not what a driver has met.
constexpr double max_reachable_processes = 10000;

struct Limit {
  Obstacle obstacle;
  std::string words;  // Any of these, separated by "|", points at it. They are the system's own.
  bool tight = false;
};

void add_limit(std::vector<Limit>& all, std::optional<double> value, const char* what,
               const std::string& amount, const char* option, std::string_view words,
               double tight_under) {
  if (!value) return;
  all.push_back(
      {{"user-limit", fmt::format("the limit on {}, {} (`ulimit {}`),", what, amount, option),
        fmt::format("run flopcheck where `ulimit {}` is higher: in a new shell, or with a larger "
                    "limit for the job or service",
                    option)},
       std::string(words),
       *value < tight_under});
}

std::vector<Limit> possible_limits(const std::string& opencl_driver, const HostFacts& host) {
  const Limits& limits = host.limits;
  const auto bytes = [](std::optional<double> value) { return size_text(value.value_or(0)); };
  const auto count = [](std::optional<double> value) {
    return fmt::format("{:.0f}", value.value_or(0));
  };
  Strings mps_codes;
  for (const int code : cuda_mps_busy) mps_codes.push_back(cuda_code_mark(code));
  std::vector<Limit> all = {
      {{"worker-killed", "a signal from outside", ""},
       "(Killed)|(Terminated)|(Interrupt)|(Hangup)"},
      {{"cuda-mps", "the MPS server, which is busy or has ended its client,",
        "run again when it has fewer clients; if it stays, see server.log in /var/log/nvidia-mps"},
       join(mps_codes, "|")}};
  const double few_bytes = tight_memory_bytes + tight_memory_bytes_per_cpu * host.allowed_cpus;
  for (const auto& [value, option] :
       {std::pair(limits.address_space_bytes, "-v"), {limits.data_bytes, "-d"}}) {
    const std::string words =
        value < few_bytes ? fmt::format("{}|{}|{}", memory_words, thread_words, resource_words)
                          : std::string(memory_words);
    add_limit(all, value, "memory", bytes(value), option, words, few_bytes);
  }
  add_limit(all, limits.cpu_s, "CPU time", count(limits.cpu_s) + " s", "-t", "CPU time limit", 0);
  add_limit(all, limits.stack_bytes, "the stack", bytes(limits.stack_bytes), "-s", "",
            tight_stack_bytes);
  add_limit(all, limits.open_files, "open files", count(limits.open_files), "-n",
            "Too many open files", tight_open_files);
  // Only a driver that compiles needs files.
  add_limit(all, limits.file_bytes, "the size of a file", bytes(limits.file_bytes), "-f",
            "File too large|File size limit", opencl_driver.empty() ? 0 : tight_disk_bytes);
  const double few_processes = tight_processes + tight_processes_per_cpu * host.allowed_cpus;
  if (limits.group_processes.value_or(INFINITY) <= max_reachable_processes &&
      !(limits.processes && limits.processes < limits.group_processes)) {
    all.push_back({{"user-limit",
                    "the control group's limit on processes, " + count(limits.group_processes) +
                        " (pids.max),",
                    "raise --pids-limit of the container, or TasksMax of the service"},
                   std::string(thread_words),
                   *limits.group_processes < few_processes});
  }
  if (limits.processes <= max_reachable_processes)
    add_limit(all, limits.processes, "processes", count(limits.processes), "-u", thread_words,
              few_processes);
  const bool cache_full = opencl_driver == "pocl" && limits.cache_free_bytes &&
                          *limits.cache_free_bytes < tight_disk_bytes;
  all.push_back(
      {{"disk-full", cache_full ? "the full disk under " + limits.cache_folder : "a full disk",
        cache_full ? "free some space there, or set POCL_CACHE_DIR to a folder on another disk"
                   : ""},
       "No space left on device|Disk quota exceeded",
       cache_full});
  return all;
}

// Any other failure gives a reason of its own, which a tight limit does not explain.
bool is_vague(Outcome outcome, const std::string& detail, const std::string& opencl_driver) {
  return outcome == Outcome::crashed ||
         (outcome == Outcome::error && mentions(detail, "CL_BUILD_PROGRAM_FAILURE")) ||
         (outcome == Outcome::absent &&
          contains(Strings{"pocl", "amd", "intel-gpu"}, opencl_driver));
}

bool is_obstructed(Outcome outcome, const std::string& detail, const std::string& opencl_driver,
                   const HostFacts& host) {
  const bool vague = is_vague(outcome, detail, opencl_driver);
  if (!vague && outcome != Outcome::error && outcome != Outcome::exhausted) return false;
  const auto obstacle = obstacle_behind(detail, opencl_driver, host);
  return obstacle && (vague || !obstacle->likely);
}

void excuse_attempt(Attempt& attempt, bool of_cuda, const HostFacts& host) {
  const bool answered = attempt.outcome == Outcome::ok;
  const std::string detail = !answered ? attempt.detail
                             : of_cuda && attempt.status != 0
                                 ? cuda_failure_text("cuInit", attempt.status)
                                 : attempt.load_error;
  if (is_obstructed(answered ? Outcome::error : attempt.outcome, detail, "", host))
    attempt = {.outcome = Outcome::limited, .detail = detail};
}

// OpenCL has no error that means only this.
bool ran_out_on_full_card(const Result& result, const Device& device, const Machine& machine) {
  if (result.outcome != Outcome::error || !mentions(result.detail, "CL_OUT_OF_")) return false;
  uint64_t used = 0;
  for (const NvidiaGpu& gpu : machine.nvml.gpus) {
    if (gpu.address == device.pci_address) used = gpu.used_bytes.value_or(0);
  }
  for (const PciDevice& card : machine.pci) {
    if (card.address == device.pci_address) used = std::max(used, card.used_bytes);
  }
  return is_nearly_full(device.memory_bytes - std::min(used, device.memory_bytes),
                        device.memory_bytes);
}

}  // namespace

std::optional<Obstacle> obstacle_behind(const std::string& detail, const std::string& opencl_driver,
                                        const HostFacts& host) {
  const std::vector<Limit> all = possible_limits(opencl_driver, host);
  for (const Limit& limit : all) {
    for (const std::string& words : split(limit.words, "|")) {
      if (mentions(detail, words)) return limit.obstacle;
    }
  }
  const auto tight = std::ranges::find(all, true, &Limit::tight);
  if (tight == all.end()) return std::nullopt;
  Obstacle obstacle = tight->obstacle;
  obstacle.likely = true;
  return obstacle;
}

void mark_resource_limited(Facts& facts, Measurements& measured) {
  Machine& machine = facts.machine;
  const auto excuse = [&](auto& failure, const std::string& backend, const std::string& driver) {
    if (is_obstructed(failure.outcome, failure.detail, backend == "opencl" ? driver : "",
                      machine.host))
      failure.outcome = Outcome::limited;
  };
  for (Backend& backend : facts.inventory) {
    const bool failed =
        backend.state == PluginState::failed || backend.state == PluginState::unloadable;
    if (failed && is_obstructed(Outcome::error, backend.detail, "", machine.host))
      backend.state = PluginState::limited;
    for (Driver& driver : backend.drivers) excuse(driver, backend.name, driver.name);
  }
  for (DeviceRun& device : measured.devices) {
    for (Result& result : device.results) {
      // An absent library is no failure.
      if (result.outcome == Outcome::absent) continue;
      excuse(result, device.device.backend, device.device.driver);
      if (ran_out_on_full_card(result, device.device, machine)) result.outcome = Outcome::exhausted;
    }
  }
  for (NvidiaStart* start :
       {&machine.cuda, &machine.cuda_unversioned, &machine.cuda_unmasked, &machine.nvml})
    excuse_attempt(*start, start != &machine.nvml, machine.host);
  for (Listing& listing : machine.listings) excuse_attempt(listing, false, machine.host);
  excuse_attempt(machine.vulkan.ordinary, false, machine.host);
}

bool was_blocked(const Backend& backend) {
  return backend.state == PluginState::limited ||
         std::ranges::any_of(backend.drivers,
                             [](const Driver& driver) { return is_blocked(driver.outcome); });
}

bool may_hide_gpus(const Backend& backend) {
  return backend.state == PluginState::limited ||
         std::ranges::any_of(backend.drivers, [](const Driver& driver) {
           return is_blocked(driver.outcome) &&
                  !contains(Strings{"pocl", "intel-cpu", "lavapipe"}, driver.name);
         });
}

}  // namespace flopcheck
