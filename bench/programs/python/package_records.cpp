#include "bench/programs/python/package_records.hpp"

#include <fmt/format.h>

#include "bench/base/version.hpp"
#include "bench/programs/python/python_environment.hpp"

namespace flopcheck {
namespace {

void take_requirements(const DistInfo& info, const Distributions& installed, Program& program) {
  Package& package = program.package;
  for (const Requirement& one : read_requirements(info)) {
    if (!one.name.starts_with("nvidia-") && one.name != "cuda-toolkit") continue;
    package.requirements.push_back(one);
    const size_t least =
        std::min({one.versions.find("=="), one.versions.find(">="), one.versions.find("~=")});
    if (one.name.starts_with("nvidia-cudnn-cu") && least != std::string::npos &&
        program.cudnn_built_with.empty()) {
      const std::string version = one.versions.substr(least);
      program.cudnn_built_with =
          fmt::format("{}.{}", version_part(version, 0), version_part(version, 1));
    }
  }
  if (package.requirements.empty() || !package.damaged_wheels.empty()) return;
  // Removing a wheel for one version of CUDA takes away the files of its twin for another.
  for (const DistInfo& wheel : installed.like("nvidia-*")) {
    Distribution checked = check_distribution(wheel);
    if (!checked.gone.empty()) package.damaged_wheels.push_back(checked);
  }
}

void take_owner(const DistInfo& info, const Distributions& installed, Program& program) {
  Package& package = program.package;
  package.owners.push_back(check_distribution(info));
  if (is_installed_by_conda(info)) package.installer = conda_installer(package.prefix);
  take_requirements(info, installed, program);
}

}  // namespace

void read_records(const KnownPackage& known, const Distributions& installed, Program& program) {
  Package& package = program.package;
  for (const DistInfo& info : installed.like(known.owners)) take_owner(info, installed, program);
  if (package.owners.empty() && conda_prefix_above(package.site) == package.prefix)
    package.installer = conda_installer(package.prefix);
  const Distribution owner = package.owners.empty() ? Distribution() : package.owners.front();
  program.name = trim(fmt::format("{} {}", known.title, owner.version));
  for (const DistInfo& info : installed.like(known.parts)) {
    package.parts.push_back({info.name, info.version});
    if (!known.parts_match) continue;
    package.parts.back() = check_distribution(info);
    take_requirements(info, installed, program);
    if (!owner.version.empty() && release_of(info.version) != release_of(owner.version))
      package.disagreements.push_back(
          {info.name, info.version, owner.name, owner.version, info.version});
  }
}

void read_unknown_records(const Distributions& installed, Program& program) {
  const std::string entry = file_name(program.path);
  const DistInfo* owner = installed.owner_of(entry);
  program.name =
      owner == nullptr ? entry.substr(0, entry.find('.')) : owner->name + " " + owner->version;
  if (owner == nullptr) return;
  // By the usual naming, "faiss-cpu" and "faiss-gpu-cu12" are builds of one package.
  const std::string stem =
      owner->name.substr(0, std::min(owner->name.find("-cpu"), owner->name.find("-gpu")));
  for (const DistInfo& info : installed.like(fmt::format("{0}-gpu* {0} {0}-cpu", stem))) {
    if (info.name == owner->name || entries_of(info).contains(entry))
      take_owner(info, installed, program);
  }
}

void read_host(const Program& host, const Distributions& installed, Package& package) {
  package.host = host.path;
  if (package.owners.empty() || host.package.owners.empty() || is_from_conda(package)) return;
  const Distribution& other = host.package.owners.front();
  for (const DistInfo& info : installed.like(package.owners.front().name)) {
    for (const Requirement& one : read_requirements(info)) {
      const bool pinned =
          one.versions.starts_with("==") && !mentions(one.versions, "*") && one.extra.empty();
      if (one.name != other.name || !pinned ||
          release_of(one.versions.substr(2)) == release_of(other.version))
        continue;
      package.disagreements = {
          {info.name, info.version, other.name, other.version, one.versions.substr(2)}};
    }
  }
}

}  // namespace flopcheck
