#include <fmt/format.h>

#include <cctype>

#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/own_libraries.hpp"
#include "bench/commands/recording.hpp"
#include "bench/commands/try/trial.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/os/files.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/system.hpp"
#include "bench/results/csv/csv_merge.hpp"

namespace flopcheck {
namespace {

bool is_variable_name(std::string_view name) {
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, fits);
}

Properties variables_from(const Strings& assignments) {
  const std::string example = by_system("OCL_ICD_VENDORS=/opt/pocl/etc/OpenCL/vendors",
                                        "FLOPCHECK_CUBLAS=C:\\new\\bin\\cublas64_12.dll");
  if (assignments.empty()) throw UsageError("try needs one or more NAME=VALUE, such as " + example);
  Properties variables;
  for (const std::string& text : assignments) {
    const size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    if (equals == std::string::npos || !is_variable_name(name)) {
      throw UsageError(fmt::format(
          "bad assignment '{}'; write NAME=VALUE with no space around the =, such as {}", text,
          example));
    }
    const std::string value = text.substr(equals + 1);
    if (variables.try_emplace(name, value).first->second != value)
      throw UsageError(name + " is given two different values");
  }
  return variables;
}

std::string label_for(const Properties& variables) {
  Strings names;
  for (const auto& entry : variables) names.push_back(entry.first);
  return "with " + some_of(names);
}

struct Sides {
  std::vector<Target> targets;  // The unchanged side's, and then the candidate's.
  size_t first_candidate = 0;
};

// A driver's upgrade can rename or renumber a device, so --device may mean it on either side.
Sides choose_sides(const Facts& as_is, const Facts& candidate, const Examination& examination,
                   const Properties& variables) {
  const Filters& filters = examination.filters;
  const Strings named = named_devices(examination);
  const Filters any_device{filters.backends, {}, filters.implementations};
  const std::vector<Target> old_targets = choose_targets(as_is, any_device, named);
  const std::vector<Target> new_targets = choose_targets(candidate, any_device, named);
  for (const std::string& pattern : filters.devices) {
    const auto is_meant = [&](const Target& target) { return matches(target.device, pattern); };
    if (trim(pattern).empty() || std::ranges::none_of(new_targets, is_meant))
      check_device_pattern(as_is.inventory, pattern);
  }
  const auto is_chosen = [&](const DeviceRun* run) {
    const auto means = [&](const std::string& pattern) { return matches(run->device, pattern); };
    return run != nullptr &&
           (filters.devices.empty() || std::ranges::any_of(filters.devices, means));
  };
  const StoredRun before = planned_run(old_targets);
  const StoredRun after = planned_run(new_targets);
  Sides sides;
  std::vector<Target> candidates;
  for (const DevicePair& pair : pair_devices({&before}, after, Match::device)) {
    const DeviceRun* old = pair.before.empty() ? nullptr : pair.before.front();
    if (!is_chosen(old) && !is_chosen(pair.after)) continue;
    if (old != nullptr) sides.targets.push_back(old_targets[old - before.measured.devices.data()]);
    if (pair.after == nullptr) continue;
    Target& target =
        candidates.emplace_back(new_targets[pair.after - after.measured.devices.data()]);
    target.variables = variables;
    target.as_is_reference = other_side(as_is.header.id);
    if (old != nullptr) target.as_is = sides.targets.size() - 1;
  }
  sides.first_candidate = sides.targets.size();
  append(sides.targets, candidates);
  return sides;
}

// A library that the user names is meant in place of the program's, with its own parts.
void add_unless_assigned(const std::vector<MathLibrary>& libraries, Properties& variables) {
  for (const MathLibrary& one : libraries) {
    if (!one.variables.empty() && !variables.contains(one.variables.begin()->first))
      variables.insert(one.variables.begin(), one.variables.end());
  }
}

std::pair<StoredRun, StoredRun> split_sides(const Facts& as_is, const Facts& candidate,
                                            const Measurements& both, size_t first_candidate) {
  std::pair sides(StoredRun{as_is.header, as_is.environment, both},
                  StoredRun{candidate.header, candidate.environment, both});
  const auto edge = both.devices.begin() + static_cast<ptrdiff_t>(first_candidate);
  sides.first.measured.devices = {both.devices.begin(), edge};
  sides.second.measured.devices = {edge, both.devices.end()};
  return sides;
}

}  // namespace

int try_command(const Arguments& arguments) {
  Examination examination(arguments, suite_from(arguments));
  const Filters& filters = examination.filters;
  MeasureOptions& options = examination.options;
  // With --for alone, the program's libraries are tried against the system's.
  const bool tries_program = arguments.has("--for") && arguments.operands.empty();
  const std::vector<MathLibrary> old_libraries = libraries_from(arguments, filters);
  std::vector<MathLibrary> new_libraries;
  const Properties variables =
      tries_program ? variables_of(old_libraries) : variables_from(arguments.operands);
  if (arguments.has("--for")) add_all_library_cases(options.suite);
  options.lists_libraries = true;
  const ComparePolicy policy = compare_policy(arguments);
  check_one_format(arguments);
  Facts as_is = new_facts();
  as_is.header.label = as_is_label;
  defer_signals();
  Strings named_files;
  for (const auto& entry : variables) append(named_files, split(entry.second, list_separator));
  std::erase_if(named_files, is_folder);
  check_recording(arguments, as_is.header, named_files, Appending::impossible);

  const Start start;
  const auto old_checks = gather_facts(filters, options.worker, as_is);
  Facts candidate;
  std::unique_ptr<DriverChecks> new_checks;
  {
    const ScopedVariables scoped(variables);
    new_libraries = libraries_from(arguments, filters);
    candidate = new_facts();
    // A plugin or library that only the candidate lacks is a finding, and not a typing error.
    new_checks = gather_facts(filters, options.worker, candidate, UnknownNames::allowed);
  }
  candidate.header.label = label_for(variables);
  if (arguments.has("--for")) candidate.environment[libraries_key] = arguments.text("--for");
  if (arguments.has("--for") && !tries_program)
    as_is.environment[libraries_key] = arguments.text("--for");

  Sides sides = choose_sides(as_is, candidate, examination, variables);
  for (size_t index = 0; index < sides.targets.size(); ++index) {
    const bool is_new = index >= sides.first_candidate;
    Target& target = sides.targets[index];
    use_libraries(is_new ? new_libraries : old_libraries, (is_new ? candidate : as_is).inventory,
                  filters, target);
    if (!tries_program)
      add_unless_assigned(is_new ? new_libraries : old_libraries, target.variables);
  }
  const auto compare = [&](const Measurements& so_far) {
    const auto [before, after] = split_sides(as_is, candidate, so_far, sides.first_candidate);
    return compare_runs({before}, after, policy);
  };
  plan_more_rounds({.compare = compare, .first_device = sides.first_candidate}, options);
  const Measurements both = measure_targets(sides.targets, options);
  auto [before, after] = split_sides(as_is, candidate, both, sides.first_candidate);
  finish_run(examination, start, *old_checks, as_is, before.measured);
  finish_run(examination, start, *new_checks, candidate, after.measured);
  before = judge(as_is, before.measured, examination.policy);
  after = judge(candidate, after.measured, examination.policy);

  const Comparison comparison = compare_sides(before, after, variables, policy);
  after = judge_comparison(std::move(after), comparison, examination.policy.ignored_codes);
  record_and_report(arguments, {&before, &after}, comparison_report(arguments, comparison, after),
                    variables);
  return exit_code_of(after);
}

}  // namespace flopcheck
