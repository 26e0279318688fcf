#include "bench/judge/judge.hpp"

#include <fmt/format.h>

#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

size_t count_rows(const Measurements& run, std::string_view status) {
  size_t count = 0;
  for (const DeviceRun& device : run.devices) {
    count += std::ranges::count(device.results, status,
                                [](const Result& result) { return info(result.outcome).status; });
  }
  return count;
}

void add_run_findings(const Measurements& run, std::vector<Finding>& findings) {
  if (run.reference.outcome == Outcome::wrong_result) {
    findings.push_back(make_finding("wrong-result", the_host, "the host's CPU gives wrong results",
                                    run.reference.detail));
  } else if (run.reference.outcome != Outcome::ok) {
    findings.push_back(
        make_finding("control-failed", the_host, "the CPU reference failed", run.reference.detail));
  }
  const std::string rounds =
      fmt::format("{} of {} finished", run.rounds_done, counted(run.rounds, "round"));
  if (run.signal != 0) {
    findings.push_back(make_finding("interrupted", the_run,
                                    fmt::format("signal {} ended the run", run.signal), rounds));
  } else if (run.out_of_budget) {
    findings.push_back(
        make_finding("budget-exhausted", the_run, "--budget ended the run early", rounds));
  }
}

std::string why_nothing_measured(const Run& run) {
  for (const DeviceRun& device : run.devices) {
    if (device.results.empty()) continue;
    const Result& result = device.results.front();
    return fmt::format("{} on {}: {}", case_text(result.what), device_label(device.device),
                       result.detail);
  }
  if (!run.scope.busy_devices.empty()) return "other programs are using all of the GPUs";
  return "no device was found that offers what was asked for";
}

std::vector<NotTested> list_not_tested(const Run& run) {
  std::map<std::string, Strings> names;  // By reason.
  Strings idle_drivers;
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
        // Mesa installs its drivers for all makers.
        if (!driver.devices.empty() ||
            (traits_of(backend.name).is_secondary && !is_blocked(driver.outcome)))
          continue;
        add_once(names[is_blocked(driver.outcome) ? "stopped" : "no device"], driver.name);
        if (is_idle(driver)) idle_drivers.push_back(driver.name);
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
      const bool busy = contains(run.scope.busy_devices, device.id, &Device::id);
      names[covered ? "same card" : busy ? "in use" : "not selected"].push_back(device.handle);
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
  for (auto& [reason, group] : names) {
    const std::string all = join(group, ", ");
    std::erase_if(group, [&](const std::string& name) { return contains(idle_drivers, name); });
    items.push_back({all, reason, join(group, ", ")});
  }
  if (const size_t skipped = count_rows(run, "too_slow") + count_rows(run, "unsupported")) {
    items.push_back({counted(skipped, "case")});
  }
  return items;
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

// With the cards that the machine has lost.
Run with_all_cards(const Facts& facts, const Measurements& measured) {
  std::vector<Card> cards = find_cards(facts);
  append(cards, lost_cards({facts, measured, cards}));
  return {facts, measured, cards};
}

Judgement find_symptoms(const Run& run) {
  Judgement judgement{.findings = judge_backends(run), .cards = run.cards};
  judgement.remembered_cards.emplace();
  for (const DeviceRun& device : run.devices) judge_device(device, run, judgement);
  return judgement;
}

}  // namespace

StoredRun concluded(StoredRun run) {
  add_claims_to_old_run(run);
  const auto devices = std::ranges::count_if(run.measured.devices, [](const DeviceRun& device) {
    return device.verified && !has_fault(device);
  });
  const bool ignored = std::ranges::any_of(run.judgement.findings, &Finding::ignored);
  const size_t measured = count_rows(run.measured, "ok");
  Verdict verdict = conclude_findings(
      run.judgement.findings, {},
      counted(devices, "device") + " verified" + (ignored ? ", findings ignored" : ""));
  if (run.measured.signal != 0) {
    verdict = {exit_signal + run.measured.signal, {}, counted(measured, "result") + " kept"};
  } else if (measured == 0 && verdict.exit_code == exit_healthy) {
    // No --ignore can make a run healthy that verified nothing.
    verdict = {exit_inconclusive, {"nothing-measured"}, "nothing was measured"};
  }
  settle_claims(run);
  verdict.not_tested = run.judgement.verdict.not_tested;
  verdict.untested_claims = untested_claims(run);
  run.judgement.verdict = verdict;
  return run;
}

void prepare_for_judging(const Policy& policy, Facts& facts, Measurements& measured) {
  for (const Expectation& expectation : policy.expectations) {
    const std::string text = lower_case(expectation.text);
    add_once(facts.scope.expected_backends, text.substr(0, text.find(':')));
  }
  mark_resource_limited(facts, measured);
}

std::vector<Finding> judge_listing(const Facts& facts, const Measurements& failed_drivers) {
  const Run run = with_all_cards(facts, failed_drivers);
  Judgement judgement = find_symptoms(run);
  find_causes(run, {}, judgement);
  std::ranges::stable_sort(judgement.findings, std::greater(), &Finding::severity);
  return judgement.findings;
}

StoredRun judge(const Facts& facts, const Measurements& measured, const Policy& policy) {
  const Run run = with_all_cards(facts, measured);
  Judgement judgement = find_symptoms(run);
  std::vector<Finding>& findings = judgement.findings;
  for (const Expectation& expectation : policy.expectations) {
    const auto finding = judge_expectation(expectation, run);
    if (finding && measured.signal == 0) findings.push_back(*finding);
  }
  add_run_findings(measured, findings);
  find_causes(run, policy.ignored_codes, judgement);
  const bool explained = std::ranges::any_of(
      findings, [](const Finding& one) { return standing_of(one) >= Standing::doubted; });
  if (count_rows(measured, "ok") == 0 && !explained && measured.signal == 0) {
    findings.push_back(make_finding("nothing-measured", the_run, "nothing was measured",
                                    why_nothing_measured(run)));
  }
  for (const DeviceRun& device : run.devices)
    judgement.devices[device.device.id].proofs = proofs_of(device, run);
  judgement.remembered_cards = cards_to_remember(run, findings);
  judgement.verdict.not_tested = list_not_tested(run);
  judgement.coverage = coverage_of(run);
  judgement.cut_off = measured.signal != 0;
  return concluded({facts.header, facts.environment, measured, judgement});
}

}  // namespace flopcheck
