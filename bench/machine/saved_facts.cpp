#include "bench/machine/saved_facts.hpp"

#include "bench/component/component.hpp"
#include "bench/results/stored_members.hpp"

namespace flopcheck {
namespace {

constexpr int facts_format_version = 1;

constexpr const char* facts_format = "flopcheck-facts";

constexpr size_t max_saved_devices = 256;

// Checks what the statistics take for granted, and sums up each round.
void complete_measurements(Measurements& run, const Inventory& inventory) {
  require_stored(std::max(run.devices.size(), devices_of(inventory).size()) <= max_saved_devices,
                 "devices");
  for (DeviceRun& device : run.devices) {
    for (Result& result : device.results) {
      for (Round& round : result.rounds) {
        require_stored(!round.rates.empty() && std::ranges::min(round.rates) > 0, "rates");
        require_stored(
            std::ranges::all_of(round.reference_rates, [](double rate) { return rate > 0; }),
            "control_rates");
        round = round_of(round.rates, round.reference_rates);
      }
    }
  }
}

constexpr std::pair<const char*, int> stopping_signals[] = {
    {"(Hangup)", 1},      {"(Interrupt)", 2},      {"(Killed)", 9},
    {"(Terminated)", 15}, {"(CPU time limit", 24}, {"(File size limit", 25}};

// Release 0.1.0 saved a failure only as text.
void add_code(const std::string& text, FailureCode& code) {
  if (!code.api.empty() || code.signal != 0) return;
  for (const auto& [words, signal] : stopping_signals) {
    if (mentions(text, words)) code.signal = signal;
  }
  for (const Component& component : components()) {
    const auto number = component.backend.code_in_old_text(text);
    if (number) code = {std::string(component.name), "", *number, 0, code.signal};
  }
}

void add_codes_to_old_failures(Observations& saved) {
  for (Backend& backend : saved.facts.inventory) {
    add_code(backend.detail, backend.failure);
    for (Driver& driver : backend.drivers) add_code(driver.detail, driver.failure);
  }
  for (DeviceRun& device : saved.measured.devices) {
    for (Result& result : device.results) add_code(result.detail, result.failure);
  }
  for (Attempt* attempt : edit_attempts(saved.facts)) add_code(attempt->detail, attempt->failure);
}

}  // namespace

std::string saved_facts_text(const Observations& seen, const Cleaner& clean) {
  RawJson json;
  store(json, seen, &clean);
  for (const Component& component : components()) component.store(seen.facts, json, clean);
  json["format"] = facts_format;
  json["format_version"] = facts_format_version;
  json["tool_version"] = FLOPCHECK_VERSION;
  return json.dump(1, ' ', false, RawJson::error_handler_t::replace) + "\n";
}

Observations parse_saved_facts(std::string_view text) {
  RawJson json;
  try {
    json = RawJson::parse(text);
  } catch (const RawJson::parse_error& error) {
    throw UsageError(error.byte > text.size() && !text.empty()
                         ? "it is cut off"
                         : "it is not JSON, from byte " + std::to_string(error.byte) + " on");
  } catch (const RawJson::out_of_range&) {
    throw UsageError("it holds a number that is too large");
  }
  if (!json.is_object() || json["format"] != facts_format || !json.contains("machine")) {
    throw UsageError("it was not written by `flopcheck doctor --save`");
  }
  int version = 0;
  load(json["format_version"], "format_version", version);
  if (version != facts_format_version) {
    throw UsageError("its format version is " + std::to_string(version) +
                     ", and this flopcheck reads version " + std::to_string(facts_format_version));
  }
  auto saved = from_stored<Observations>(json);
  for (const Component& component : components()) component.load(json, saved.facts);
  add_codes_to_old_failures(saved);
  complete_measurements(saved.measured, saved.facts.inventory);
  return saved;
}

}  // namespace flopcheck
