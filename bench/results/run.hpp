// Everything that one run measured and concluded.
#pragma once

#include <any>
#include <tuple>
#include <typeindex>

#include "bench/model/burn.hpp"
#include "bench/model/card.hpp"
#include "bench/model/finding.hpp"
#include "bench/model/placement.hpp"
#include "bench/model/round.hpp"
#include "bench/model/verdict.hpp"
#include "bench/workloads/traits.hpp"

namespace flopcheck {

// One device, case and implementation.
struct Result {
  Case what;
  std::string implementation;
  Unit unit = Unit::gflops;
  Preparation preparation;
  Outcome outcome = Outcome::ok;
  std::string detail;
  bool given_up = false;  // Not tried, and has the outcome of an earlier case.
  std::vector<Round> rounds;
  Reference reference;
  int last_round = 0;                    // Counted from 0 in the run's rounds. Not stored.
  bool optional = false;                 // Added by the suite, not by the user.
  std::optional<double> error;           // The worst seen.
  std::optional<double> predicted_rate;  // For a case that was too slow to try.
  std::optional<double> stored_rating;   // A results file's `rated_value`.
  std::optional<double> transfer_s;      // To copy its inputs to the device and its outputs back.
  Properties telemetry;
  bool required = false;   // In a baseline, so tried however slow it seems.
  bool confirmed = false;  // Got more rounds, to decide a comparison with a baseline.
  bool together = false;   // Other GPUs were measured at the same time.
  FailureCode failure;
};

// What a device reported under its largest load; 0 where it reported nothing.
struct Readings {
  double clock_mhz = 0;
  double max_clock_mhz = 0;
  double power_w = 0;
  double temperature_c = 0;
  std::optional<Strings> throttle_reasons;  // Of all its cases.
  bool shared = false;                      // Another process was using the device.
};

// Recorded healthy cards keep 0.54 of their highest clock or more, and faulty ones 0.27 or less.
inline constexpr double low_clock_share = 0.5;

// A driver that failed before it listed a device appears as a placeholder, with its rows.
struct DeviceRun {
  Device device;
  bool placeholder = false;
  bool verified = false;  // The device gave at least one right answer.
  PlacementSignals signals;
  RunsOn runs_on = RunsOn::unknown;
  TimerCheck timer;
  std::string driver_output;  // The last that its workers printed.
  std::vector<Result> results;
  Strings absent_libraries;  // Standard libraries that are not installed.
  // Free device memory after our first worker opened the device, before any buffer.
  std::optional<uint64_t> free_bytes_at_start;
  Strings loaded_files;       // The shared libraries of its workers, if `try` asked for them.
  double first_rounds_s = 0;  // The time of the suite's rounds.
  double more_rounds_s = 0;   // The time of the later rounds.
  Readings readings;          // Only in an Archive, whose rows have no telemetry.
  std::optional<Burn> burn;
  uint64_t checked_launches = 0;  // In a row, each compared with a verified output.
};

// The host's own speed: that of the CPU reference on one fixed case, at the start of each round.
struct ReferenceRun {
  Outcome outcome = Outcome::ok;
  std::string detail;
  std::string revision;
  std::string instruction_set;
  unsigned threads = 0;
  Numbers rates;
  Numbers cpu_shares;  // For each slice, how much of their CPUs its threads got.
};

// What the user asked for, as far as it bears on the findings.
struct Scope {
  Strings asked_backends;  // Named by the user.
  bool devices_filtered = false;
  Strings skipped_plugin_folders;
  // These are not stored.
  Strings expected_backends;         // By --expect.
  std::vector<Device> busy_devices;  // Left out by --skip-busy.
};

// What a run did not look at, so that its absence is not taken for a loss.
struct Coverage {
  Strings unmeasured_devices;  // Listed, but excluded by a filter.
  Strings skipped_backends;
  Strings undriven_backends;  // This build lacks their plugins, or they were stopped.
  Strings absent_libraries;
};

// Which run this is.
struct RunHeader {
  std::string id;
  std::string timestamp;
  std::string host;
  std::string label;
  std::string tool_version;
};

// What the machine says about itself.
struct Facts {
  RunHeader header;
  Properties environment;
  Scope scope;
  Machine machine;
  Inventory inventory;
  std::vector<RememberedCard> earlier_cards;  // Those that this host's kept runs remember.
  std::map<std::type_index, std::any> parts;  // The components' own facts. See part_of().
};

// The facts of this type, which belongs to one component. Empty if it has read none.
template <typename Part>
const Part& part_of(const Facts& facts) {
  static const Part none{};
  const auto found = facts.parts.find(typeid(Part));
  return found == facts.parts.end() ? none : std::any_cast<const Part&>(found->second);
}

template <typename Part>
Part& edit_part(Facts& facts) {
  return std::any_cast<Part&>(facts.parts.try_emplace(typeid(Part), Part{}).first->second);
}

// What the devices did.
struct Measurements {
  std::vector<DeviceRun> devices;
  ReferenceRun reference;
  std::string suite;  // "custom" for --case.
  int rounds = 0;     // The suite's. Some rows get more.
  int rounds_done = 0;
  bool out_of_budget = false;
  int signal = 0;  // The signal that interrupted the run.
  double duration_s = 0;
};

// All that a run is judged by. `doctor --save` stores this.
struct Observations {
  Facts facts;
  Measurements measured;
};

// One series of Measurements::devices.
struct RowPlace {
  size_t device;
  Case what;
  std::string implementation;
};

// What is still to be measured after the suite's rounds.
struct MoreRounds {
  std::vector<RowPlace> rows;
  int count = 1;
  bool confirming = false;
  std::optional<double> deadline_s;  // In addition to the run's deadline.
  bool alone = false;                // No two GPUs work at the same time.
};

// A map with one key for each row of a device. A stored run may have 100,000 rows, which is too
// many for a linear search.
template <typename Value>
using BySeries =
    std::map<std::tuple<std::string, Shape, Precision, std::string>, Value, std::less<>>;

// The key of anything that has a case and an implementation. Holds references.
template <typename Row>
auto series_key(const Row& row) {
  return std::tie(row.what.workload, row.what.shape, row.what.precision, row.implementation);
}

struct DeviceJudgement {
  Claims proofs;                // What its measurements prove, before any finding counts.
  BySeries<Strings> row_codes;  // The codes of the findings that concern each row.
  // In a run that is saved as a baseline: the smallest loss that a later run can show.
  std::optional<double> smallest_loss;
};

// What follows from the facts and the measurements.
struct Judgement {
  std::vector<Finding> findings;  // The worst first.
  Verdict verdict;
  Coverage coverage;
  std::map<std::string, DeviceJudgement> devices;  // By id.
  bool cut_off = false;                            // Interrupted, or its `run` row is missing.
  std::vector<Card> cards;
  // For the next run: the cards of the machine, and those that it has lost. Nothing in a file of
  // release 0.1.0, which has no claims either.
  std::optional<std::vector<RememberedCard>> remembered_cards;
};

// What the rules read. It refers to the facts and the measurements, and can change neither.
struct Run {
  const Facts& facts;
  const Measurements& measured;
  const std::vector<Card> cards;

