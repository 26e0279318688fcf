#include "bench/programs/python/distributions.hpp"

#include <fmt/format.h>

#include <set>

#include "bench/base/version.hpp"
#include "bench/os/files.hpp"
#include "bench/programs/python/python_environment.hpp"

namespace flopcheck {
namespace {

// TensorFlow's, the longest, has 2 MiB.
constexpr size_t max_record_bytes = 16 << 20;
constexpr size_t max_gone_files = 100;

std::string normal_name(std::string_view name) {
  return join(split(lower_case(name), "-_."), "-");
}

std::string record_of(const DistInfo& info) {
  return read_file(info.path + "/RECORD", max_record_bytes).value_or("");
}

// "nvidia-cudnn-cu12 (>=9,<10); extra == 'cudnn'"
Requirement parse_requirement(const std::string& line) {
  const size_t marker = std::min(line.find(';'), line.size());
  const std::string head = join(split(line.substr(0, marker), " ()\r"), "");
  const size_t name_end = std::min(head.find_first_of("[=<>~!@"), head.size());
  const size_t extras_end = mentions(head, "]") ? head.find(']') + 1 : name_end;
  Requirement requirement{normal_name(head.substr(0, name_end)),
                          split(head.substr(name_end, extras_end - name_end), "[],"),
                          head.substr(extras_end)};
  const Strings words = split(line.substr(marker), " ;=()'\"\r");
  const auto extra = std::ranges::find(words, "extra");
  if (words.end() - extra > 1) requirement.extra = extra[1];
  return requirement;
}

// The top-level files and folders that the RECORD lists.
std::set<std::string> entries_of(const DistInfo& info) {
  std::set<std::string> entries;
  for (const std::string& line : split(record_of(info), "\r\n"))
    entries.insert(line.substr(0, line.find_first_of("/,")));
  return entries;
}

bool is_installed_by_conda(const DistInfo& info) {
  return read_file(info.path + "/INSTALLER").value_or("").starts_with("conda");
}

std::vector<Requirement> read_requirements(const DistInfo& info) {
  const std::string key = "Requires-Dist:";
  std::vector<Requirement> requirements;
  for (const std::string& line : split(read_file(info.path + "/METADATA").value_or(""), "\n")) {
    const std::string bare = join(split(lower_case(line), " '\""), "");
    const bool is_for_other_system =
        (mentions(bare, by_system("==win", "==linux")) || mentions(bare, "==darwin")) &&
        !mentions(bare, by_system("==linux", "==win"));
    if (!line.starts_with(key) || is_for_other_system) continue;
    requirements.push_back(parse_requirement(line.substr(key.size())));
    requirements.back().by = info.name;
  }
  return requirements;
}

// Compares the RECORD with the files.
Distribution check_distribution(const DistInfo& info) {
  Distribution checked{info.name, info.version};
  // conda moves and rewrites files after pip has listed them.
  if (is_installed_by_conda(info)) return checked;
  bool altered = false;
  for (const std::string& line : split(record_of(info), "\r\n")) {
    const std::string name = line.substr(0, line.find(','));
    const bool is_library = is_library_file(name);
    const bool is_entry = name.ends_with("/__init__.py") && std::ranges::count(name, '/') == 1 &&
                          !name.starts_with("nvidia/");
    if ((!is_library && !is_entry) || name.starts_with('"')) continue;
    std::error_code error;
    const auto size = std::filesystem::file_size(folder_name(info.path) + "/" + name, error);
    const auto listed = parse_count(line.substr(line.rfind(',') + 1));
    if (error && checked.gone.size() < max_gone_files) checked.gone.push_back(name);
    altered = altered || error || (listed && static_cast<uintmax_t>(*listed) != size);
    checked.intact = checked.intact || (is_library && listed);
  }
  checked.intact = checked.intact && !altered;
  return checked;
}

// "2.5.1" for "2.5.1+cu121" and for "2.5.1.post1".
std::string base_version(const std::string& version) {
  Strings numbers = split(version.substr(0, version.find_first_not_of("0123456789.")), ".");
  numbers.resize(3, "0");
  return join(numbers, ".");
}

void add_requirements(const DistInfo& info, const Distributions& installed, Program& program) {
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
  // Removing a wheel for one version of CUDA deletes files that it shares with that for another.
  for (const DistInfo& wheel : installed.like("nvidia-*")) {
    Distribution checked = check_distribution(wheel);
    if (!checked.gone.empty()) package.damaged_wheels.push_back(checked);
  }
}

void add_owner(const DistInfo& info, const Distributions& installed, Program& program) {
  Package& package = program.package;
  package.owners.push_back(check_distribution(info));
  if (is_installed_by_conda(info)) package.installer = conda_installer(package.prefix);
  add_requirements(info, installed, program);
}

}  // namespace

Distributions::Distributions(const std::string& site) {
  for (const std::string& path : list_matching(site, "*-*.dist-info")) {
    const std::string name = replaced(file_name(path), ".dist-info", "");
    const size_t dash = name.rfind('-');
    const DistInfo info{normal_name(name.substr(0, dash)), name.substr(dash + 1), path};
    // An upgrade that was interrupted leaves the old folder behind.
    DistInfo& known = by_name_.try_emplace(info.name, info).first->second;
    if (compare_versions(info.version, known.version) > 0) known = info;
  }
}

std::vector<DistInfo> Distributions::like(std::string_view patterns) const {
  std::vector<DistInfo> found;
  for (const std::string& pattern : split(patterns, " ")) {
    const std::string start = pattern.substr(0, pattern.find_first_of("*?["));
    for (auto one = by_name_.lower_bound(start);
         one != by_name_.end() && one->first.starts_with(start); ++one) {
      if (matches_pattern(one->first, pattern)) found.push_back(one->second);
      if (start == pattern) break;
    }
  }
  return found;
}

const DistInfo* Distributions::owner_of(const std::string& entry) const {
  if (const auto named = by_name_.find(normal_name(entry)); named != by_name_.end())
    return &named->second;
  if (!owners_) {
    Properties owners;
    for (const auto& [name, info] : by_name_) {
      for (const std::string& own : entries_of(info)) owners.try_emplace(own, name);
    }
    owners_ = std::move(owners);
  }
  const auto owner = owners_->find(entry);
  return owner == owners_->end() ? nullptr : &by_name_.at(owner->second);
}

void read_records(const KnownPackage& known, const Distributions& installed, Program& program) {
  Package& package = program.package;
  for (const DistInfo& info : installed.like(known.owners)) add_owner(info, installed, program);
  if (package.owners.empty() && conda_prefix_above(package.site) == package.prefix)
    package.installer = conda_installer(package.prefix);
  const Distribution owner = package.owners.empty() ? Distribution() : package.owners.front();
  program.name = trim(fmt::format("{} {}", known.title, owner.version));
  for (const DistInfo& info : installed.like(known.parts)) {
    package.parts.push_back({info.name, info.version});
    if (!known.parts_match) continue;
    package.parts.back() = check_distribution(info);
    add_requirements(info, installed, program);
    if (!owner.version.empty() && base_version(info.version) != base_version(owner.version))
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
      add_owner(info, installed, program);
  }
}

void read_host(const Program& host, const Distributions& installed, Package& package) {
  package.host = host.path;
  if (package.owners.empty() || host.package.owners.empty() || is_from_conda(package)) return;
  const Distribution& other = host.package.owners.front();
  for (const DistInfo& info : installed.like(package.owners.front().name)) {
    for (const Requirement& one : read_requirements(info)) {
      const bool is_exact =
          one.versions.starts_with("==") && !mentions(one.versions, "*") && one.extra.empty();
      if (one.name != other.name || !is_exact ||
          base_version(one.versions.substr(2)) == base_version(other.version))
        continue;
      package.disagreements = {
          {info.name, info.version, other.name, other.version, one.versions.substr(2)}};
    }
  }
}

}  // namespace flopcheck
