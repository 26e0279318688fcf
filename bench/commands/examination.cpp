#include "bench/commands/examination.hpp"

#include <fmt/format.h>

#include <random>

#include "bench/base/time.hpp"
#include "bench/commands/progress.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/speed/sharing.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/cards/secondary.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/machine.hpp"
#include "bench/measure/workers/discovery.hpp"
#include "bench/measure/workers/installation.hpp"
#include "bench/os/signals.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_cases = 1000;

// Not every backend gives a card's address, so one device that is in use speaks for the card.
void drop_busy_cards(std::vector<Target>& targets, Facts& facts) {
  const std::vector<Device> devices = devices_of(facts.inventory);
  std::erase_if(targets, [&](const Target& target) {
    const bool is_busy = std::ranges::any_of(devices, [&](const Device& device) {
      return (device.id == target.device.id || same_card(device, target.device, facts.inventory)) &&
             is_in_use(device, facts);
    });
    if (is_busy) facts.scope.busy_devices.push_back(target.device);
    return is_busy;
  });
}

}  // namespace

Strings ignored_codes(const Arguments& arguments) {
  Strings codes = arguments.names("--ignore");
  for (const std::string& code : codes) {
    if (contains(finding_codes(), code)) continue;
    throw UsageError("unknown finding code '" + code + "'; the codes are " +
                     join(finding_codes(), ", "));
  }
  return codes;
}

std::vector<Case> cases_from(const Arguments& arguments, const char* otherwise) {
  const Strings texts = arguments.has("--case") ? arguments.list("--case") : Strings{otherwise};
  if (texts.size() > max_cases)
    throw UsageError(fmt::format("too many cases; the limit is {}", max_cases));
  std::vector<Case> cases;
  for (const std::string& text : texts) add_once(cases, parse_case(text));
  return cases;
}

Suite suite_from(const Arguments& arguments) {
  if (!arguments.has("--case"))
    return suite_named(lower_case(arguments.text("--suite", "standard")));
  Suite suite = custom_suite(cases_from(arguments));
  // With both, the suite says how carefully to measure, and the cases say what.
  if (arguments.has("--suite")) {
    const Suite named = suite_named(lower_case(arguments.text("--suite")));
    suite.rounds = named.rounds;
    suite.slices = named.slices;
    suite.spare_time = named.spare_time;
    suite.max_probe_rounds = named.max_probe_rounds;
    suite.once_per_card = named.once_per_card;
  }
  return suite;
}

Examination::Examination(const Arguments& arguments, const Suite& suite)
    : filters{arguments.names("--backend"), arguments.list("--device"),
              arguments.names("--implementation")},
      policy{.ignored_codes = ignored_codes(arguments)},
      options{.suite = suite} {
  for (const std::string& text : arguments.list("--expect"))
    policy.expectations.push_back(parse_expectation(text));
  options.worker.timeout_s = arguments.seconds("--timeout").value_or(options.worker.timeout_s);
  if (const auto budget_s = arguments.seconds("--budget")) options.deadline_s = now_s() + *budget_s;
  options.worker.may_print = contains(policy.ignored_codes, "driver-stdout");
}

void plan_more_rounds(RoundPolicy policy, MeasureOptions& options) {
  policy.has_budget = options.deadline_s.has_value();
  options.plan_more = [planner = std::make_shared<RoundPlanner>(std::move(policy))](
                          const Measurements& so_far) { return planner->next(so_far, now_s()); };
}

Facts new_facts() {
  const std::string now = timestamp_text(std::time(nullptr));
  Properties environment = describe_environment();
  environment[kernel_set_key] = kernel_set();
  const std::string id =
      fmt::format("{}-{:08x}", replaced(replaced(now, "-", ""), ":", ""), std::random_device()());
  return {{.id = id, .timestamp = now, .host = host_name(), .tool_version = FLOPCHECK_VERSION},
          environment};
}

