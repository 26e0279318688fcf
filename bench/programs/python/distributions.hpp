// What pip's records say: the .dist-info folders of one folder of packages.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/programs/package.hpp"

namespace flopcheck {

struct DistInfo {
  std::string name;  // In lower case, with hyphens.
  std::string version;
  std::string path;
};

// Those of one folder. No question takes a time that grows with their number.
class Distributions {
 public:
  explicit Distributions(const std::string& site);

  bool empty() const { return by_name_.empty(); }
  // Those whose names match one of these patterns, such as "cupy cupy-cuda*", in the patterns'
  // order.
  std::vector<DistInfo> like(std::string_view patterns) const;
  // The one that installed this entry of the folder; null if there is none.
  const DistInfo* owner_of(const std::string& entry) const;

 private:
  std::map<std::string, DistInfo> by_name_;
  // By entry, the owner's name. Most entries have that name, so the records are read only on need.
  mutable std::optional<Properties> owners_;
};

// The files and folders of the site that its RECORD lists.
std::set<std::string> entries_of(const DistInfo& info);
bool is_installed_by_conda(const DistInfo& info);
std::vector<Requirement> read_requirements(const DistInfo& info);
// Holds its RECORD against the files.
Distribution check_distribution(const DistInfo& info);

// "2.5.1" of "2.5.1+cu121" and of "2.5.1.post1".
std::string release_of(const std::string& version);

}  // namespace flopcheck
