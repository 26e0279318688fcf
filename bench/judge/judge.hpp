// From a run's measurements to its findings, verdict and exit code.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// --expect: what the user knows that the machine should have.
struct Expectation {
  std::string text;
  size_t gpus = 0;  // For "gpu" and "gpu:N". Otherwise 0, and the text is a backend or a pattern.
};

// Throws a UsageError.
Expectation parse_expectation(const std::string& text);

// Nothing if it holds.
std::optional<Finding> judge_expectation(const Expectation& expectation, const Run& run);

struct Policy {
  std::vector<Expectation> expectations;
  Strings ignored_codes;
};

// The last change to the facts and the measurements: adds the backends that the policy expects, and
// marks the failures that a resource limit explains.
void prepare_for_judging(const Policy& policy, Facts& facts, Measurements& measured);

// Gives the run with its Judgement.
StoredRun judge(const Facts& facts, const Measurements& measured, const Policy& policy);

// For a run that listed its devices and measured none.
std::vector<Finding> judge_listing(const Facts& facts, const Measurements& failed_drivers);

// Gives the run with the claims and the verdict that follow from its findings.
[[nodiscard]] StoredRun concluded(StoredRun run);

// Why a backend has no device, in words.
std::string absence_evidence(const Backend& backend);

std::vector<Finding> judge_backends(const Run& run);

// Adds the findings that one device's measurements give, and the rows that they concern.
void judge_device(const DeviceRun& device, const Run& run, Judgement& judgement);

// Applies the rules, and puts each cause in the place of its symptoms.
// The judgement has the findings from the measurements. A cause takes the worst severity
// among its symptoms, and a row that had a symptom's code gets the cause's. Findings with one of
// the ignored codes become notes.
void find_causes(const Run& run, const Strings& ignored_codes, Judgement& judgement);

// Makes it a note if it has one of these codes.
void ignore(Finding& finding, const Strings& codes);

// The ids of the devices whose speed so far speaks against `full_speed`.
Strings slow_devices(const Run& run);

}  // namespace flopcheck
