// Windows' display drivers, and its ways with a GPU's time and memory.
#include <fmt/format.h>

#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

constexpr uint32_t problem_disabled = 22;
constexpr uint32_t problem_no_driver = 28;
// PyTorch's CUDA libraries alone claim about this much in each process.
constexpr double min_commit_free_bytes = 2.0 * (1 << 30);

// The severity depends on how much the machine needs the GPU.
Diagnosis stops_gpu(const Card& gpu, const Run& run, const std::string& summary,
                    const std::string& evidence) {
  Diagnosis cause{.subject = gpu, .summary = summary, .evidence = evidence};
  cause.effect = gpu.reach == Reach::unreached && !gpu.integrated               ? Effect::fail
                 : gpu.reach == Reach::unreached || gpu.reach == Reach::reached ? Effect::warn
                                                                                : Effect::note;
  cause.disables = disabled_with_backend(gpu.vendor_id, run);
  cause.disables.insert(cause.disables.begin(), gpu);
  return cause;
}

Diagnoses basic_driver(const Card& gpu, const Run& run) {
  const DisplayAdapter* adapter = find_adapter(run, gpu.address);
  if (adapter == nullptr || has_makers_driver(*adapter) || adapter->problem == problem_disabled)
    return {};
  return {stops_gpu(gpu, run, gpu.name + " has no driver from its maker", adapter_text(*adapter))};
}

Diagnoses device_problem(const Card& gpu, const Run& run) {
  static const std::map<uint32_t, std::pair<const char*, const char*>> known = {
      {10, {"cannot start", ""}},
      {12, {"has been given no address space", "turn on Above 4G Decoding in the firmware"}},
      {14, {"waits for a restart", "restart Windows"}},
      {problem_disabled,
       {"is disabled",
        "enable it in Device Manager; on a laptop, leave eco mode in the maker's control program"}},
      {31, {"has a driver that does not load", ""}},
      {43, {"was stopped, because its driver reported a fault", ""}}};
  const DisplayAdapter* adapter = find_adapter(run, gpu.address);
  if (adapter == nullptr || adapter->problem == 0 || adapter->problem == problem_no_driver ||
      (!has_makers_driver(*adapter) && adapter->problem != problem_disabled))
    return {};
  const auto [words, fix] = known.contains(adapter->problem) ? known.at(adapter->problem)
                                                             : std::pair("has a problem", "");
  Diagnosis cause =
      stops_gpu(gpu, run, gpu.name + " " + words,
                fmt::format("{}, and gives code {}", adapter_text(*adapter), adapter->problem));
  cause.fix = fix;
  return {cause};
}

Diagnoses page_file_small(const Run& run) {
  const auto limit = static_cast<double>(run.machine.windows->commit_limit_bytes);
  const auto left = static_cast<double>(run.machine.windows->commit_free_bytes);
  if (limit == 0 || left >= min_commit_free_bytes) return {};
  return {{the_host,
           "Windows has little virtual memory left, so a framework's DLLs may fail to load",
           fmt::format("{} of {} is free, in memory and page file together", size_text(left),
                       size_text(limit))}};
}

constexpr FindingKind windows_gpu_table[] = {
    {"windows-basic-driver", Effect::fail, for_cards<basic_driver>,
     "basic-driver device-problem no-driver-library 35 100 cl-1001 cl-1 no-gpu no-smi",
     "A GPU has Microsoft's basic display driver, or none. For an integrated one it is a `warn`.",
     "install the driver from the GPU's maker, and restart Windows"},
    {"windows-device-problem", Effect::fail, for_cards<device_problem>,
     "device-problem 100 999 no-gpu no-smi",
     "Device Manager gives a GPU a problem code, such as 43, or it is disabled. If only NVIDIA's "
     "driver is left, it is a `warn`.",
     "disable and enable it in Device Manager, and restart Windows; if it stays, install its "
     "driver again, and check the card's power cables"},
    {"windows-page-file", Effect::warn, page_file_small, "page-file host-memory",
     "Under 2 GiB of virtual memory is free.",
     "close other programs, use fewer worker processes, or let Windows manage the page file's "
     "size"},
};

}  // namespace

extern constexpr Topic windows_topic = {25, "Windows and its GPUs", windows_gpu_table,
                                        System::windows};

}  // namespace flopcheck
