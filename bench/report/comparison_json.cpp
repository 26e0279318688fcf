#include "bench/report/json.hpp"

#include "bench/report/json_parts.hpp"

namespace flopcheck {
namespace {

Json loaded_json(const LoadedLibraries& loaded) {
  return {{"device_id", loaded.device_id},
          {"versions", array_of(loaded.versions, difference_json)},
          {"only_before", loaded.only_before},
          {"only_after", loaded.only_after},
          {"in_common", loaded.in_common}};
}

}  // namespace

Json comparison_object(const Comparison& comparison) {
  const auto label_json = [](const RunLabel& run) -> Json {
    return {{"run_id", run.id},
            {"timestamp", run.timestamp},
            {"host", run.host},
            {"label", run.label},
            {"device_ids", run.devices}};
  };
  const auto whole_json = [](const std::pair<const std::string, DeviceRatio>& device) {
    Json entry = {{"device_id", device.first}};
    entry.update(estimate_json("ratio", device.second));
    return entry;
  };
  const auto series_json = [](const SeriesChange& series) {
    Json entry = {{"device_id", series.device_id},
                  {"case", case_text(series.what)},
                  {"implementation", series.implementation},
                  {"change", name_of(series.change)},
                  {"reason", reason_text(series)},
                  {"before", number(series.before)},
                  {"after", number(series.after)},
                  {"unit", name_of(series.unit)},
                  {"compared_before", number(series.compared_before)},
                  {"compared_after", number(series.compared_after)},
                  {"against_control", series.reference_ratio.has_value()},
                  {"control_ratio", number(series.reference_ratio)}};
    entry.update(estimate_json("ratio", series.ratio));
    return entry;
  };
  Json object = {{"before", array_of(comparison.before, label_json)},
                 {"after", label_json(comparison.after)},
                 {"threshold_percent", number(100 * comparison.threshold)},
                 {"differences", array_of(comparison.differences, difference_json)},
                 {"control_ratio", number(comparison.reference_ratio)},
                 {"devices", array_of(comparison.device_ratios, whole_json)},
                 {"series", array_of(comparison.series, series_json)}};
  if (comparison.trial) {
    object["variables"] = comparison.trial->variables;
    object["loaded"] = array_of(comparison.trial->loaded, loaded_json);
  }
  return object;
}

std::string comparison_json(const Comparison& comparison, const StoredRun& after) {
  Json document = verdict_json(after.judgement.verdict, after.judgement.findings);
  document["advice"] = after.judgement.verdict.advice;
  document["devices"] = array_of(after.measured.devices, [&](const DeviceRun& device) -> Json {
    return {{"device_id", device.device.id}, {"claims", claims_json(claims_of(after, device))}};
  });
  document["comparison"] = comparison_object(comparison);
  return text_of(document, 2) + "\n";
}

}  // namespace flopcheck
