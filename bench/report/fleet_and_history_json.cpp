#include "bench/base/time.hpp"
#include "bench/report/fleet_and_history.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/results/reading/spelling.hpp"

namespace flopcheck {

std::string fleet_json(const Fleet& fleet) {
  const auto host_json = [](const std::pair<const std::string, FleetHost>& entry) -> Json {
    const auto& [name, host] = entry;
    return {{"host", name},
            {"standing", name_of(host.state)},
            {"run_id", host.run_id},
            {"timestamp", host.timestamp},
            {"findings", host.findings}};
  };
  const auto member_json = [](const FleetDevice& device) -> Json {
    return {{"host", device.host},
            {"device_id", device.id},
            {"driver_version", device.driver_version},
            {"ratio_to_like", number(device.to_group)},
            {"ratio_to_baseline", number(device.to_baseline)},
            {"slow", device.slow},
            {"claims", claims_json(device.claims)}};
  };
  Json document = verdict_json(fleet.verdict, fleet.findings);
  document["hosts"] = array_of(fleet.hosts, host_json);
  document["groups"] = array_of(fleet.groups, [&](const HardwareGroup& group) -> Json {
    return {{"name", group.name}, {"devices", array_of(group.devices, member_json)}};
  });
  return text_of(document, 2) + "\n";
}

std::string history_json(const History& history) {
  const auto series_json = [](const SeriesStep& series) -> Json {
    return {{"case", case_text(series.what)},
            {"implementation", series.implementation},
            {"before", number(series.before)},
            {"after", number(series.after)},
            {"unit", series.unit ? name_of(*series.unit) : ""},
            {"ratio", number(series.ratio)}};
  };
  Json document = verdict_json(history.verdict, history.findings);
  Json steps = Json::array();
  Json devices = Json::array();
  for (const DeviceHistory& device : history.devices) {
    for (const HistoryStep& step : device.steps) {
      steps.push_back({{"host", device.host},
                       {"device_id", device.id},
                       {"timestamp", timestamp_text(step.time)},
                       {"run_id", step.run_id},
                       {"kind", name_of(step.kind)},
                       {"ratio", number(step.ratio)},
                       {"lasts", step.lasts},
                       {"changes", array_of(step.changes, difference_json)},
                       {"series", array_of(step.series, series_json)}});
    }
    devices.push_back(
        {{"host", device.host},
         {"device_id", device.id},
         {"device_name", device.name},
         {"runs", device.runs},
         {"series_judged", std::ranges::count(device.series, true, &HistorySeries::judged)}});
  }
  document["steps"] = std::move(steps);
  document["devices"] = std::move(devices);
  return text_of(document, 2) + "\n";
}

}  // namespace flopcheck
