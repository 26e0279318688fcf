#include "bench/commands/try/trial.hpp"

#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

Strings without(Strings paths, const Strings& others) {
  std::erase_if(paths, [&](const std::string& path) { return contains(others, path); });
  std::ranges::sort(paths);
  return paths;
}

LoadedLibraries loaded_by(const DeviceRun& before, const DeviceRun& after) {
  LoadedLibraries loaded{
      after.device.id,
      {{after.device.driver, before.device.driver_version, after.device.driver_version}},
      without(before.loaded_files, after.loaded_files),
      without(after.loaded_files, before.loaded_files)};
  loaded.in_common = after.loaded_files.size() - loaded.only_after.size();
  for (const Result& row : after.results) {
    const Result* old = find_result(before, row.what, row.implementation);
    if (old == nullptr || row.implementation == portable || row.preparation.kernel_rev.empty() ||
        old->preparation.kernel_rev.empty() ||
        contains(loaded.versions, row.implementation, &Difference::what))
      continue;
    loaded.versions.push_back(
        {row.implementation, old->preparation.kernel_rev, row.preparation.kernel_rev});
  }
  return loaded;
}

bool is_same(const LoadedLibraries& loaded) {
  return loaded.only_before.empty() && loaded.only_after.empty() &&
         std::ranges::all_of(loaded.versions,
                             [](const Difference& one) { return one.before == one.after; });
}

// Whether the variable holds a path, judging by its value or by its name.
bool names_path(const Properties::value_type& variable) {
  const auto& [name, value] = variable;
  const auto has_any = [](const std::string& text, std::string_view parts) {
    return std::ranges::any_of(split(parts, " "),
                               [&](const auto& part) { return mentions(text, part); });
  };
  return has_any(lower_case(value), "/ \\ .so .dll .icd .json") ||
         (!value.empty() && has_any(name, "PATH LD_PRELOAD ICD_ DRIVER_FILES VENDOR"));
}

}  // namespace

Comparison compare_sides(const StoredRun& as_is, const StoredRun& candidate,
                         const Properties& variables, const ComparePolicy& policy) {
  Comparison comparison = compare_runs({as_is}, candidate, policy);
  comparison.reference_ratio.reset();  // The sides had one host, at one time.
  Trial& trial = comparison.trial.emplace(Trial{variables});
  const std::vector<DevicePair> pairs = pair_devices({&as_is}, candidate, policy.match);
  for (const DevicePair& pair : pairs) {
    if (pair.after != nullptr && !pair.before.empty())
      trial.loaded.push_back(loaded_by(*pair.before.front(), *pair.after));
  }
  if (!pairs.empty() && trial.loaded.size() == pairs.size() &&
      std::ranges::all_of(trial.loaded, is_same)) {
    Finding& finding = comparison.findings.emplace_back(
        make_finding("same-libraries", the_run, "both sides loaded the same libraries",
                     "the variables changed no file that a worker loaded, and no version"));
    const auto path = std::ranges::find_if(variables, names_path);
    const bool broke_it = has_failing_finding(comparison.findings) ||
                          (has_failing_finding(candidate.judgement.findings) &&
                           !has_failing_finding(as_is.judgement.findings));
    if (path != variables.end() && !broke_it) {
      set_effect(finding, Effect::inconclusive);
      finding.summary = "nothing was tried: " + finding.summary;
      finding.fix = "check that " + path->first +
                    " names the new driver or library, and that the chosen devices and "
                    "implementations use it";
    }
  }
  return comparison;
}

}  // namespace flopcheck
