#include "bench/judge/judge.hpp"

#include <fmt/format.h>

#include <map>

#include "bench/base/errors.hpp"
#include "bench/judge/backend_findings.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/causes.hpp"
#include "bench/judge/claims/lost_cards.hpp"
#include "bench/judge/claims/old_files.hpp"
#include "bench/judge/device_findings.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/results/by_series.hpp"

namespace flopcheck {
namespace {

size_t count_rows(const Run& run, std::string_view status) {
  size_t count = 0;
  for (const DeviceRun& device : run.devices) {
    count += std::ranges::count(device.results, status,
                                [](const Result& result) { return info(result.outcome).status; });
  }
  return count;
}

void add_run_findings(Run& run) {
  if (run.reference.outcome == Outcome::wrong_result) {
    run.findings.push_back(make_finding(
        "wrong-result", "host", "the host's CPU gives wrong results", run.reference.detail));
  } else if (run.reference.outcome != Outcome::ok) {
    run.findings.push_back(
        make_finding("control-failed", "host", "the CPU reference failed", run.reference.detail));
  }
  const std::string rounds =
      fmt::format("{} of {} finished", run.rounds_done, counted(run.rounds, "round"));
  if (run.signal != 0) {
    run.findings.push_back(make_finding(
        "interrupted", "run", fmt::format("signal {} ended the run", run.signal), rounds));
  } else if (run.out_of_budget) {
    run.findings.push_back(
        make_finding("budget-exhausted", "run", "--budget ended the run early", rounds));
  }
}

std::string why_nothing_measured(const Run& run) {
  for (const DeviceRun& device : run.devices) {
    if (device.results.empty()) continue;
    const Result& result = device.results.front();
    return fmt::format("{} on {}: {}", case_text(result.what), device_label(device.device),
                       result.detail);
  }
  return "no device was found that offers what was asked for";
}

std::vector<NotTested> list_not_tested(const Run& run) {
  std::map<std::string, Strings> names;  // By reason.
  for (const Backend& backend : run.inventory) {
    if (backend.state == PluginState::not_asked) {
      names["not selected"].push_back(backend.name);
    } else if (lacks_plugin(backend)) {
      names[backend.state == PluginState::not_built ? "not built" : "no plugin"].push_back(
          backend.name);
    } else if (devices_of(backend).empty()) {
      names[was_blocked(backend) ? "stopped" : "no device"].push_back(backend.name);
    } else {
      for (const Driver& driver : backend.drivers) {
        // Mesa installs Vulkan drivers for all makers.
        if (driver.devices.empty() &&
            (backend.name != vulkan_backend || is_blocked(driver.outcome)))
          add_once(names[is_blocked(driver.outcome) ? "stopped" : "no device"], driver.name);
      }
    }
  }
  for (const Device& device : devices_of(run.inventory)) {
    const auto own = std::ranges::find(run.devices, device.id,
                                       [](const DeviceRun& other) { return other.device.id; });
    if (own == run.devices.end()) {
      const bool covered = std::ranges::any_of(run.devices, [&](const DeviceRun& other) {
        return same_card(other.device, device, run.inventory);
      });
      names[covered ? "same card" : "not selected"].push_back(device.handle);
    } else if (!own->verified && !has_fault(*own)) {
      names["not measured"].push_back(device.handle);
    }
  }
  for (const DeviceRun& device : run.devices) {
    for (const std::string& library : device.absent_libraries)
      add_once(names["not installed"], library);
  }
  std::vector<NotTested> items;
  items.reserve(names.size() + 1);
  for (const auto& [reason, group] : names) items.push_back({join(group, ", "), reason});
  if (const size_t skipped = count_rows(run, "too_slow") + count_rows(run, "unsupported")) {
    items.push_back({counted(skipped, "case")});
  }
  return items;
}

void conclude(Run& run) {
  add_claims_to_old_run(run);
  const auto devices = std::ranges::count_if(
      run.devices, [](const DeviceRun& device) { return device.verified && !has_fault(device); });
  const bool ignored = std::ranges::any_of(run.findings, &Finding::ignored);
  const size_t measured = count_rows(run, "ok");
  Verdict verdict = conclude_findings(
      run.findings, {},
      counted(devices, "device") + " verified" + (ignored ? ", findings ignored" : ""));
  if (run.signal != 0) {
    verdict = {exit_signal + run.signal, {}, counted(measured, "result") + " kept"};
  } else if (measured == 0 && verdict.exit_code == exit_healthy) {
    // No --ignore can make a run healthy that verified nothing.
    verdict = {exit_inconclusive, {"nothing-measured"}, "nothing was measured"};
  }
  settle_claims(run);
  verdict.not_tested = run.verdict.not_tested;
  verdict.untested_claims = untested_claims(run);
  run.verdict = verdict;
}

Coverage coverage_of(const Run& run) {
  Coverage coverage;
  for (const Backend& backend : run.inventory) {
    if (backend.state == PluginState::not_asked) coverage.skipped_backends.push_back(backend.name);
    if (lacks_plugin(backend) || was_blocked(backend))
      coverage.undriven_backends.push_back(backend.name);
    for (const Device& device : devices_of(backend))
      coverage.unmeasured_devices.push_back(device.id);
  }
  for (const DeviceRun& device : run.devices) {
    if (!device.results.empty()) std::erase(coverage.unmeasured_devices, device.device.id);
    for (const std::string& library : device.absent_libraries)
      add_once(coverage.absent_libraries, library);
  }
  return coverage;
}

std::string advice_for(const Run& run) {
  if (run.verdict.exit_code != exit_healthy)
    return run.verdict.exit_code == exit_fault ? "Do not go ahead." : "Do not go ahead yet.";
  const bool same_libraries = std::ranges::any_of(run.findings, [](const Finding& one) {
    return one.code == "same-libraries" && !one.ignored;
  });
  return same_libraries ? "Go ahead, but both sides loaded the same libraries." : "Go ahead.";
}

void find_symptoms(Run& run) {
  excuse_obstructed(run);
  run.cards = find_cards(run);
  append(run.cards, lost_cards(run));
  run.remembered_cards.emplace();
  run.findings = judge_backends(run);
  for (DeviceRun& device : run.devices) {
    for (Result& result : device.results) result.findings.clear();
  }
  for (DeviceRun& device : run.devices) append(run.findings, judge_device(device, run));
}

}  // namespace

Run judge_comparison(Run run, const Comparison& comparison, const Strings& ignored_codes) {
  add_claims_to_old_run(run);
  // One loss gives one finding.
  if (std::ranges::count(comparison.findings, "device-vanished", &Finding::code) > 0) {
    std::erase_if(run.findings,
                  [](const Finding& one) { return one.code == "card-missing" && !one.ignored; });
    std::erase_if(run.cards, [](const Card& card) { return card.source == CardSource::kept_run; });
  }
  append(run.findings, comparison.findings);
  for (Finding& finding : run.findings) ignore(finding, ignored_codes);
  std::map<std::string, BySeries<Change>> changes;  // By device.
  for (const SeriesChange& series : comparison.series)
    changes[series.device_id].emplace(series_key(series), series.change);
  for (DeviceRun& device : run.devices) {
    const auto ratio = comparison.device_ratios.find(device.device.id);
    const bool cleared = ratio != comparison.device_ratios.end() && ratio->second.cleared;
    device.proofs.set(Claim::as_before, cleared ? Standing::proven : Standing::untested);
    const BySeries<Change>& own = changes[device.device.id];
    for (Result& result : device.results) {
      const auto change = own.find(series_key(result));
      if (change != own.end() && change->second == Change::slower)
        add_once<std::string>(result.findings, "regression");
    }
  }
  conclude(run);
  if (run.verdict.exit_code == exit_healthy) {
    run.verdict.summary = healthy_summary(comparison);
    run.verdict.tally = tally_text(comparison);
  }
  run.verdict.advice = advice_for(run);
  if (!run.earlier_cards.empty()) run.remembered_cards = cards_to_remember(run);
  return run;
}

Run concluded(Run run) {
  conclude(run);
  return run;
}

std::vector<Finding> judge_listing(Run run) {
  find_symptoms(run);
  find_causes(run, {});
  return concluded(std::move(run)).findings;
}

Run judge(Run run, const Policy& policy) {
  for (const Expectation& expectation : policy.expectations) {
    const std::string text = lower_case(expectation.text);
    add_once(run.scope.expected_backends, text.substr(0, text.find(':')));
  }
  find_symptoms(run);
  for (const Expectation& expectation : policy.expectations) {
    const auto finding = judge_expectation(expectation, run);
    if (finding && run.signal == 0) run.findings.push_back(*finding);
  }
  add_run_findings(run);
  find_causes(run, policy.ignored_codes);

  const bool explained = std::ranges::any_of(run.findings, [](const Finding& finding) {
    return finding.severity == Severity::fail || finding.inconclusive;
  });
  if (count_rows(run, "ok") == 0 && !explained && run.signal == 0) {
    run.findings.push_back(
        make_finding("nothing-measured", "run", "nothing was measured", why_nothing_measured(run)));
  }
  for (DeviceRun& device : run.devices) device.proofs = proofs_of(device, run);
  conclude(run);
  run.remembered_cards = cards_to_remember(run);
  run.verdict.not_tested = list_not_tested(run);
  run.coverage = coverage_of(run);
  run.cut_off = run.signal != 0;
  return run;
}

}  // namespace flopcheck
