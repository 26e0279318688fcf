// What the machine says about itself. Nothing here is a judgement. Users store these values with
// `doctor --save`, so a member keeps its name and its meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/vulkan/doctor/facts.hpp"
#include "bench/base/system.hpp"
#include "bench/model/attempt.hpp"
#include "bench/model/kernel_event.hpp"
#include "bench/model/library.hpp"
#include "bench/model/sample.hpp"
#include "bench/model/windows.hpp"

namespace flopcheck {

// A display controller or an accelerator.
struct PciDevice {
  std::string address;
  std::string parent;  // The bridge above it.
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  std::string driver;  // The kernel's; empty if none is bound.
  std::string render_node;
  bool virtual_function = false;
  bool unresponsive = false;         // Awake, it answers no read of its configuration.
  uint64_t memory_window_bytes = 0;  // BAR 2, through which the CPU reaches an Intel card's memory.
  // What amdgpu tells, before we used the card.
  std::optional<double> busy_percent;
  uint64_t memory_bytes = 0;
  uint64_t used_bytes = 0;
};

// A GPU, or a partition of one, as amdgpu offers it to ROCm.
struct KfdNode {
  std::string address;  // A partition has its number in the place of the function.
  int gfx_version = 0;  // 110501 for gfx1151.
  uint64_t memory_bytes = 0;
  uint64_t memory_bytes_per_s = 0;  // 0 if it is not known.
};

// A file in /dev. One that does not exist is not listed.
struct Node {
  std::string path;
  std::string error;  // Of a read-write open: empty, "EACCES", "EPERM" or other words.
  std::string mode;
  std::string group;
};

struct KernelGpu {
  std::string address;
  std::string model;
  std::string node;
};

struct NvidiaKernel {
  std::string version;  // Of the loaded module; empty if there is none.
  std::string flavour;  // "open", "proprietary", or empty if that is unknown.
  std::vector<KernelGpu> gpus;
  Strings kernels_with_module;  // The releases for which its file is installed.
  bool has_headers = false;     // Of the running kernel.
  Strings blocked_by;           // Whatever blacklists the module.
  bool switched_off = false;    // By bbswitch.
  bool has_switches = false;    // NVSwitches.
  bool fabric_manager_runs = false;
  std::string wsl_folder_lacking_library;  // It has libcuda, and no libnvdxgdmal beside it.
};

// What this process and its children may use. Nothing where there is no limit.
struct Limits {
  std::optional<double> address_space_bytes;
  std::optional<double> data_bytes;
  std::optional<double> stack_bytes;
  std::optional<double> file_bytes;
  std::optional<double> cpu_s;
  std::optional<double> open_files;
  std::optional<double> processes;        // Of this user.
  std::optional<double> group_processes;  // Of the control group.
  std::string cache_folder;               // Where pocl compiles.
  std::optional<double> cache_free_bytes;
};

struct HostFacts {
  std::string kernel;
  std::string glibc;
  std::optional<Strings> modules;  // The loaded ones that concern GPUs.
  std::string signing;             // What makes the kernel refuse unsigned modules.
  std::string container;           // The sign that this is one.
  std::string job;                 // The scheduler that started us.
  bool wsl = false;
  bool own_process_ids = false;  // It cannot see all of the machine's processes.
  double suspended_s = 0;
  unsigned online_cpus = 1;
  unsigned allowed_cpus = 1;
  std::optional<double> cpu_quota;
  double throttled_periods = 0;  // By that quota, during this run.
  Strings governors;
  Strings unreadable;
  Limits limits;
  bool on_battery = false;
};

inline constexpr int mode_prohibited = 2;
inline constexpr int mode_exclusive = 3;

struct NvidiaGpu {
  std::string name;
  std::string uuid;
  std::string address;
  int architecture = 0;  // 86 for compute capability 8.6.
  int compute_mode = 0;
  // The rest is NVML's alone.
  bool mig = false;
  int mig_instances = 0;
  uint64_t ecc_errors = 0;
  bool remap_pending = false;
  bool remap_failed = false;
  int recovery_action = 0;  // What the driver asks for after an error; 0 for nothing.
  // Before we used it. The driver's own share of the memory is not counted.
  std::optional<double> busy_percent;
  std::optional<uint64_t> used_bytes;
  int nvlinks = 0;
  int nvlinks_up = 0;
  bool virtual_gpu = false;  // It takes turns with other virtual machines.
};

// A start of libcuda or of NVML.
struct NvidiaStart : Attempt {
  int api_version = 0;  // As cuDriverGetVersion gives it.
  std::vector<NvidiaGpu> gpus;
};

struct Platform {
  std::string name;
  std::string version;
  Strings devices;
  Strings device_versions;
};

// A listing of OpenCL's platforms, in the loader's order.
struct Listing : Attempt {
  std::string driver;  // The key of the only driver registered for it; empty for all of them.
  std::string beside;  // The library that was loaded first.
  std::vector<Platform> platforms;
};

// How many CPUs a thread may use.
struct Affinity {
  unsigned after_openmp = 0;  // 0 if OpenMP was not tried.
  unsigned widest = 0;        // If it asks for all of them.
};

struct Machine {
  HostFacts host;
  Properties variables;
  std::vector<PciDevice> pci;
  std::vector<Node> nodes;
  Libraries libraries;

  NvidiaKernel nvidia;
  NvidiaStart cuda;              // libcuda.so.1
  NvidiaStart cuda_unversioned;  // libcuda.so, where that is another file.
  NvidiaStart cuda_unmasked;     // Without CUDA_VISIBLE_DEVICES.
  NvidiaStart nvml;
  std::string unwritable_jit_cache;

  IcdLoader loader;
  std::vector<Icd> icds;         // Those that flopcheck tests: what any loader would load.
  std::vector<Icd> system_icds;  // Those in the system's folder, whatever the variables say.
  Strings opencl_sdks;
  std::vector<Listing> listings;  // First that of an ordinary C++ program, then any experiments.

  std::optional<std::vector<KfdNode>> kfd_nodes;  // In ROCm's order; nothing if KFD is not there.
  std::string intel_runtime_version;              // Read only if it offers no device.
  std::optional<std::vector<KernelEvent>> kernel_log;  // Nothing if it could not be read.

  VulkanFacts vulkan;
  Affinity affinity;
  std::optional<WindowsFacts> windows;
};

// A sandbox may hide the bus and the kernel's module, and still have a GPU.
inline bool has_card_to_log(const Machine& machine) {
  return !machine.pci.empty() || !machine.nvidia.version.empty() || !machine.cuda.gpus.empty();
}

inline System system_of(const Machine& machine) {
  return machine.windows ? System::windows : System::gnu_linux;
}

}  // namespace flopcheck
