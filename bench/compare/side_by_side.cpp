#include "bench/compare/side_by_side.hpp"

#include <set>

#include "bench/compare/host_runs.hpp"
#include "bench/compare/twins.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

struct KernelOrigin {
  std::string revision, kernel_set, schedule;

  bool operator<(const KernelOrigin& other) const {
    return std::tie(revision, kernel_set, schedule) <
           std::tie(other.revision, other.kernel_set, other.schedule);
  }
};

// One release gives each device the schedule that suits it, and each has a revision of its own.
bool are_other_kernels(const KernelOrigin& one, const KernelOrigin& other) {
  const bool by_schedule = !one.kernel_set.empty() && one.kernel_set == other.kernel_set &&
                           one.schedule != other.schedule;
  return one.revision != other.revision && !by_schedule;
}

struct RowData {
  SideRow row;
  std::map<size_t, std::vector<std::pair<double, std::string>>>
      values;  // By column, with the card.
  std::set<KernelOrigin> kernels;
};

// A case that was skipped, or does not fit, says nothing that could replace an earlier result.
bool counts_as_result(const Result& row) {
  if (row.outcome == Outcome::ok) return true;
  // A check's unit is known only where it succeeds.
  return (is_fault(row.outcome) || row.outcome == Outcome::too_slow) &&
         row.implementation != plugin_check;
}

void add_faults(const StoredRun& run, const Device& device, SideColumn& column) {
  for (const Finding& finding : run.judgement.findings) {
    if (finding.severity == Severity::fail && is_about(finding, device))
      add_once(column.faults, finding.code);
  }
}

void settle_row(RowData& data) {
  SideRow& row = data.row;
  const bool is_time = row.unit == Unit::microseconds;
  const auto speed = [&](double value, double other) {
    return is_time ? other / value : value / other;
  };
  for (const auto& [column, cards] : data.values) {
    SideCell& cell = row.cells[column];
    Numbers values, speeds;
    for (const auto& card : cards) {
      values.push_back(card.first);
      speeds.push_back(speed(card.first, 1));
    }
    const double usual = median(values);
    cell.value = usual;
    if (row.best == 0 || speed(usual, row.best) > 1) row.best = usual;
    const double faster = speed_of_faster(speeds);
    cell.behind =
        std::ranges::count_if(speeds, [&](double one) { return one < far_behind * faster; });
    cell.faster_value = speed(faster, 1);
    std::tie(cell.slowest_value, cell.slowest) =
        cards[std::ranges::min_element(speeds) - speeds.begin()];
  }
  for (auto& [column, cell] : row.cells)
    cell.to_best = cell.value ? speed(*cell.value, row.best) : 0;
  row.kernels_differ = std::ranges::any_of(data.kernels, [&](const KernelOrigin& one) {
    return std::ranges::any_of(
        data.kernels, [&](const KernelOrigin& other) { return are_other_kernels(one, other); });
  });
}

class SideBuilder {
 public:
  SideBuilder(const Archive& archive, Match match, bool pooled)
      : archive_(archive), match_(match), pooled_(pooled) {}

  void take_host(const std::vector<size_t>& runs) {
    const StoredRun newest = newest_run(archive_, runs, match_);
    if (!pooled_) first_column_ = table_.columns.size();
    host_ = match_ == Match::model ? "" : newest.host;
    taken_.clear();
    newer_.clear();
    names_.clear();
    // A burn's rates are those of a checked load, so they count only where there is no other.
    for (const bool burns : {false, true}) {
      for (auto index = runs.rbegin(); index != runs.rend(); ++index) {
        if (is_burn(archive_.outline(*index)) == burns) take_run(*index, newest);
      }
    }
  }

  SideBySide finish() {
    for (auto& [key, data] : rows_) {
      settle_row(data);
      table_.rows.push_back(std::move(data.row));
    }
    std::ranges::stable_sort(table_.rows, {}, [](const SideRow& row) {
      const Case& what = row.what;
      return std::tuple(is_probe(what) || what.shape.empty(), row.unit, what.workload,
                        what.precision, load_of(what), what.shape);
    });
    return std::move(table_);
  }

 private:
  // The newest run that had this model looked for the card, and found others in its place.
  bool was_replaced(const Device& device) const {
    const auto found = newer_.find(model_id(device));
    return found != newer_.end() &&
           find_device_run(found->second->measured, device.id) == nullptr &&
           !was_left_out(found->second->judgement.coverage, device);
  }

