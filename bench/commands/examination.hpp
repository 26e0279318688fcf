// The steps that the commands share, from their options to a run that is ready to be judged.
#pragma once

#include "bench/commands/arguments.hpp"
#include "bench/compare/more_rounds.hpp"
#include "bench/judge/judge.hpp"
#include "bench/measure/workers/driver_checks.hpp"
#include "bench/measure/workers/selection.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"

namespace flopcheck {

// These throw a UsageError.
Strings ignored_codes(const Arguments& arguments);
std::vector<Case> cases_from(const Arguments& arguments, const char* otherwise = "");
Suite suite_from(const Arguments& arguments);

struct Examination {
  // From the filters, --expect, --ignore, --timeout and --budget. Throws a UsageError.
  Examination(const Arguments& arguments, const Suite& suite);

  Filters filters;
  Policy policy;
  MeasureOptions options;
  RoundPolicy rounds;
  bool skips_busy = false;
  Strings baseline_ids;  // These devices count as asked for.
  std::function<void(std::vector<Target>&)> adjust_targets;
};

// Lets the run go on after the suite's rounds.
void plan_more_rounds(RoundPolicy policy, MeasureOptions& options);

// With its id, time, host and environment.
Facts new_facts();

// Whether the filters may name unknown backends and implementations.
enum class UnknownNames { refused, allowed };

// Adds the machine's facts, and the drivers and devices of the backends that the filters want.
// NVIDIA's driver stays started for as long as the result lives.
std::unique_ptr<DriverChecks> gather_facts(const Filters& filters, const WorkerOptions& options,
                                           Facts& facts,
                                           UnknownNames unknown = UnknownNames::refused);

// The devices that the filters let through. Leaves out those on another job's card, and those that
// are measured only on request and match none of the patterns.
std::vector<Target> choose_targets(const Facts& facts, const Filters& filters,
                                   const Strings& patterns);
// The patterns of --device and --expect, and the backends of --backend.
Strings named_devices(const Examination& examination);

// Shows its progress.
Measurements measure_targets(const std::vector<Target>& targets, const MeasureOptions& options);
// When an examination began, and how often the CPU quota had been reached by then.
struct Start {
  double time_s = now_s();
  double throttled = throttled_periods();
};
// Adds what is known only after the measuring.
void finish_run(const Examination& examination, const Start& start, DriverChecks& checks,
                Facts& facts, Measurements& measured);
// Also gives a GPU that seems slow more rounds.
Measurements measure_targets(const std::vector<Target>& targets, const Examination& examination,
                             const Facts& facts);
// Gathers the facts, and then measures.
std::unique_ptr<DriverChecks> examine(const Examination& examination, Facts& facts,
                                      Measurements& measured);

// The verdict's exit code, unless a signal has arrived since.
int exit_code_of(const StoredRun& run);

// The facts, and the drivers that failed. Nothing is measured.
Observations list_machine(const WorkerOptions& options);

}  // namespace flopcheck
