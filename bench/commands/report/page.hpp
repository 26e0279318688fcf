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
  std::vector<HostDetail> hosts;  // For a fleet, only the worst few.
};

struct ReportPolicy : HistoryPolicy {
  std::string before;  // From --before.
};

// `findings` are those from reading the files. `runs` are the oldest first.
PageContent host_content(const Archive& archive, const std::vector<size_t>& runs,
                         const ReportPolicy& policy, const std::vector<Finding>& findings);
PageContent fleet_content(const Archive& archive, const Archive* baseline,
                          const ReportPolicy& policy, const std::vector<Finding>& findings);

// Without the power cap, which a healthy card reaches in a burn.
Strings unusual_throttling(BurnPoint point);

std::string report_page(const PageContent& content);

// The page's figures, as HTML. Each is empty if there is nothing to draw.
std::string throughput_chart(const DeviceRun& device);
std::string roofline_chart(const DeviceRun& device);
// Of the series of one device.
std::string comparison_chart(const Comparison& comparison, const std::string& device_id);
std::string history_chart(const DeviceHistory& device);
std::string group_chart(const HardwareGroup& group);

// One figure for each thing that was sampled over the time of a burn. Empty for any other run.
std::string burn_charts(const DeviceRun& device);

// Every device and library on each case. Empty unless there are two or more.
std::string side_by_side_chart(const StoredRun& run);

}  // namespace flopcheck
