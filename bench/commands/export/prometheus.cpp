// The text format of node_exporter's textfile collector. One timestamp, one repeated series or one
// split family would make it drop the whole file.
#include <fmt/format.h>

#include <cmath>

#include "bench/commands/export/formats.hpp"
#include "bench/judge/speed/rated_share.hpp"
#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

// The wording must stay: the collector drops a family whose help differs between two files.
const std::map<std::string, std::string> family_help = {
    {"bandwidth_bytes_per_second", "Median rate of a copy or of the memory probe; 0 if it failed."},
    {"claim", "1 for how each claim about a device stands."},
    {"clock_hertz", "The clock under the largest load."},
    {"device_healthy", "1 if verified, 0 if faulty or vanished, NaN if it could not be measured."},
    {"device_info", "What a device and its driver are called."},
    {"exit_code", "Of the newest run: 0 healthy, 1 fault, 3 inconclusive."},
    {"finding", "How many findings of the newest run have this code."},
    {"flops", "Median floating-point operations per second; 0 if the case failed."},
    {"last_run_timestamp_seconds", "When the newest run started."},
    {"latency_seconds", "Median time of a launch or a check; +Inf if it failed."},
    {"max_clock_hertz", "The highest clock that the device reports."},
    {"power_watts", "The power under the largest load."},
    {"rated_ratio", "The rate over the device's rating, or over its nominal bandwidth."},
    {"speed_index", "Speed to follow over time: over the control on the host, else in GFLOP/s."},
    {"temperature_celsius", "The highest temperature under load."},
    {"throttle_reason", "1 for each reason that the driver gave for a lower clock."},
    {"throttled",
     "1 if heat or the power supply lowered the clock, and 0 if nothing or a setting did."},
};

std::string label(const char* name, const std::string& value) {
  return fmt::format("{}=\"{}\"", name,
                     replaced(replaced(replaced(value, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"));
}

class Families {
 public:
  void set(const std::string& family, const Strings& labels, double value) {
    samples_[family][join(labels, ",")] = value;
  }
  void count(const std::string& family, const Strings& labels) {
    ++samples_[family][join(labels, ",")];
  }

  std::string text() const {
    std::string text;
    for (const auto& [family, samples] : samples_) {
      text += fmt::format("# HELP flopcheck_{0} {1}\n# TYPE flopcheck_{0} gauge\n", family,
                          family_help.at(family));
      for (const auto& [labels, value] : samples) {
        text += fmt::format("flopcheck_{}{{{}}} {}\n", family, labels,
                            std::isnan(value)   ? "NaN"
                            : std::isinf(value) ? "+Inf"
                                                : fmt::format("{:.10g}", value));
      }
    }
    return text;
  }

 private:
  std::map<std::string, std::map<std::string, double>> samples_;
};

// Speeds over different references have different scales, so each is a series of its own.
void add_speed_index(const StoredRun& run, const Exported& row, Strings labels,
                     Families& families) {
  const Result& result = *row.result;
  const Speed speed = row.estimate ? speed_of(*row.device, result) : Speed();
  if (speed.disturbed) return;
  if (speed.by_reference && !result.reference.is_fixed_control())
    labels.push_back(label("reference", basis_of(result, speed)));
  if (row.estimate && drifts_with_host(run, *row.device, speed))
    labels.push_back(label("reference", "none"));
  families.set("speed_index", labels, row.estimate ? std::exp(speed.level) : 0);
}

void add_row(const StoredRun& run, const Exported& row, const std::string& host,
             Families& families) {
  const Result& result = *row.result;
  const Strings labels = {host, label("device", row.device_key),
                          label("case", case_text(result.what)),
                          label("implementation", result.implementation)};
  const double value = row.estimate ? row.estimate->value : 0;
  if (row.unit == Unit::microseconds) {
    families.set("latency_seconds", labels,
                 row.estimate ? value * 1e-6 : std::numeric_limits<double>::infinity());
  } else {
    families.set(row.unit == Unit::gigabytes_per_s ? "bandwidth_bytes_per_second" : "flops", labels,
                 value * 1e9);
  }
  if (const auto share = rated_share(row.device->device, result))
    families.set("rated_ratio", labels, *share);
  if (!is_probe(result.what) && result.implementation != plugin_check)
    add_speed_index(run, row, labels, families);
}

void add_readings(const ExportedDevice& device, const std::string& labels, Families& families) {
  const Readings& readings = device.run->readings;
  for (const auto& [family, value] : {std::pair("clock_hertz", readings.clock_mhz * 1e6),
                                      std::pair("max_clock_hertz", readings.max_clock_mhz * 1e6),
                                      std::pair("power_watts", readings.power_w),
                                      std::pair("temperature_celsius", readings.temperature_c)}) {
    if (value > 0) families.set(family, {labels}, value);
  }
  if (!readings.throttle_reasons) return;
  for (const std::string& reason : *readings.throttle_reasons)
    families.set("throttle_reason", {labels, label("reason", reason)}, 1);
  families.set("throttled", {labels}, device.throttled ? 1 : 0);
}

}  // namespace

std::string prometheus_text(ExportedRuns runs) {
  Families families;
  for (const ExportedRun& one : runs) {
    const StoredRun& run = *one.run;
    const std::string host = label("host", one.host);
    families.set("exit_code", {host}, run.judgement.verdict.exit_code);
    families.set("last_run_timestamp_seconds", {host}, static_cast<double>(one.time));
    for (const Finding& finding : run.judgement.findings) {
      families.count("finding", {host, label("code", finding.code),
                                 label("severity", name_of(finding.severity))});
    }
    for (const ExportedDevice& device : one.devices) {
      const std::string labels = host + "," + label("device", device.key);
      add_readings(device, labels, families);
      const Claims claims = claims_of(run, *device.run);
      for (const Claim claim : all_claims)
        families.set(
            "claim",
            {labels, label("claim", name_of(claim)), label("standing", name_of(claims[claim]))}, 1);
      families.set("device_healthy", {labels},
                   device.faulty         ? 0
                   : device.is_healthy() ? 1
                                         : std::nan(""));
      const Device& about = device.run->device;
      families.set("device_info",
                   {labels, label("name", about.name), label("type", name_of(about.type)),
                    label("driver", about.driver), label("driver_version", about.driver_version)},
                   1);
    }
    for (const Exported& row : one.rows) add_row(run, row, host, families);
  }
  return families.text();
}

}  // namespace flopcheck
