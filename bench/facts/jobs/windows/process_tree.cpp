#include "bench/facts/jobs/process_tree.hpp"

#include "bench/base/errors.hpp"
#include "bench/facts/jobs/job_libraries.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/windows/win32.hpp"
// It needs windows.h first.
#include <tlhelp32.h>

namespace flopcheck {
namespace {

// Through any of these a process can give a GPU work. Only for NVIDIA's does NVML say how much.
bool is_gpu_driver(const std::string& name) {
  static const Strings starts = split(
      "nvcuda.dll nvopencl nvoglv nvwgf2um amdhip64 amdocl amdvlk amdxc atidxx igdrcl igvk igd1 "
      "ze_intel_gpu directml openclon12 d3d11.dll d3d12.dll",
      " ");
  return std::ranges::any_of(starts,
                             [&](const std::string& start) { return name.starts_with(start); });
}

// Without their times.
std::vector<JobProcess> list_processes() {
  const Handle snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  std::vector<JobProcess> processes;
  PROCESSENTRY32W entry{.dwSize = sizeof entry};
  for (BOOL more = Process32FirstW(snapshot.get(), &entry); more != 0;
       more = Process32NextW(snapshot.get(), &entry)) {
    processes.push_back({.pid = static_cast<int>(entry.th32ProcessID),
                         .parent = static_cast<int>(entry.th32ParentProcessID),
                         .name = from_wide(entry.szExeFile)});
  }
  return processes;
}

// Those of a process that we may not open stay 0.
void read_times(JobProcess& process) {
  const Handle handle(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process.pid));
  FILETIME start{}, end{}, kernel{}, user{};
  GetProcessTimes(handle.get(), &start, &end, &kernel, &user);
  process.start = ticks_of(start);
  process.cpu_s = seconds_of(kernel) + seconds_of(user);
}

// False if it is just starting or ending, and so has no list of them.
bool read_modules(JobProcess& process) {
  const Handle handle(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, process.pid));
  if (!handle) {
    process.readable = false;
    return GetLastError() == ERROR_ACCESS_DENIED;
  }
  const auto modules = modules_of(handle.get());
  for (const std::string& path : modules.value_or(Strings())) {
    note_library(path, process);
    const std::string name = lower_case(file_name(path));
    if (is_gpu_driver(name)) add_once(process.nodes, name);
  }
  return modules.has_value();
}

}  // namespace

ProcessTree ProcessTree::of_process(int pid) {
  std::vector<JobProcess> all = list_processes();
  const auto process = std::ranges::find(all, pid, &JobProcess::pid);
  if (process == all.end())
    throw UsageError("there is no process " + std::to_string(pid) + "; it may have ended");
  read_times(*process);
  ProcessTree tree;
  tree.members_[pid] = process->start;
  // It may be the shell that started us.
  tree.strangers_ = {static_cast<int>(GetCurrentProcessId())};
  return tree;
}

ProcessTree ProcessTree::of_own_children() {
  ProcessTree tree;
  tree.own_pid_ = static_cast<int>(GetCurrentProcessId());
  return tree;
}

// Windows reuses ids quickly, and a process keeps the id of a parent that has ended. So a child
// must be younger than the member that has this id now.
void ProcessTree::adopt_new_processes() {
  const std::vector<JobProcess> all = list_processes();
  JobProcess own{.pid = own_pid_};
  read_times(own);
  for (size_t known = SIZE_MAX; std::exchange(known, members_.size()) != members_.size();) {
    for (JobProcess process : all) {
      const auto parent = members_.find(process.parent);
      const bool ours =
          own_pid_ != 0 && process.parent == own_pid_ && !process.name.starts_with("flopcheck-");
      if ((!ours && parent == members_.end()) || members_.contains(process.pid) ||
          strangers_.contains(process.pid) || process.name == "conhost.exe")
        continue;
      read_times(process);
      if (process.start >= (ours ? own.start : parent->second))
        members_[process.pid] = process.start;
    }
  }
}

JobSample ProcessTree::sample() {
  adopt_new_processes();
  JobSample sample{.time_s = now_s()};
  const std::map<int, uint64_t> former = std::exchange(members_, {});
  for (JobProcess& process : list_processes()) {
    const auto member = former.find(process.pid);
    if (member == former.end()) continue;
    read_times(process);
    if (process.start != member->second) continue;
    members_.insert(*member);
    // While its DLLs cannot be listed, it may have any.
    process.readable = read_modules(process) && process.readable;
    sample.processes.push_back(process);
  }
  return sample;
}

}  // namespace flopcheck
