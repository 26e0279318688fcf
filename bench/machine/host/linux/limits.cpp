#include "bench/machine/host/limits.hpp"

#include <sys/resource.h>
#include <sys/statvfs.h>

#include "bench/os/files.hpp"
#include "bench/os/quotas.hpp"

namespace flopcheck {
namespace {

std::optional<double> soft_limit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<double>(limit.rlim_cur);
}

std::string pocl_cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("POCL_CACHE_DIR", ""), {"XDG_CACHE_HOME", "/pocl"}, {"HOME", "/.cache/pocl"}}) {
    if (!environment_text(variable).empty()) return environment_text(variable) + below;
  }
  return "/tmp/pocl";
}

// A disk that has no room for another file's entry is full too.
std::optional<double> free_bytes_in(const std::string& folder) {
  struct statvfs disk {};
  const std::string nearest = nearest_existing(folder);
  if (!is_folder(nearest) || statvfs(nearest.c_str(), &disk) != 0 || disk.f_blocks == 0 ||
      (disk.f_flag & ST_RDONLY) != 0) {
    return std::nullopt;
  }
  if (disk.f_files > 0 && disk.f_favail == 0) return 0;
  return static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_frsize);
}

}  // namespace

Limits read_limits() {
  const std::string cache = pocl_cache_folder();
  return {.address_space_bytes = soft_limit(RLIMIT_AS),
          .data_bytes = soft_limit(RLIMIT_DATA),
          .stack_bytes = soft_limit(RLIMIT_STACK),
          .file_bytes = soft_limit(RLIMIT_FSIZE),
          .cpu_s = soft_limit(RLIMIT_CPU),
          .open_files = soft_limit(RLIMIT_NOFILE),
          .processes = soft_limit(RLIMIT_NPROC),
          .group_processes = cgroup_process_limit(),
          .cache_folder = cache,
          .cache_free_bytes = free_bytes_in(cache)};
}

}  // namespace flopcheck