  const Machine& machine = facts.machine;
  const Inventory& inventory = facts.inventory;
  const Scope& scope = facts.scope;
  const std::vector<DeviceRun>& devices = measured.devices;

  operator const Facts&() const { return facts; }
  operator const Measurements&() const { return measured; }
};

// What a results file keeps of a run. Reports and comparisons read this, also for a live run.
struct StoredRun : RunHeader {
  Properties environment;
  Measurements measured;
  Judgement judgement;
};

// The value under this key, or an empty value.
template <typename Map, typename Key>
const auto& entry_or_empty(const Map& map, const Key& key) {
  static const typename Map::mapped_type empty{};
  const auto found = map.find(key);
  return found == map.end() ? empty : found->second;
}

BySeries<const Result*> results_by_series(const DeviceRun& device);

// Empty if the device was not judged.
const DeviceJudgement& judgement_of(const StoredRun& run, const DeviceRun& device);
// The codes of the findings that concern this row.
const Strings& codes_of(const StoredRun& run, const DeviceRun& device, const Result& row);
// Records that the finding with this code concerns the row.
void cite(Judgement& judgement, const DeviceRun& device, const Result& row,
          const std::string& code);

bool has_finding(const std::vector<Finding>& findings, std::string_view code);
// With the code and the subject of `other`.
bool has_same_finding(const std::vector<Finding>& findings, const Finding& other);
bool has_failing_finding(const std::vector<Finding>& findings);

// These give null if there is none.
const DeviceRun* find_device_run(const Measurements& run, const std::string& id);
const Result* find_result(const DeviceRun& device, const Case& what,
                          const std::string& implementation);

// One of its telemetry's numbers; 0 if the device did not give it.
double reading(const Properties& telemetry, const std::string& name);
inline double reading(const Result& result, const std::string& name) {
  return reading(result.telemetry, name);
}
// The row with the largest load among those that have this reading, or null.
const Result* largest_row_with(const DeviceRun& device, const std::string& name);

Readings readings_of(const DeviceRun& device);
// A row that failed has no unit of its own, and gets that of its case.
Unit unit_of(const Result& result);

// Each round's median rate.
Numbers round_rates(const Result& result);
// The value that is shown and stored: the median round. Nothing unless the result is ok.
std::optional<Estimate> estimate_of(const Result& result);
// The speed over that of the CPU plugin's own kernels on the same case.
std::optional<double> ratio_to_cpu(const Measurements& run, const Result& result);

// The rate over the power that the device reported under this load.
std::optional<double> gflops_per_watt(const Result& result);

// The highest verified rate of our own GEMM and LSTM in f32, the fallback test's included; 0 if
// there is none.
double best_gflops(const DeviceRun& device);

inline const char* measured_text(const Result& result) {
  return result.together ? "together" : "alone";
}

// "gemm:8x8x8", or "gemm:8x8x8 (eigen)" for a library.
std::string series_name(const Case& what, const std::string& implementation);

// A prediction is rough, so a case that was too slow to try counts only far below the usual rate.
inline bool has_collapsed(const Result& result, double usual_rate) {
  return result.predicted_rate && *result.predicted_rate < usual_rate / 4;
}

inline bool is_burn(const StoredRun& run) {
  return run.measured.suite == burn_suite_name;
}

// Null for a placeholder.
const Card* find_card(const std::vector<Card>& cards, const std::string& device_id);
// The claims of the device's card.
Claims claims_of(const StoredRun& run, const DeviceRun& device);

// A `fail` of the run concerns the device.
bool is_faulted(const StoredRun& run, const DeviceRun& device);

// The findings about the device that this row cites.
std::vector<Finding> findings_of_row(const StoredRun& run, const DeviceRun& device,
                                     const Result& row);

bool has_fault(const DeviceRun& device);
// The device claims to be a GPU, and was measured to compute on the host.
bool fell_back(const DeviceRun& device);

// The device says that it is a CPU, or was measured to compute on the host.
bool computes_on_cpu(const DeviceRun& device);

// The row is of our own kernels in the CPU plugin: no driver is in its path, and it has no
// reference.
bool is_native(const DeviceRun& device, const Result& result);
// The row is of our own kernels, with 16-bit inputs.
inline bool is_own_16_bit(const Result& result) {
  return result.implementation == portable && is_16_bit(result.what.precision);
}
// The host takes part in what this row of a GPU times: a copy, a launch or a plugin's check.
bool follows_host(const Result& of_gpu);

}  // namespace flopcheck
