#include "bench/results/run.hpp"

namespace flopcheck {

bool has_finding(const std::vector<Finding>& findings, std::string_view code) {
  return contains(findings, code, &Finding::code);
}

bool has_same_finding(const std::vector<Finding>& findings, const Finding& other) {
  return std::ranges::any_of(findings, [&](const Finding& one) {
    return one.code == other.code && one.subject == other.subject;
  });
}

bool has_failing_finding(const std::vector<Finding>& findings) {
  return contains(findings, Severity::fail, &Finding::severity);
}

const DeviceRun* find_device_run(const Measurements& run, const std::string& id) {
  const auto found = std::ranges::find(
      run.devices, id, [](const DeviceRun& one) -> auto& { return one.device.id; });
  return found == run.devices.end() ? nullptr : &*found;
}

const Result* find_result(const DeviceRun& device, const Case& what,
                          const std::string& implementation) {
  const auto found = std::ranges::find_if(device.results, [&](const Result& result) {
    return result.what == what && result.implementation == implementation;
  });
  return found == device.results.end() ? nullptr : &*found;
}

double reading(const Properties& telemetry, const std::string& name) {
  return parse_number(entry_or_empty(telemetry, name)).value_or(0);
}

const Result* largest_row_with(const DeviceRun& device, const std::string& name) {
  // Matrix units hold a healthy card at its power limit, which only a burn is meant to do.
  const auto weight = [&](const Result& row) {
    return std::pair(device.burn || !is_16_bit(row.what.precision), load_of(row.what));
  };
  const Result* largest = nullptr;
  for (const Result& result : device.results) {
    if (reading(result, name) > 0 && (largest == nullptr || weight(result) > weight(*largest))) {
      largest = &result;
    }
  }
  return largest;
}

Readings readings_of(const DeviceRun& device) {
  const auto under_load = [&](const std::string& name) {
    const Result* row = largest_row_with(device, name);
    return row == nullptr ? 0 : reading(*row, name);
  };
  Readings readings{under_load("clock_mhz"), under_load("max_clock_mhz"), under_load("power_w")};
  for (const Result& result : device.results) {
    readings.temperature_c = std::max(readings.temperature_c, reading(result, "temperature_c"));
    readings.shared = readings.shared || reading(result, "other_processes") > 0;
    if (!result.telemetry.contains("throttle_reasons")) continue;
    if (!readings.throttle_reasons) readings.throttle_reasons.emplace();
    for (const std::string& reason : split(result.telemetry.at("throttle_reasons"), " ,")) {
      if (reason != "none") add_once(*readings.throttle_reasons, reason);
    }
  }
  return readings;
}

Unit unit_of(const Result& result) {
  if (result.what.workload == memory_test_name) return Unit::gigabytes_per_s;
  return result.outcome == Outcome::ok ? result.unit : unit_of(result.what);
}

Numbers round_rates(const Result& result) {
  Numbers rates;
  for (const Round& round : result.rounds) rates.push_back(round.rate);
  return rates;
}

std::optional<Estimate> estimate_of(const Result& result) {
  if (result.outcome != Outcome::ok || result.rounds.empty()) return std::nullopt;
  return estimate_from_rounds(round_rates(result));
}

std::optional<double> ratio_to_cpu(const Measurements& run, const Result& result) {
  const auto own = estimate_of(result);
  for (const DeviceRun& device : run.devices) {
    if (!own || device.device.backend != "cpu") continue;
    const Result* native = find_result(device, result.what, portable);
    if (const auto cpu = native == nullptr ? std::nullopt : estimate_of(*native))
      return result.unit == Unit::microseconds ? cpu->value / own->value : own->value / cpu->value;
  }
  return std::nullopt;
}

std::optional<double> gflops_per_watt(const Result& result) {
  const auto estimate = estimate_of(result);
  const double watts = reading(result, "power_w");
  return estimate && watts > 0 ? std::optional(estimate->value / watts) : std::nullopt;
}

double best_gflops(const DeviceRun& device) {
  double best = device.signals.gflops.value_or(0);
  for (const Result& result : device.results) {
    if (result.outcome != Outcome::ok || result.implementation != portable ||
        is_probe(result.what) || result.what.precision != Precision::f32)
      continue;
    for (const double rate : round_rates(result)) best = std::max(best, rate);
  }
  return best;
}

std::string series_name(const Case& what, const std::string& implementation) {
  const bool own = implementation == portable || implementation.empty();
  return case_text(what) + (own ? "" : " (" + implementation + ")");
}

const Card* find_card(const std::vector<Card>& cards, const std::string& device_id) {
  const auto found = std::ranges::find_if(
      cards, [&](const Card& card) { return contains(card.devices, device_id); });
  return found == cards.end() ? nullptr : &*found;
}

Claims claims_of(const StoredRun& run, const DeviceRun& device) {
  const Card* card = find_card(run.judgement.cards, device.device.id);
  return card == nullptr ? Claims() : card->claims;
}

bool is_faulted(const StoredRun& run, const DeviceRun& device) {
  return std::ranges::any_of(run.judgement.findings, [&](const Finding& finding) {
    const auto cites = [&](const Result& row) {
      return contains(codes_of(run, device, row), finding.code);
    };
    return finding.severity == Severity::fail &&
           (finding.subject == device.device || std::ranges::any_of(device.results, cites));
  });
}

std::vector<Finding> findings_of_row(const StoredRun& run, const DeviceRun& device,
                                     const Result& row) {
  std::vector<Finding> findings;
  for (const Finding& finding : run.judgement.findings) {
    const bool concerns = finding.subject == device.device ||
                          contains(finding.symptoms, Subject(device.device), &Finding::subject);
    if (concerns && contains(codes_of(run, device, row), finding.code)) findings.push_back(finding);
  }
  return findings;
}

bool has_fault(const DeviceRun& device) {
  return std::ranges::any_of(device.results, is_fault, &Result::outcome);
}

bool fell_back(const DeviceRun& device) {
  return device.device.type == DeviceType::gpu && device.runs_on == RunsOn::host;
}

bool computes_on_cpu(const DeviceRun& device) {
  return device.runs_on == RunsOn::host || device.device.type == DeviceType::cpu;
}

bool follows_host(const Result& of_gpu) {
  return of_gpu.implementation == plugin_check ||
         contains(Strings{"upload", "download", "launch"}, of_gpu.what.workload);
}

bool is_native(const DeviceRun& device, const Result& result) {
  return device.device.backend == "cpu" && result.implementation == portable;
}

BySeries<const Result*> results_by_series(const DeviceRun& device) {
  BySeries<const Result*> results;
  for (const Result& result : device.results) results.emplace(series_key(result), &result);
  return results;
}

const DeviceJudgement& judgement_of(const StoredRun& run, const DeviceRun& device) {
  return entry_or_empty(run.judgement.devices, device.device.id);
}

const Strings& codes_of(const StoredRun& run, const DeviceRun& device, const Result& row) {
  return entry_or_empty(judgement_of(run, device).row_codes, series_key(row));
}

void cite(Judgement& judgement, const DeviceRun& device, const Result& row,
          const std::string& code) {
  add_once(judgement.devices[device.device.id].row_codes[series_key(row)], code);
}

}  // namespace flopcheck
