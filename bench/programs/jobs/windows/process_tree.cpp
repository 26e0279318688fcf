#include "bench/programs/jobs/process_tree.hpp"

#include "bench/base/errors.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/windows/win32.hpp"
// It needs windows.h first.
#include <winternl.h>

namespace flopcheck {
namespace {

// A process can use a GPU through any of these DLLs. Only NVIDIA's driver reports how much.
bool is_gpu_driver(const std::string& name) {
  static const Strings starts = split(
      "nvcuda.dll nvopencl nvoglv nvwgf2um amdhip64 amdocl amdvlk amdxc atidxx igdrcl igvk igd1 "
      "ze_intel_gpu directml openclon12 d3d11.dll d3d12.dll",
      " ");
  return starts_with_any(name, starts);
}

// This call gives the CPU times even of processes that we may not open.
std::vector<JobProcess> list_processes() {
  constexpr LONG too_small = static_cast<LONG>(0xC0000004);
  const auto query = system_function<LONG(int, void*, ULONG, ULONG*)>("NtQuerySystemInformation");
  std::vector<char> bytes;
  LONG status = too_small;
  for (size_t size = 1 << 20; status == too_small; size *= 2) {
    bytes.resize(size);
    status = query(SystemProcessInformation, bytes.data(), bytes.size(), nullptr);
  }
  std::vector<JobProcess> processes;
  for (size_t at = 0; status == 0;) {
    const auto& entry = *reinterpret_cast<const SYSTEM_PROCESS_INFORMATION*>(&bytes[at]);
    // One that has ended stays listed, without threads, for as long as anyone has it open.
    if (entry.NumberOfThreads > 0) {
      processes.push_back(
          {.pid = static_cast<int>(HandleToULong(entry.UniqueProcessId)),
           .parent = static_cast<int>(HandleToULong(entry.InheritedFromUniqueProcessId)),
           .start = static_cast<uint64_t>(entry.CreateTime.QuadPart),
           .name = from_wide({entry.ImageName.Buffer, entry.ImageName.Length / sizeof(wchar_t)}),
           .cpu_s =
               1e-7 * static_cast<double>(entry.UserTime.QuadPart + entry.KernelTime.QuadPart)});
    }
    if (entry.NextEntryOffset == 0) break;
    at += entry.NextEntryOffset;
  }
  return processes;
}

// Modules cannot be listed without permission, or while the process starts or exits.
void read_modules(JobProcess& process) {
  const Handle handle(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, process.pid));
  const auto modules = modules_of(handle.get());
  process.readable = modules.has_value();
  for (const std::string& path : modules.value_or(Strings())) {
    note_library(path, process);
    const std::string name = lower_case(file_name(path));
    if (is_gpu_driver(name)) add_once(process.nodes, name);
  }
}

}  // namespace

// Windows' driver lists only processes.
std::optional<int> process_of_thread(int id) {
  return id;
}

ProcessTree ProcessTree::of_process(int pid) {
  const std::vector<JobProcess> all = list_processes();
  const auto process = std::ranges::find(all, pid, &JobProcess::pid);
  if (process == all.end())
    throw UsageError("there is no process " + std::to_string(pid) + "; it may have ended");
  ProcessTree tree;
  tree.members_[pid] = process->start;
  // The process may be the shell that started us.
  tree.other_pids_ = {static_cast<int>(GetCurrentProcessId())};
  return tree;
}

ProcessTree ProcessTree::of_own_children(const std::vector<int>& /*helpers*/) {
  ProcessTree tree;
  tree.own_pid_ = static_cast<int>(GetCurrentProcessId());
  return tree;
}

// Windows reuses ids quickly, and a process keeps the id of a parent that has ended. So a child
// must be younger than the member that has this id now.
void ProcessTree::adopt_new_processes() {
  std::vector<JobProcess> all = list_processes();
  std::ranges::stable_sort(all, {}, &JobProcess::start);
  std::map<int, uint64_t> living;
  bool after_us = false;
  for (const JobProcess& process : all) {
    after_us = after_us || (own_pid_ != 0 && process.pid == own_pid_);
    const bool ours =
        after_us && process.parent == own_pid_ && !process.name.starts_with("flopcheck-");
    const auto member = members_.find(process.pid);
    const bool stays = member != members_.end() && member->second == process.start;
    if ((stays || ours || living.contains(process.parent)) && !other_pids_.contains(process.pid) &&
        process.name != "conhost.exe")
      living[process.pid] = process.start;
  }
  members_ = living;
}

JobSample ProcessTree::sample() {
  adopt_new_processes();
  JobSample sample{.time_s = now_s()};
  for (JobProcess& process : list_processes()) {
    if (members_.contains(process.pid))
      read_modules(sample.processes.emplace_back(std::move(process)));
  }
  return sample;
}

}  // namespace flopcheck
