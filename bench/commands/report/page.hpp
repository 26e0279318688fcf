// One HTML page that needs no network and no script.
#pragma once

#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/history/history.hpp"
#include "bench/compare/side_by_side.hpp"
#include "bench/report/comparison_text.hpp"

namespace flopcheck {

// More hosts than this share one column for each kind of device.
inline constexpr size_t max_hosts_side_by_side = 8;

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
  SideBySide side_by_side;
};

struct ReportPolicy : HistoryPolicy {
  std::string before;  // From --before.
};

// `findings` are those from reading the files. `runs` are the oldest first.
PageContent host_content(const Archive& archive, const std::vector<size_t>& runs,
                         const ReportPolicy& policy, const std::vector<Finding>& findings);
PageContent fleet_content(const Archive& archive, const Archive* baseline,
                          const ReportPolicy& policy, const std::vector<Finding>& findings);

std::string report_page(const PageContent& content);

// The page's parts, as HTML. Each is empty if there is nothing to show.

// Identical cards get the figure of their slowest.
std::string throughput_chart(const Twins& twins);
std::string roofline_chart(const Twins& twins);
std::string comparison_chart(const Comparison& comparison, const ChangedTwins& twins);
std::string history_chart(const DeviceHistory& device);

// One figure for each thing that was sampled over the time of a burn, with all cards in each.
std::string burn_charts(const StoredRun& run);

std::string side_by_side_html(const SideBySide& table);
// One figure for each workload and precision that has several sizes.
std::string size_charts(const SideBySide& table);
// One figure for each kind of card that several backends offer.
std::string backend_charts(const SideBySide& table);

std::string fleet_grid_html(const Fleet& fleet);
std::string driver_chart(const HardwareGroup& group);
std::string hosts_table_html(const Fleet& fleet);

}  // namespace flopcheck
