#include "bench/results/archive.hpp"

#include <cmath>

#include "bench/base/time.hpp"

namespace flopcheck {
namespace {

void merge_judgement(const Judgement& more, Judgement& own) {
  for (const Finding& finding : more.findings) {
    const auto same = [&](const Finding& one) {
      return one.code == finding.code && one.summary == finding.summary;
    };
    if (std::ranges::none_of(own.findings, same)) own.findings.push_back(finding);
  }
  if (!own.remembered_cards) own.remembered_cards = more.remembered_cards;
  for (const auto& [id, device] : more.devices) {
    BySeries<Strings>& codes = own.devices.try_emplace(id, device).first->second.row_codes;
    codes.insert(device.row_codes.begin(), device.row_codes.end());
  }
  if (more.cut_off && more.verdict.exit_code == 0) return;
  own.cut_off = more.cut_off;
  own.verdict = more.verdict;
  own.coverage = more.coverage;
}

}  // namespace

PackedRun::Row PackedRun::pack(Result result) {
  Row row{.first_round = static_cast<uint32_t>(rounds_.size()),
          .round_count = static_cast<uint32_t>(result.rounds.size()),
          .predicted_rate = result.predicted_rate.value_or(NAN)};
  rounds_.insert(rounds_.end(), result.rounds.begin(), result.rounds.end());
  const std::string& schedule = result.preparation.schedule;
  row.pattern = std::make_shared<const Result>(
      Result{.what = std::move(result.what),
             .implementation = result.implementation,
             .unit = result.unit,
             .preparation = {schedule.substr(0, schedule.find(' ')), result.preparation.kernel_rev,
                             result.preparation.demand},
             .outcome = result.outcome,
             .detail = result.outcome == Outcome::ok ? "" : result.detail,
             .reference = result.reference,
             .stored_rating = result.stored_rating,
             .confirmed = result.confirmed,
             .together = result.together});
  return row;
}

PackedRun::PackedRun(StoredRun run) : outline_(std::move(run)) {
  for (DeviceRun& device : outline_.measured.devices) {
    std::vector<Row>& rows = rows_.emplace_back();
    rows.reserve(device.results.size());
    device.readings = readings_of(device);
    for (Result& result : std::exchange(device.results, {}))
      rows.push_back(pack(std::move(result)));
  }
  rounds_.shrink_to_fit();
}

std::span<const RoundSummary> PackedRun::rounds_of(const Row& row) const {
  return std::span(rounds_).subspan(row.first_round, row.round_count);
}

StoredRun PackedRun::unpacked() const {
  StoredRun run = outline_;
  for (size_t device = 0; device < rows_.size(); ++device) {
    run.measured.devices[device].results.reserve(rows_[device].size());
    for (const Row& row : rows_[device]) {
      Result& result = run.measured.devices[device].results.emplace_back(*row.pattern);
      if (!std::isnan(row.predicted_rate)) result.predicted_rate = row.predicted_rate;
      result.rounds.reserve(row.round_count);
      for (const RoundSummary& round : rounds_of(row)) result.rounds.push_back({round});
    }
  }
  return run;
}

std::optional<std::string> PackedRun::merge(PackedRun other) {
  StoredRun& more = other.outline_;
  std::vector<DeviceRun>& devices = outline_.measured.devices;
  for (size_t index = 0; index < more.measured.devices.size(); ++index) {
    const DeviceRun& device = more.measured.devices[index];
    const DeviceRun* same = find_device_run(outline_.measured, device.device.id);
    const size_t place = same == nullptr ? devices.size() : same - devices.data();
    if (same == nullptr) devices.push_back(device);
    devices[place].verified |= device.verified;
    rows_.resize(devices.size());
    BySeries<std::optional<Row>> own_rows;
    for (const Row& row : other.rows_[index])
      own_rows.emplace(series_key(*row.pattern), std::nullopt);
    for (const Row& own : rows_[place]) {
      if (const auto both = own_rows.find(series_key(*own.pattern)); both != own_rows.end())
        both->second = own;
    }
    for (const Row& row : other.rows_[index]) {
      const Result& added = *row.pattern;
      const std::span<const RoundSummary> rounds = other.rounds_of(row);
      const std::optional<Row>& known = own_rows.find(series_key(added))->second;
      if (!known) {
        rows_[place].emplace_back(row).first_round = static_cast<uint32_t>(rounds_.size());
        rounds_.insert(rounds_.end(), rounds.begin(), rounds.end());
      } else if (known->pattern->outcome != added.outcome ||
                 !std::ranges::equal(rounds_of(*known), rounds)) {
        return device.device.id + " " + series_name(added.what, added.implementation);
      }
    }
  }
  if (outline_.measured.reference.threads == 0)
    outline_.measured.reference = more.measured.reference;
  outline_.environment.merge(more.environment);
  merge_judgement(more.judgement, outline_.judgement);
  return std::nullopt;
}

void PackedRun::share(Patterns& patterns) {
  for (std::vector<Row>& rows : rows_) {
    for (Row& row : rows) {
      const Result& own = *row.pattern;
      if (is_fault(own.outcome) || own.confirmed) continue;
      const auto [operations, bytes] = own.preparation.demand;
      const std::string key = join(
          {case_text(own.what), own.implementation, name_of(own.unit), own.preparation.kernel_rev,
           own.preparation.schedule, std::to_string(std::llround(operations + bytes)),
           reference_key(own.reference), std::to_string(static_cast<int>(own.outcome)), own.detail,
           measured_text(own), own.stored_rating ? number_text(*own.stored_rating) : ""},
          "\n");
      row.pattern = patterns.try_emplace(key, row.pattern).first->second;
    }
  }
}

Archive::Archive(std::vector<Entry> entries) : entries_(std::move(entries)) {
  const int64_t latest = latest_believable_time();
  std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) {
    return std::pair(entry.time <= latest, entry.time);
  });
  future_runs_ =
      std::ranges::count_if(entries_, [&](const Entry& entry) { return entry.time > latest; });
}

std::map<std::string, std::vector<size_t>> Archive::runs_by_host() const {
  std::map<std::string, std::vector<size_t>> hosts;
  for (size_t index = 0; index < size(); ++index) hosts[outline(index).host].push_back(index);
  return hosts;
}

}  // namespace flopcheck
