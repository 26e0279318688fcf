// What pip's records say: the .dist-info folders of one folder of packages.
#pragma once

#include <string>
#include <vector>

#include "bench/model/package.hpp"

namespace flopcheck {

struct DistInfo {
  std::string name;  // In lower case, with hyphens.
  std::string version;
  std::string path;
};

std::vector<DistInfo> list_distributions(const std::string& site);
// Those whose names match one of these patterns, such as "cupy cupy-cuda*", in the patterns' order.
std::vector<DistInfo> distributions_like(const std::vector<DistInfo>& all,
                                         std::string_view patterns);
// The one that installed this entry of the site; null if there is none.
const DistInfo* owner_of(const std::vector<DistInfo>& all, const std::string& entry);

bool is_installed_by_conda(const DistInfo& info);
std::vector<Requirement> read_requirements(const DistInfo& info);
// Holds its RECORD against the files.
Distribution check_distribution(const DistInfo& info);

// "2.5.1" of "2.5.1+cu121" and of "2.5.1.post1".
std::string release_of(const std::string& version);

}  // namespace flopcheck
