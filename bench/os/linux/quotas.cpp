#include "bench/os/host.hpp"

#include "bench/base/text.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

namespace fs = std::filesystem;

// Version 1 spells "no limit" as a number near 2^63.
constexpr double unlimited_bytes = 1e18;

// The folders of our group and its ancestors. A container may see only the topmost of them.
std::vector<fs::path> group_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  for (const std::string& line : split(read_file(root / "proc/self/cgroup").value_or(""), "\n")) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const auto controllers = split(line.substr(first + 1, second - first - 1), ",");
    if (!controllers.empty() && !contains(controllers, controller)) continue;
    fs::path folder = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    folders.push_back(folder);
    for (const std::string& name : split(line.substr(second + 1), "/")) {
      folders.push_back(folder /= name);
    }
  }
  return folders;
}

void lower_to(std::optional<double>& least, double value) {
  least = std::min(least.value_or(value), value);
}

double file_cache_bytes(const fs::path& folder) {
  const std::string stat = read_file(folder / "memory.stat").value_or("");
  const std::string prefix = stat.find("total_active_file") == std::string::npos ? "" : "total_";
  return number_after(stat, prefix + "active_file").value_or(0) +
         number_after(stat, prefix + "inactive_file").value_or(0);
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    auto quota = read_number(folder / "cpu.cfs_quota_us");
    auto period = read_number(folder / "cpu.cfs_period_us");
    const auto words = split(read_file(folder / "cpu.max").value_or(""), " \n");
    if (words.size() == 2) {
      quota = parse_number(words[0]);
      period = parse_number(words[1]);
    }
    if (quota > 0 && period > 0) lower_to(least, *quota / *period);
  }
  return least;
}

double throttled_periods(const fs::path& root) {
  double periods = 0;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    periods +=
        number_after(read_file(folder / "cpu.stat").value_or(""), "nr_throttled").value_or(0);
  }
  return periods;
}

std::optional<double> cgroup_process_limit(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& folder : group_folders(root, "pids")) {
    if (const auto limit = read_number(folder / "pids.max")) lower_to(least, *limit);
  }
  return least;
}

std::optional<double> cgroup_free_bytes(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& folder : group_folders(root, "memory")) {
    const bool version_2 = path_exists(folder / "memory.max");
    const auto limit = read_number(folder / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
    const auto used =
        read_number(folder / (version_2 ? "memory.current" : "memory.usage_in_bytes"));
    if (!limit || *limit > unlimited_bytes) continue;
    lower_to(least, std::clamp(*limit - used.value_or(0) + file_cache_bytes(folder), 0.0, *limit));
  }
  return least;
}

}  // namespace flopcheck