  void take_run(size_t index, const StoredRun& newest) {
    const StoredRun run = archive_.run(index);
    for (const DeviceRun& device : run.measured.devices) {
      if (device.placeholder) continue;
      if (was_replaced(device.device)) {
        // If it has vanished instead, its twins' column must say so.
        for (SideColumn& column : std::span(table_.columns).subspan(first_column_)) {
          if (are_twins(column.device, device.device)) add_faults(newest, device.device, column);
        }
        continue;
      }
      newer_.try_emplace(model_id(device.device), &archive_.outline(index));
      for (const Result& result : device.results) {
        if (counts_as_result(result) &&
            taken_[device.device.id].try_emplace(series_key(result)).second)
          take_result(run, device, result, newest);
      }
    }
  }

  size_t column_of(const Device& device, const std::string& implementation) {
    std::vector<SideColumn>& columns = table_.columns;
    for (size_t index = first_column_; index < columns.size(); ++index) {
      if (columns[index].implementation == implementation &&
          are_twins(columns[index].device, device))
        return index;
    }
    columns.push_back({.device = device, .implementation = implementation});
    return columns.size() - 1;
  }

  // Adds the card to its column, and gives its name there.
  std::string add_card(SideColumn& column, const StoredRun& run, const DeviceRun& device,
                       const StoredRun& newest) {
    const Device& own = device.device;
    std::string name =
        names_.try_emplace(own.id, trim((pooled_ ? host_ + " " : "") + short_name(own)))
            .first->second;
    if (column.hosts.empty() || column.hosts.back() != host_) column.hosts.push_back(host_);
    if (column.oldest.empty() || run.timestamp < column.oldest) column.oldest = run.timestamp;
    column.newest = std::max(column.newest, run.timestamp);
    add_once(column.versions, own.driver_version);
    if (!members_.emplace(&column - table_.columns.data(), host_, own.id).second) return name;
    column.cards.push_back(name);
    column.fell_back = column.fell_back || fell_back(device);
    const std::string place = own.type == DeviceType::cpu ? "cpu"
                              : own.pci_address.empty()   ? own.hardware_id
                                                          : own.pci_address;
    column.places.push_back(host_ + " " + place);
    add_faults(newest, own, column);
    return name;
  }

  void take_result(const StoredRun& run, const DeviceRun& device, const Result& result,
                   const StoredRun& newest) {
    const size_t column = column_of(
        device.device, result.implementation == plugin_check ? portable : result.implementation);
    const std::string name = add_card(table_.columns[column], run, device, newest);
    RowData& data = rows_[{case_text(result.what), unit_of(result)}];
    data.row.what = result.what;
    data.row.unit = unit_of(result);
    const auto estimate = estimate_of(result);
    if (!estimate) {
      data.row.cells[column].failed[std::string(info(result.outcome).status)].push_back(name);
      return;
    }
    data.values[column].emplace_back(estimate->value, name);
    const Preparation& made = result.preparation;
    if (table_.columns[column].implementation != portable && !made.kernel_rev.empty())
      add_once(table_.columns[column].library_versions,
               replaced(made.kernel_rev, result.implementation + "-", ""));
    if (made.demand.operations + made.demand.bytes > 0) data.row.demand = made.demand;
    if (result.implementation == portable && !made.kernel_rev.empty())
      data.kernels.insert({made.kernel_rev, kernel_set_of(run), made.schedule});
  }

  const Archive& archive_;
  Match match_;
  bool pooled_;
  SideBySide table_;
  std::map<std::pair<std::string, Unit>, RowData> rows_;
  std::set<std::tuple<size_t, std::string, std::string>> members_;  // Column, host and id.
  size_t first_column_ = 0;  // Of those that this host may share.
  // These are of the present host.
  std::string host_;
  std::map<std::string, BySeries<bool>> taken_;    // By id.
  std::map<std::string, const StoredRun*> newer_;  // By model.
  Properties names_;                               // By id.
};

}  // namespace

SideBySide side_by_side(const Archive& archive, const std::vector<std::vector<size_t>>& hosts,
                        Match match, bool pooled) {
  SideBuilder builder(archive, match, pooled);
  for (const std::vector<size_t>& runs : hosts) builder.take_host(runs);
  return builder.finish();
}

}  // namespace flopcheck
