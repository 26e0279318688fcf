// Decides what the dashboards are told. The writers of the formats only print it.
#include "bench/base/errors.hpp"

#include "bench/commands/export/formats.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// The other reasons are settings, or occur on a laptop in ordinary use.
const Strings harmful_reasons = {"hardware-slowdown", "hardware-thermal", "power-brake",
                                 "processor-hot"};

bool is_harmfully_throttled(const Readings& readings) {
  const bool slow = readings.clock_mhz < low_clock_share * readings.max_clock_mhz;
  return std::ranges::any_of(
      readings.throttle_reasons.value_or(Strings()), [&](const std::string& reason) {
        return contains(harmful_reasons, reason) || (reason == "software-thermal" && slow);
      });
}

}  // namespace

std::string under_host(const ExportedRun& run, const std::string& part) {
  return run.host.empty() ? part : run.host + "/" + part;
}

ExportedRun exported(const StoredRun& run, int64_t time, bool by_model) {
  ExportedRun all{&run, time, by_model ? "" : run.host};
  const Strings keys = device_keys_of(run.measured, by_model);
  for (size_t index = 0; index < run.measured.devices.size(); ++index) {
    const DeviceRun& device = run.measured.devices[index];
    const std::string& key = keys[index];
    all.devices.push_back({&device, key, is_faulted(run, device),
                           claims_of(run, device).worst() >= Standing::doubted,
                           is_harmfully_throttled(device.readings)});
    for (const Result& result : device.results) {
      const bool ok = result.outcome == Outcome::ok;
      if (device.placeholder || !(ok || is_fault(result.outcome) || result.predicted_rate))
        continue;
      // A check's unit is known only where it succeeds.
      if (!ok && result.implementation == plugin_check) continue;
      all.rows.push_back(
          {&device, &result, key,
           under_host(all, join({key, case_text(result.what), result.implementation}, "/")),
           unit_of(result), estimate_of(result),
           ok ? device.device.driver + " " + device.device.driver_version
              : std::string(info(result.outcome).status) + ": " + result.detail});
    }
  }
  const int code = run.judgement.verdict.exit_code;
  if (code != exit_inconclusive || all.rows.empty()) all.health = code == exit_healthy ? 1 : 0;
  return all;
}

bool row_fails(const StoredRun& run, const ExportedDevice& device, const Result& row) {
  return device.faulty &&
         (is_fault(row.outcome) || contains(codes_of(run, *device.run, row), "regression"));
}

Strings export_names() {
  Strings names;
  for (const ExportFormat& format : export_formats) names.emplace_back(format.name);
  return names;
}

}  // namespace flopcheck
