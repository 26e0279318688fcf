#include "bench/commands/export/formats.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {

std::string under_host(const ExportedRun& run, const std::string& part) {
  return run.host.empty() ? part : run.host + "/" + part;
}

ExportedRun exported(const StoredRun& run, int64_t time, bool by_model) {
  ExportedRun all{&run, time, by_model ? "" : run.host, device_keys_of(run.measured, by_model)};
  for (size_t index = 0; index < run.measured.devices.size(); ++index) {
    const DeviceRun& device = run.measured.devices[index];
    const std::string& key = all.device_keys[index];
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
  return all;
}

Strings export_names() {
  Strings names;
  for (const ExportFormat& format : export_formats) names.emplace_back(format.name);
  return names;
}

}  // namespace flopcheck
