// What `watch` sees of a job: a process and all that descend from it.
#pragma once

#include <set>

#include "bench/vendors/nvidia/facts.hpp"

namespace flopcheck {

// How long one client has kept one kind of engine busy.
struct EngineCounter {
  double busy = 0;              // In nanoseconds, or in cycles if there is a `total`.
  std::optional<double> total;  // The cycles that have passed.
  double capacity = 1;          // The number of such engines.
};

struct JobProcess {
  int pid = 0;
  int parent = 0;
  uint64_t start = 0;  // Its start time, which tells apart processes with a reused pid.
  std::string name;
  char state = '?';  // Of its main thread: R runs, S sleeps, D waits for a disk.
  double cpu_s = 0;
  std::optional<double> sleeps;  // How often its main thread has slept. Read only in state R.
  bool readable = true;          // Its open files can be seen.
  Strings nodes;  // The GPU device files that it has open or mapped; on Windows, the drivers.
  bool has_libcuda = false;
  bool maps_unified_memory = false;  // As a CUDA context does. Starting CUDA only opens that file.
  bool tried_gpu = false;            // It has loaded a GPU's runtime, or a driver through a loader.
  bool has_gpu_package = false;      // It has loaded a package that comes in GPU builds.
  bool is_loader = false;            // A worker of PyTorch's DataLoader.
  bool in_timed_sleep = false;       // Read only for a loader.
  std::map<std::string, EngineCounter> engines;  // By card, client and engine.
  // Its memory on AMD cards, by PCI address and client id. Old kernels do not report the size.
  std::map<std::pair<std::string, std::string>, std::optional<double>> amd_bytes;
};

// An AMD card on which the job holds memory through ROCm, whose work has no counter of its own.
struct RocmUse {
  std::string address;
  std::optional<double> busy;  // Of the whole chip, as a share of the time.
  bool memory_busy = false;
  bool may_stick_at_full = false;  // An idle queue can keep this chip's figure at 100%.
  bool alone = false;              // No display and no other program was seen on it.
};

struct JobSample {
  double time_s = 0;
  std::vector<JobProcess> processes;
  bool has_host_pids = true;
  std::vector<CardUse> nvidia;  // Asked only if a process has NVIDIA's driver.
  std::set<int> unknown_ids;    // The ids from NVML that match no process or thread here.
  std::vector<RocmUse> rocm;
};

// What one process runs, and in which surroundings.
struct JobOrigin {
  std::string executable;
  std::string folder;
  Properties variables;  // At its start.
  Strings loaded_files;
  bool same_user = false;
  bool same_files = false;  // It has our root folder, so it is in no other container.
};

inline bool has_node(const JobProcess& process, std::string_view start) {
  return std::ranges::any_of(process.nodes,
                             [&](const std::string& node) { return node.starts_with(start); });
}

}  // namespace flopcheck
