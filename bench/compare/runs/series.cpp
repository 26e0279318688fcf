#include "bench/compare/runs/stages.hpp"

#include <fmt/format.h>

#include "bench/judge/speed/fall.hpp"
#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

// A prediction is rough, so a case that was not tried counts only if it has lost this much.
constexpr double max_predicted_share = 0.5;

// Cards that share power and cooling may lose some of their clock, and no more than this.
constexpr double least_share_beside_other_gpus = 0.75;

struct Rows {
  const Result* any = nullptr;
  std::vector<const Result*> before;  // Those that were ok.
  const Result* after = nullptr;
};

std::vector<Rows> rows_by_series(const DevicePair& pair) {
  std::vector<Rows> all;
  std::map<std::string, size_t> places;
  const auto rows_for = [&](const Result& result) -> Rows& {
    const auto [place, is_new] =
        places.try_emplace(case_text(result.what) + " " + result.implementation, all.size());
    if (is_new) all.push_back({&result});
    return all[place->second];
  };
  if (pair.after != nullptr) {
    for (const Result& result : pair.after->results) rows_for(result).after = &result;
  }
  for (const DeviceRun* device : pair.before) {
    for (const Result& result : device->results) {
      if (result.outcome == Outcome::ok) rows_for(result).before.push_back(&result);
    }
  }
  // What neither side measured is no series.
  std::erase_if(all, [](const Rows& rows) {
    return rows.before.empty() && rows.after->outcome != Outcome::ok &&
           !is_fault(rows.after->outcome);
  });
  for (Rows& rows : all) {
    if (rows.after == nullptr || rows.after->outcome != Outcome::ok) continue;
    // If the baseline has several revisions of the kernels, use the later run's revision.
    prefer(rows.before, [&](const Result* old) {
      return old->preparation.kernel_rev == rows.after->preparation.kernel_rev;
    });
  }
  return all;
}

bool both_measured(const Rows& rows) {
  return !rows.before.empty() && rows.after != nullptr && rows.after->outcome == Outcome::ok;
}

void set_change(SeriesChange& series, Change change, Reason reason) {
  series.change = change;
  series.reason = reason;
  series.suspect = false;
}

void mark_suspect(SeriesChange& series, Reason reason) {
  set_change(series, Change::inconclusive, reason);
  series.suspect = true;
}

void judge_unmeasured(const Rows& rows, const DevicePair& pair, const Coverage& coverage,
                      SeriesChange& series) {
  const Result* after = rows.after;
  if (pair.after == nullptr) return set_change(series, Change::missing, Reason::device_absent);
  if (after == nullptr ? contains(coverage.absent_libraries, series.implementation)
                       : after->outcome == Outcome::absent) {
    return set_change(series, Change::broken, Reason::library_gone);
  }
  if (after == nullptr) return set_change(series, Change::missing, Reason::case_absent);
  if (after->outcome == Outcome::ok) return set_change(series, Change::added, Reason::none);
  const std::string_view status = info(after->outcome).status;
  if (after->predicted_rate && series.before &&
      *after->predicted_rate < max_predicted_share * *series.before) {
    series.detail = fmt::format("{}, at a predicted {} {}", status,
                                number_text(*after->predicted_rate), name_of(series.unit));
    return set_change(series, Change::broken, Reason::not_ok);
  }
  series.detail = std::string(status) + (after->detail.empty() ? "" : ": " + after->detail);
  set_change(series, is_fault(after->outcome) ? Change::broken : Change::inconclusive,
             status == info(Outcome::unsupported).status ? Reason::unsupported : Reason::not_ok);
}

// None if the two sides ran the same work.
Reason why_not_comparable(const Rows& rows, bool on_host, bool one_kernel_set) {
  const Result& before = *rows.before.front();
  const Result& after = *rows.after;
  if (after.implementation == plugin_check && on_host) return Reason::check;
  if (after.unit != before.unit) return Reason::unit_changed;
  const bool revised = before.preparation.kernel_rev != after.preparation.kernel_rev;
  return revised && !one_kernel_set && after.implementation == portable ? Reason::kernels_changed
                                                                        : Reason::none;
}

// Makes a result inconclusive where something other than noise may explain it.
void apply_caveats(const DeviceRun& device, const std::vector<SpeedPair>& pairs, bool of_try) {
  Strings fallen;
  for (const Fall& fall : falls_of(device)) {
    if (fall.rounds > 0 && !fall.drifts) fallen.push_back(fall.implementation);
  }
  for (const auto& [before, after, series] : pairs) {
    const bool slower = series->change == Change::slower;
    if (!slower && !is_probe(after->what) && contains(fallen, after->implementation)) {
      mark_suspect(*series, Reason::fell);
    } else if (slower && after->together && !before.front()->together && series->ratio &&
               series->ratio->value > least_share_beside_other_gpus) {
      mark_suspect(*series, Reason::with_other_gpus);
    } else if ((slower || series->suspect) && series->ratio && !computes_on_cpu(device) &&
               waiting_explains(speed_of(device, *after), series->ratio->value)) {
      mark_suspect(*series, Reason::disturbed);
    } else if (series->change == Change::same && after->implementation != portable && !of_try &&
               before.front()->preparation.kernel_rev != after->preparation.kernel_rev) {
      // A new version of a library can be slower or faster, but is never called the same.
      set_change(*series, Change::inconclusive, Reason::library_changed);
    }
  }
}

bool moved_to_host(const DevicePair& pair) {
  return pair.after != nullptr && pair.after->runs_on == RunsOn::host &&
         std::ranges::any_of(pair.before, [](const DeviceRun* old) {
           return old->runs_on == RunsOn::device && !computes_on_cpu(*old);
         });
}

}  // namespace

DeviceChange compare_series(const DevicePair& pair, const Coverage& coverage, const SpeedTest& test,
                            bool one_kernel_set) {
  const std::vector<Rows> all = rows_by_series(pair);
  const Device& device = pair.device();

  DeviceChange change;
  change.series.reserve(all.size());
  std::vector<SpeedPair> speeds;
  for (const Rows& rows : all) {
    SeriesChange& series = change.series.emplace_back(
        SeriesChange{device.id, device.name, rows.any->what, rows.any->implementation,
                     (rows.before.empty() ? rows.any : rows.before.front())->unit});
    Numbers values;
    for (const Result* old : rows.before) values.push_back(median(round_rates(*old)));
    if (!values.empty()) series.before = median(values);
    if (const auto now = rows.after == nullptr ? std::nullopt : estimate_of(*rows.after))
      series.after = now->value;

    if (moved_to_host(pair)) {
      set_change(series, Change::broken, Reason::moved_to_host);
    } else if (!both_measured(rows)) {
      judge_unmeasured(rows, pair, coverage, series);
    } else if (const Reason reason =
                   why_not_comparable(rows, computes_on_cpu(*pair.after), one_kernel_set);
               reason != Reason::none) {
      set_change(series, Change::inconclusive, reason);
    } else {
      speeds.push_back({rows.before, rows.after, &series});
    }
  }
  if (speeds.empty()) return change;
  change.ratio = judge_speeds(*pair.after, speeds, test);
  apply_caveats(*pair.after, speeds, test.other_side.has_value());
  return change;
}

}  // namespace flopcheck