std::unique_ptr<DriverChecks> gather_facts(const Filters& filters, const WorkerOptions& options,
                                           Facts& facts, UnknownNames unknown) {
  defer_signals();
  Inventory& inventory = facts.inventory;
  inventory = find_plugins();
  if (unknown == UnknownNames::refused) check_backend_names(inventory, filters);
  facts.scope = {named_backends(inventory, filters), !filters.devices.empty(),
                 skipped_plugin_folders()};
  for (Backend& backend : inventory) {
    if (is_wanted(backend, inventory, filters)) {
      load_backend(backend, options);
    } else {
      backend.state = PluginState::not_asked;
    }
  }
  if (unknown == UnknownNames::refused) check_implementation_names(inventory, filters);

  read_machine(facts);
  auto checks = std::make_unique<DriverChecks>(facts, options.timeout_s);
  Progress progress;
  for (Backend& backend : inventory) {
    list_devices(backend, options,
                 [&](const std::string& driver) { progress.show("listing devices: " + driver); });
  }
  progress.show("loading the drivers as a program would");
  checks->finish();
  progress.clear();
  return checks;
}

std::vector<Target> choose_targets(const Facts& facts, const Filters& filters,
                                   const Strings& patterns) {
  const Measurements none;
  const Run run{facts, none, find_cards(facts)};
  std::vector<Target> targets = select_targets(run.inventory, filters);
  std::erase_if(targets, [&](const Target& target) {
    const auto means = [&](const std::string& pattern) { return matches(target.device, pattern); };
    return is_on_withheld_card(target.device, run) ||
           (is_measured_on_request(target.device, run) && std::ranges::none_of(patterns, means));
  });
  return targets;
}

Strings named_devices(const Examination& examination) {
  Strings named = examination.filters.devices;
  append(named, examination.filters.backends);
  for (const Expectation& expected : examination.policy.expectations) {
    if (expected.gpus == 0) named.push_back(expected.text);
  }
  return named;
}

Measurements measure_targets(const std::vector<Target>& targets, const MeasureOptions& options) {
  Progress progress;
  return measure(targets, options, [&](const std::string& activity, std::optional<double> done) {
    progress.show(activity, done);
  });
}

Measurements measure_targets(const std::vector<Target>& targets, const Examination& examination,
                             const Facts& facts) {
  RoundPolicy rounds = examination.rounds;
  rounds.slow_devices = [&](const Measurements& so_far) {
    return slow_devices({facts, so_far, find_cards(facts)});
  };
  MeasureOptions options = examination.options;
  plan_more_rounds(rounds, options);
  return measure_targets(targets, options);
}

void finish_run(const Examination& examination, const Start& start, DriverChecks& checks,
                Facts& facts, Measurements& measured) {
  append(measured.devices, failed_drivers(facts.inventory, examination.filters));
  try {
    checks.read_kernel_log();
  } catch (const Interrupted&) {  // What was measured is still to be reported.
  }
  facts.machine.host.throttled_periods = throttled_periods() - start.throttled;
  measured.signal = caught_signal();
  measured.duration_s = now_s() - start.time_s;
  prepare_for_judging(examination.policy, facts, measured);
}

std::unique_ptr<DriverChecks> examine(const Examination& examination, Facts& facts,
                                      Measurements& measured) {
  const Start start;
  auto checks = gather_facts(examination.filters, examination.options.worker, facts);
  const Strings named = named_devices(examination);
  Strings asked = named;
  append(asked, examination.baseline_ids);
  std::vector<Target> targets = choose_targets(facts, examination.filters, asked);
  if (examination.skips_busy) drop_busy_cards(targets, facts);
  if (examination.options.suite.once_per_card) drop_repeated_cards(targets, facts.inventory, named);
  if (examination.adjust_targets) examination.adjust_targets(targets);
  measured = measure_targets(targets, examination, facts);
  finish_run(examination, start, *checks, facts, measured);
  return checks;
}

int exit_code_of(const StoredRun& run) {
  return caught_signal() == 0 ? run.judgement.verdict.exit_code : exit_signal + caught_signal();
}

Observations list_machine(const WorkerOptions& options) {
  Observations listed;
  gather_facts({}, options, listed.facts)->read_kernel_log();
  listed.measured.devices = failed_drivers(listed.facts.inventory, {});
  prepare_for_judging({}, listed.facts, listed.measured);
  return listed;
}

}  // namespace flopcheck
