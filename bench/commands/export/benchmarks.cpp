// The three JSON formats of benchmark trackers. They alert on values alone, so each host also has a
// series for its health.
#include "bench/commands/export/formats.hpp"

#include "bench/report/json_parts.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// In a format that holds times, a failed row is written as one hour.
constexpr double failed_ns = 3.6e12;

// The operations or bytes of one launch. A file without `extra` records neither, so they come from
// the case.
double amount_of(const Exported& row) {
  const auto [operations, bytes] = row.result->preparation.demand;
  const Case& what = row.result->what;
  if (const double known = row.unit == Unit::gigabytes_per_s ? bytes : operations; known > 0)
    return known;
  return is_probe(what) || !is_known_case(what) ? 1e9 : operation_count(what);
}

Json timed_entry(const std::string& name, size_t index, size_t repetitions, double time_ns) {
  return {{"name", name},
          {"run_name", name},
          {"run_type", "iteration"},
          {"repetitions", repetitions},
          {"repetition_index", index},
          {"threads", 1},
          {"iterations", 1},
          {"real_time", number(time_ns)},
          {"cpu_time", number(time_ns)},
          {"time_unit", "ns"}};
}

}  // namespace

// Each round is a repetition, from which compare.py makes its U test.
std::string google_benchmark_json(ExportedRuns runs) {
  Json entries = Json::array();
  for (const ExportedRun& one : runs) {
    if (one.health)
      entries.push_back(
          timed_entry(under_host(one, "healthy"), 0, 1, one.health == 1 ? 1 : failed_ns));
    for (const Exported& row : one.rows) {
      const Numbers rates = row.estimate ? round_rates(*row.result) : Numbers{0};
      for (size_t index = 0; index < rates.size(); ++index) {
        const double rate = rates[index];
        Json entry = timed_entry(row.name, index, rates.size(),
                                 !row.estimate                    ? failed_ns
                                 : row.unit == Unit::microseconds ? 1e3 * rate
                                                                  : amount_of(row) / rate);
        if (row.unit != Unit::microseconds) entry[name_of(row.unit)] = number(rate);
        entry["label"] = row.remark;
        entries.push_back(std::move(entry));
      }
    }
  }
  const StoredRun& newest = *std::ranges::max_element(runs, {}, &ExportedRun::time)->run;
  const Json context = {
      {"date", newest.timestamp},  {"host_name", newest.host},
      {"executable", "flopcheck"}, {"num_cpus", newest.measured.reference.threads},
      {"caches", Json::array()},   {"library_build_type", "release"}};
  return text_of({{"context", context}, {"benchmarks", entries}}, 2) + "\n";
}

std::string bencher_json(ExportedRuns runs) {
  // Sorted, since an ordered object would search for every key.
  std::map<std::string, Json> benchmarks;
  for (const ExportedRun& one : runs) {
    if (one.health)
      benchmarks[under_host(one, "healthy")] = {{"healthy", {{"value", *one.health}}}};
    for (const Exported& row : one.rows) {
      const bool timed = row.unit == Unit::microseconds;
      const double scale = timed ? 1e3 : 1;
      const double if_failed = timed ? failed_ns : 0;
      Json metric = {{"value", number(row.estimate ? scale * row.estimate->value : if_failed)}};
      if (const auto interval = row.estimate ? row.estimate->interval : std::nullopt) {
        metric["lower_value"] = number(scale * interval->low);
        metric["upper_value"] = number(scale * interval->high);
      }
      const char* rate_name = row.unit == Unit::gflops ? "gflops" : "gigabytes-per-second";
      benchmarks[row.name] = {{timed ? "latency" : rate_name, metric}};
    }
  }
  return text_of(Json::object_t(benchmarks.begin(), benchmarks.end()), 2) + "\n";
}

// For customBiggerIsBetter. A file has one direction, so a time becomes a rate.
std::string github_action_json(ExportedRuns runs) {
  Json entries = Json::array();
  for (const ExportedRun& one : runs) {
    if (one.health) {
      entries.push_back({{"name", under_host(one, "healthy")},
                         {"unit", "healthy"},
                         {"value", *one.health},
                         {"extra", verdict_reason(one.run->judgement.verdict)}});
    }
    for (const Exported& row : one.rows) {
      const auto rate = [&](double value) {
        return row.unit == Unit::microseconds ? 1e6 / value : value;
      };
      Json entry = {{"name", row.name},
                    {"unit", row.unit == Unit::microseconds ? "1/s" : name_of(row.unit)},
                    {"value", number(row.estimate ? rate(row.estimate->value) : 0)},
                    {"extra", row.remark}};
      if (const auto interval = row.estimate ? row.estimate->interval : std::nullopt)
        entry["range"] =
            "± " + number_text(std::abs(rate(interval->high) - rate(interval->low)) / 2);
      entries.push_back(std::move(entry));
    }
  }
  return text_of(entries, 2) + "\n";
}

}  // namespace flopcheck
