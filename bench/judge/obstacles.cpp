#include "bench/judge/obstacles.hpp"

#include <cerrno>
#include <cmath>

#include <fmt/format.h>
#include "bench/component/component.hpp"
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
// Linux always has a limit on processes. A higher one is not what a driver has met.
constexpr double max_reachable_processes = 10000;

// As Linux numbers them, also when saved facts are judged elsewhere.
constexpr std::array signals_from_outside = {1, 2, 9, 15};
constexpr int signal_cpu_limit = 24;
constexpr int signal_file_limit = 25;

CodeMeaning meaning_of(const FailureReport& failure) {
  return traits_of(failure.code.api).meaning_of_code(failure.code.code);
}

// `words`, separated by "|", are how drivers and the dynamic linker print this errno.
bool shows(const FailureReport& failure, int error_number, std::string_view words) {
  return failure.code.error_number == error_number ||
         std::ranges::any_of(split(words, "|"),
                             [&](const std::string& one) { return mentions(failure.text, one); });
}

bool shows_no_memory(const FailureReport& failure) {
  return meaning_of(failure) == CodeMeaning::no_memory ||
         shows(failure, ENOMEM,
               "failed to map segment|cannot map zero-fill|annot allocate|bad_alloc|ut of memory|"
               "Not enough memory|ut of host memory|OUT_OF_MEMORY|OUT_OF_HOST_MEMORY");
}

bool shows_no_resources(const FailureReport& failure) {
  return meaning_of(failure) == CodeMeaning::no_resources ||
         mentions(failure.text, "OUT_OF_RESOURCES");
}

bool shows_no_threads(const FailureReport& failure) {
  return shows(failure, EAGAIN, "Resource temporarily unavailable");
}

struct Limit {
  Obstacle obstacle;
  bool is_shown = false;  // The failure points at it.
  bool tight = false;
};

void add_limit(std::vector<Limit>& all, std::optional<double> value, const char* what,
               const std::string& amount, const char* option, bool is_shown, double tight_under) {
  if (!value) return;
  all.push_back(
      {{"user-limit", fmt::format("the limit on {}, {} (`ulimit {}`),", what, amount, option),
        fmt::format("run flopcheck where `ulimit {}` is higher: in a new shell, or with a larger "
                    "limit for the job or service",
                    option)},
       is_shown,
       *value < tight_under});
}

std::vector<Limit> possible_limits(const FailureReport& failure, const HostFacts& host) {
  const std::string& compiler = failure.compiler;
  const Limits& limits = host.limits;
  const auto bytes = [](std::optional<double> value) { return size_text(value.value_or(0)); };
  const auto count = [](std::optional<double> value) {
    return fmt::format("{:.0f}", value.value_or(0));
  };
  std::vector<Limit> all;
  const double few_bytes = tight_memory_bytes + tight_memory_bytes_per_cpu * host.allowed_cpus;
  for (const auto& [value, option] :
       {std::pair(limits.address_space_bytes, "-v"), {limits.data_bytes, "-d"}}) {
    // A thread is refused for want of memory too, but only under a low limit.
    const bool low = value < few_bytes;
    add_limit(all, value, "memory", bytes(value), option,
              shows_no_memory(failure) ||
                  (low && (shows_no_threads(failure) || shows_no_resources(failure))),
              few_bytes);
  }
  add_limit(all, limits.cpu_s, "CPU time", count(limits.cpu_s) + " s", "-t",
            failure.code.signal == signal_cpu_limit || mentions(failure.text, "CPU time limit"), 0);
  add_limit(all, limits.stack_bytes, "the stack", bytes(limits.stack_bytes), "-s", false,
            tight_stack_bytes);
  add_limit(all, limits.open_files, "open files", count(limits.open_files), "-n",
            shows(failure, EMFILE, "Too many open files"), tight_open_files);
  // Only a driver that compiles needs files.
  add_limit(all, limits.file_bytes, "the size of a file", bytes(limits.file_bytes), "-f",
            failure.code.signal == signal_file_limit ||
                shows(failure, EFBIG, "File too large|File size limit"),
            compiler.empty() ? 0 : tight_disk_bytes);
  const double few_processes = tight_processes + tight_processes_per_cpu * host.allowed_cpus;
  if (limits.group_processes.value_or(INFINITY) <= max_reachable_processes &&
      !(limits.processes && limits.processes < limits.group_processes)) {
    all.push_back(
        {{"user-limit",
          "the control group's limit on processes, " + count(limits.group_processes) +
              " (pids.max),",
          host.in_pod ? "raise podPidsLimit in the configuration of the node's kubelet"
                      : "raise --pids-limit of the container, or TasksMax of the service"},
         shows_no_threads(failure),
         *limits.group_processes < few_processes});
  }
  if (limits.processes <= max_reachable_processes)
    add_limit(all, limits.processes, "processes", count(limits.processes), "-u",
              shows_no_threads(failure), few_processes);
  const bool cache_full =
      compiler == "pocl" && limits.cache_free_bytes && *limits.cache_free_bytes < tight_disk_bytes;
  all.push_back(
      {{"disk-full", cache_full ? "the full disk under " + limits.cache_folder : "a full disk",
        cache_full ? "free some space there, or set POCL_CACHE_DIR to a folder on another disk"
                   : ""},
       shows(failure, ENOSPC, "No space left on device|Disk quota exceeded"),
       cache_full});
  return all;
}

