#include "bench/programs/jobs/process_tree.hpp"

#include <unistd.h>

#include <csignal>

#include "bench/machine/host/surroundings.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_environment_bytes = 4 << 20;

std::string proc_folder(int pid) {
  return "/proc/" + std::to_string(pid);
}

// The stat file of a process or a thread. Its fields are numbered as in proc(5).
struct Stat {
  std::string name;  // It may have spaces and ")".
  Strings fields;    // From the third on, and none if the process is gone.

  uint64_t operator[](size_t number) const {
    return number - 3 < fields.size() ? parse_count(fields[number - 3]).value_or(0) : 0;
  }
};

Stat read_stat(const std::filesystem::path& folder) {
  const std::string line = read_file(folder / "stat").value_or("");
  const size_t open = line.find('(');
  const size_t close = line.rfind(')');
  if (close == std::string::npos || open > close) return {};
  return {line.substr(open + 1, close - open - 1), split(line.substr(close + 1), " \n")};
}

// Nothing if the process has ended.
std::optional<JobProcess> read_process(int pid) {
  const Stat stat = read_stat(proc_folder(pid));
  // A main thread that has ended before the others is a zombie too.
  if (stat.fields.empty() || (stat.fields[0] == "Z" && stat[20] <= 1)) return std::nullopt;
  return JobProcess{.pid = pid,
                    .parent = static_cast<int>(stat[4]),
                    .start = stat[22],
                    .name = stat.name,
                    .state = stat.fields[0][0],
                    .cpu_s = static_cast<double>(stat[14] + stat[15]) /
                             static_cast<double>(sysconf(_SC_CLK_TCK))};
}

// Freeing much memory takes seconds, in which the files of the process cannot be read.
bool is_exiting(const std::string& folder) {
  constexpr uint64_t exiting_flag = 4, kill_pending = 1U << (SIGKILL - 1U);
  const auto threads = list_folder(folder + "/task");
  return !threads.empty() && std::ranges::all_of(threads, [](const auto& thread) {
    const Stat stat = read_stat(thread);
    return stat.fields.empty() || (stat[9] & exiting_flag) != 0 || (stat[31] & kill_pending) != 0;
  });
}

// A process that sets its title overwrites its environment. Its parent's is then the best guess.
std::string environment_of(int pid) {
  for (;;) {
    std::string text = read_file(proc_folder(pid) + "/environ", max_environment_bytes).value_or("");
    const bool wiped =
        mentions(text, std::string_view("\0\0", 2)) || (!text.empty() && !mentions(text, "="));
    const auto process = wiped ? read_process(pid) : std::nullopt;
    if (!process || process->parent <= 1) return text;
    pid = process->parent;
  }
}

}  // namespace

std::optional<int> process_of_thread(int id) {
  const auto leader = number_after(read_file(proc_folder(id) + "/status").value_or(""), "Tgid:");
  if (leader) return static_cast<int>(*leader);
  return path_exists(proc_folder(id)) ? std::optional(id) : std::nullopt;
}

ProcessTree ProcessTree::of_process(int pid) {
  const auto process = read_process(process_of_thread(pid).value_or(pid));
  if (!process)
    throw UsageError("there is no process " + std::to_string(pid) + "; it may have ended");
  ProcessTree tree;
  tree.members_[process->pid] = process->start;
  // The process may be the shell that started us.
  tree.other_pids_ = {getpid()};
  return tree;
}

ProcessTree ProcessTree::of_own_children(const std::vector<int>& helpers) {
  ProcessTree tree;
  tree.own_pid_ = getpid();
  tree.other_pids_ = {helpers.begin(), helpers.end()};
  return tree;
}

void ProcessTree::adopt_new_processes() {
  std::set<int> other_pids;
  std::vector<JobProcess> unseen;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const int pid = static_cast<int>(parse_count(entry->path().filename().string()).value_or(0));
    if (pid == 0 || members_.contains(pid)) continue;
    other_pids.insert(pid);
    if (const auto process = other_pids_.contains(pid) ? std::nullopt : read_process(pid))
      unseen.push_back(*process);
  }
  // Parents start before their children.
  std::ranges::stable_sort(unseen, {}, &JobProcess::start);
  for (const JobProcess& process : unseen) {
    const bool ours =
        own_pid_ != 0 && process.parent == own_pid_ && !process.name.starts_with("flopcheck-");
    if (!ours && !members_.contains(process.parent)) continue;
    members_[process.pid] = process.start;
    other_pids.erase(process.pid);
  }
  other_pids_ = std::move(other_pids);
}

JobSample ProcessTree::sample() {
  adopt_new_processes();
  JobSample sample{.time_s = now_s(), .has_host_pids = has_host_process_ids()};
  for (auto member = members_.begin(); member != members_.end();) {
    std::optional<JobProcess> process = read_process(member->first);
    if (!process || process->start != member->second) {
      member = members_.erase(member);
      continue;
    }
    const std::string folder = proc_folder((member++)->first);
    read_gpu_handles(folder, *process);
    if (!process->readable && is_exiting(folder)) continue;
    if (process->state == 'R') {
      process->sleeps =
          number_after(read_file(folder + "/status").value_or(""), "voluntary_ctxt_switches:");
    }
    process->is_loader = process->name == "pt_data_worker";
    process->in_timed_sleep =
        process->is_loader && mentions(read_file(folder + "/wchan").value_or(""), "nanosleep");
    sample.processes.push_back(*process);
  }
  sample.rocm = rocm_.read(sample.processes, other_pids_);
  return sample;
}

JobOrigin read_job_origin(int pid) {
  const std::string folder = proc_folder(pid);
  JobOrigin origin{.executable = link_target(folder + "/exe"),
                   .folder = link_target(folder + "/cwd"),
                   .loaded_files = mapped_files(folder)};
  for (const std::string& entry : split(environment_of(pid), std::string_view("\0", 1))) {
    if (const size_t equals = entry.find('='); equals != std::string::npos && equals > 0)
      origin.variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  // All four of its user ids, so that a setuid program is not taken for ours.
  const std::string own = std::to_string(geteuid());
  origin.same_user = mentions(read_file(folder + "/status").value_or(""),
                              "\nUid:\t" + join({own, own, own, own}, "\t") + "\n");
  std::error_code ignored;
  origin.same_files = std::filesystem::equivalent(folder + "/root", "/", ignored);
  return origin;
}

}  // namespace flopcheck
