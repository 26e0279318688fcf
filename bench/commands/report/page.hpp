// One HTML page that needs no network and no script.
#pragma once

#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/history/history.hpp"

namespace flopcheck {

struct HostDetail {
  StoredRun run;
  std::optional<Comparison> comparison;
  std::vector<DeviceHistory> history;
};

struct PageContent {
  Verdict verdict;
  std::vector<Finding> findings;
  std::optional<Fleet> fleet;
  std::vector<HostDetail> hosts;  // Of a fleet, only a few.
};

std::string report_page(const PageContent& content);

}  // namespace flopcheck