bool ran_out_on_full_card(const Result& result, const Device& device, const Facts& facts) {
  const CodeMeaning meaning = meaning_of({"", result.failure});
  if (result.outcome != Outcome::error || !traits_of(result.failure.api).lacks_full_memory_code ||
      (meaning != CodeMeaning::no_memory && meaning != CodeMeaning::no_resources))
    return false;
  uint64_t used =
      vendor_of(device.vendor_id).earlier_use(device.pci_address, facts).used_bytes.value_or(0);
  for (const PciDevice& card : facts.machine.pci) {
    if (card.address == device.pci_address) used = std::max(used, card.used_bytes);
  }
  return is_nearly_full(device.memory_bytes - std::min(used, device.memory_bytes),
                        device.memory_bytes);
}

}  // namespace

std::string compiler_of(const std::string& backend, const std::string& driver) {
  return traits_of(backend).compiles ? driver : "";
}

FailureReport failure_of(const Attempt& attempt) {
  return {attempt.detail.empty() ? attempt.load_error : attempt.detail, attempt.failure};
}

std::optional<Obstacle> obstacle_behind(const FailureReport& failure, const HostFacts& host) {
  if (contains(signals_from_outside, failure.code.signal))
    return Obstacle{"worker-killed", "a signal from outside"};
  if (auto own = traits_of(failure.code.api).obstacle_of_code(failure.code.code)) return own;
  const std::vector<Limit> all = possible_limits(failure, host);
  auto limit = std::ranges::find(all, true, &Limit::is_shown);
  if (limit == all.end()) limit = std::ranges::find(all, true, &Limit::tight);
  if (limit == all.end()) return std::nullopt;
  Obstacle obstacle = limit->obstacle;
  obstacle.likely = !limit->is_shown;
  return obstacle;
}

bool is_obstructed(Outcome outcome, const FailureReport& failure, const HostFacts& host) {
  // Any other failure gives a reason of its own, which a tight limit does not explain.
  const bool vague =
      outcome == Outcome::crashed ||
      (outcome == Outcome::error && meaning_of(failure) == CodeMeaning::build_failed) ||
      (outcome == Outcome::absent &&
       contains(Strings{"pocl", "amd", "intel-gpu"}, failure.compiler));
  if (!vague && outcome != Outcome::error && outcome != Outcome::exhausted) return false;
  const auto obstacle = obstacle_behind(failure, host);
  return obstacle && (vague || !obstacle->likely);
}

void mark_resource_limited(Facts& facts, Measurements& measured) {
  const HostFacts& host = facts.machine.host;
  const auto mark = [&](auto& one, const std::string& backend, const std::string& driver) {
    if (is_obstructed(one.outcome, {one.detail, one.failure, compiler_of(backend, driver)}, host))
      one.outcome = Outcome::limited;
  };
  for (Backend& backend : facts.inventory) {
    const bool failed =
        backend.state == PluginState::failed || backend.state == PluginState::unloadable;
    if (failed && is_obstructed(Outcome::error, {backend.detail, backend.failure}, host))
      backend.state = PluginState::limited;
    for (Driver& driver : backend.drivers) mark(driver, backend.name, driver.name);
  }
  for (DeviceRun& device : measured.devices) {
    for (Result& result : device.results) {
      // An absent library is no failure.
      if (result.outcome == Outcome::absent) continue;
      mark(result, device.device.backend, device.device.driver);
      if (ran_out_on_full_card(result, device.device, facts)) result.outcome = Outcome::exhausted;
    }
  }
  for (Attempt* attempt : edit_attempts(facts)) {
    const FailureReport failure = failure_of(*attempt);
    if (is_obstructed(attempt->outcome == Outcome::ok ? Outcome::error : attempt->outcome, failure,
                      host))
      *attempt = {.outcome = Outcome::limited, .detail = failure.text, .failure = failure.code};
  }
}

}  // namespace flopcheck
