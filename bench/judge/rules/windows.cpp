// Windows' display drivers, and its ways with a GPU's time and memory.
#include <fmt/format.h>

#include <map>

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "backends/cuda/doctor/state.hpp"
#include "backends/cuda/doctor/versions.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/gpu_memory.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/vendors.hpp"

namespace flopcheck {
namespace {

constexpr uint32_t problem_disabled = 22;
constexpr uint32_t problem_no_driver = 28;
// PyTorch's CUDA libraries alone claim about this much in each process.
constexpr double min_commit_free_bytes = 2.0 * (1 << 30);

std::string adapter_text(const DisplayAdapter& adapter) {
  return fmt::format("Device Manager has \"{}\" with {}", adapter.name,
                     adapter.setup_file.empty()
                         ? "no driver"
                         : trim(adapter.provider + " " + adapter.driver_version) + " (" +
                               adapter.setup_file + ")");
}

// It matters as much as the GPU does.
Diagnosis stops_gpu(const Card& gpu, const Run& run, const std::string& summary,
                    const std::string& evidence) {
  Diagnosis cause{.subject = gpu.address, .summary = summary, .evidence = evidence};
  cause.effect = gpu.reach == Reach::unreached && !gpu.integrated               ? Effect::fail
                 : gpu.reach == Reach::unreached || gpu.reach == Reach::reached ? Effect::warn
                                                                                : Effect::note;
  if (gpu.vendor_id == vendor_nvidia && cuda_is_down(run))
    cause.disables = stops_cuda(run, "", "").disables;
  cause.disables.insert(cause.disables.begin(), gpu.address);
  return cause;
}

Diagnoses basic_driver(const Run& run) {
  Diagnoses found;
  for (const Card& gpu : cards_on_bus(run)) {
    const DisplayAdapter* adapter = find_adapter(run, gpu.address);
    if (adapter != nullptr && !has_makers_driver(*adapter) && adapter->problem != problem_disabled)
      found.push_back(
          stops_gpu(gpu, run, gpu.name + " has no driver from its maker", adapter_text(*adapter)));
  }
  return found;
}

// NVIDIA's driver is installed, and its GPU is not on the bus.
Diagnoses nvidia_switched_off(const Run& run) {
  if (run.machine.cuda.status != cuda_no_device || variable(run, "CUDA_VISIBLE_DEVICES") ||
      std::ranges::count(cards_on_bus(run), vendor_nvidia, &Card::vendor_id) > 0)
    return {};
  Diagnosis cause = stops_cuda(run, "the NVIDIA GPU is switched off or has been removed",
                               "its driver is installed, and Device Manager has no such GPU");
  cause.fix = "on a laptop, leave eco mode in the maker's control program";
  cause.effect = Effect::warn;
  cause.likely = true;
  return {cause};
}

Diagnoses device_problem(const Run& run) {
  static const std::map<uint32_t, std::pair<const char*, const char*>> known = {
      {10, {"cannot start", ""}},
      {12, {"has been given no address space", "turn on Above 4G Decoding in the firmware"}},
      {14, {"waits for a restart", "restart Windows"}},
      {problem_disabled,
       {"is disabled",
        "enable it in Device Manager; on a laptop, leave eco mode in the maker's control program"}},
      {31, {"has a driver that does not load", ""}},
      {43, {"was stopped, because its driver reported a fault", ""}}};
  Diagnoses found = nvidia_switched_off(run);
  for (const Card& gpu : cards_on_bus(run)) {
    const DisplayAdapter* adapter = find_adapter(run, gpu.address);
    if (adapter == nullptr || adapter->problem == 0 || adapter->problem == problem_no_driver ||
        (!has_makers_driver(*adapter) && adapter->problem != problem_disabled))
      continue;
    const auto words = known.find(adapter->problem);
    found.push_back(stops_gpu(
        gpu, run, gpu.name + " " + (words == known.end() ? "has a problem" : words->second.first),
        fmt::format("{}, and gives code {}", adapter_text(*adapter), adapter->problem)));
    if (words != known.end()) found.back().fix = words->second.second;
  }
  return found;
}

Diagnoses cuda_dll_missing(const Run& run) {
  if (run.machine.cuda.load_error.empty()) return {};
  for (const Card& gpu : cards_on_bus(run)) {
    const DisplayAdapter* adapter = find_adapter(run, gpu.address);
    if (gpu.vendor_id != vendor_nvidia || adapter == nullptr || !has_makers_driver(*adapter) ||
        adapter->problem != 0)
      continue;
    const bool is_there = found_library(run.machine.libraries, "nvcuda.dll") != nullptr;
    return {stops_cuda(run,
                       is_there ? "NVIDIA's nvcuda.dll is damaged or incomplete"
                                : "NVIDIA's driver lacks nvcuda.dll",
                       adapter_text(*adapter))};
  }
  return {};
}

// Our own kernels are too new for such a driver, so they cannot show it.
Diagnoses known_bad_driver(const Run& run) {
  const std::string release = "465.21";
  for (const Card& gpu : cards_on_bus(run)) {
    const DisplayAdapter* adapter = find_adapter(run, gpu.address);
    if (gpu.vendor_id == vendor_nvidia && adapter != nullptr &&
        release_in_windows_version(adapter->driver_version) == release) {
      return {{.subject = "cuda",
               .summary = "NVIDIA's driver " + release +
                          " lists its GPUs, and may then reject a program's calls",
               .evidence = adapter_text(*adapter),
               .likely = true}};
    }
  }
  return {};
}

Diagnoses watchdog_fired(const Run& run) {
  Diagnoses found;
  const auto limit_s = run.machine.windows->watchdog_s;
  for (const FailedRow& row : rows_mentioning(run, cuda_code_mark(cuda_launch_timeout))) {
    found.push_back(
        {.subject = row.device.device.id,
         .summary =
             "Windows reset " + device_label(row.device.device) + " in the middle of a launch",
         .evidence = row.result.detail +
                     (limit_s ? fmt::format("; the watchdog allows {:g} s", *limit_s) : ""),
         .disables = {row.device.device.id}});
  }
  return found;
}

Diagnoses memory_spills(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const Device& own = device.device;
    if (own.vendor_id != vendor_nvidia || !is_working_gpu(device) || !device.free_bytes_at_start ||
        !is_nearly_full(*device.free_bytes_at_start, own.memory_bytes))
      continue;
    found.push_back(
        {.subject = own.id,
         .summary = "the memory of " + device_label(own) +
                    " is nearly full, so more work would spill into the system's and be slow",
         .evidence = fmt::format("{} of {} is free",
                                 size_text(static_cast<double>(*device.free_bytes_at_start)),
                                 size_text(static_cast<double>(own.memory_bytes)))});
  }
  return found;
}

Diagnoses page_file_small(const Run& run) {
  const auto limit = static_cast<double>(run.machine.windows->commit_limit_bytes);
  const auto left = static_cast<double>(run.machine.windows->commit_free_bytes);
  if (limit == 0 || left >= min_commit_free_bytes) return {};
  return {{"host", "Windows has little virtual memory left, so a framework's DLLs may fail to load",
           fmt::format("{} of {} is free, in memory and page file together", size_text(left),
                       size_text(limit))}};
}

constexpr FindingKind windows_gpu_table[] = {
    {"windows-basic-driver", Effect::fail, basic_driver,
     "basic-driver device-problem no-libcuda 35 100 cl-1001 cl-1 no-gpu no-smi",
     "A GPU has Microsoft's basic display driver, or none. For an integrated one it is a `warn`.",
     "install the driver from the GPU's maker, and restart Windows"},
    {"windows-device-problem", Effect::fail, device_problem, "device-problem 100 999 no-gpu no-smi",
     "Device Manager gives a GPU a problem code, such as 43, or it is disabled. If only NVIDIA's "
     "driver is left, it is a `warn`.",
     "disable and enable it in Device Manager, and restart Windows; if it stays, install its "
     "driver again, and check the card's power cables"},
    {"windows-cuda-missing", Effect::fail, cuda_dll_missing, "no-libcuda 35 no-gpu",
     "An NVIDIA GPU has its driver, and nvcuda.dll is not there or does not load.",
     "install the driver from NVIDIA, and choose a clean installation; Windows Update's copy may "
     "lack CUDA"},
    {"windows-driver-known-bad", Effect::warn, known_bad_driver, "1",
     "NVIDIA's driver is release 465.21, with which TensorFlow has failed with \"invalid "
     "argument\".",
     "install a newer driver, or go back to 461.09"},
    {"windows-watchdog", Effect::fail, watchdog_fired, "watchdog xid cl-5",
     "Windows reset a GPU because a launch took too long. flopcheck keeps its own far below the "
     "limit.",
     R"(undo any overclock and try another driver; for a program with long kernels, raise TdrDelay, in seconds, under HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers, and restart Windows)"},
    {"windows-memory-spill", Effect::note, memory_spills, "spill slow",
     "An NVIDIA GPU's memory is nearly full. Its driver then uses the system's memory, with no "
     "error.",
     "close other programs or use a smaller model; to get an error instead, set CUDA - Sysmem "
     "Fallback Policy to Prefer No Sysmem Fallback in NVIDIA's control panel"},
    {"windows-page-file", Effect::warn, page_file_small, "page-file host-memory",
     "Under 2 GiB of virtual memory is free.",
     "close other programs, use fewer worker processes, or let Windows manage the page file's "
     "size"},
    {"task-manager-graph", Effect::note, nullptr, "task-manager",
     "Task Manager's percentage leaves out most compute work. Only `--explain` names this.",
     "switch one of the GPU's graphs to Cuda or Compute, or run `flopcheck watch --pid N`"},
    {"frameview-blocks-installer", Effect::note, nullptr, "frameview",
     "A newer FrameView SDK stops CUDA's installer. Only `--explain` names this.",
     "uninstall NVIDIA FrameView SDK, or untick GeForce Experience in a custom installation"},
};

}  // namespace

Topic windows_gpus_topic() {
  return {25, "Windows and its GPUs", windows_gpu_table, false, System::windows};
}

}  // namespace flopcheck
