#include "bench/commands/pick/ranking.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/compare/runs/compare.hpp"
#include "bench/compare/twins.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/speed/sharing.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// Two runs of one device differ by this much, so a smaller lead would not last.
constexpr double certain_tie_share = 0.95;
// Wide intervals must not make a much slower device the leader's equal.
constexpr double possible_tie_share = 0.8;

// These are faults of a card, whichever backend found them.
const Strings hardware_codes = {"wrong-result", "bad-memory", "new-ecc-errors", "new-kernel-errors",
                                "gpu-overheated"};

// A filter may have left out the device that a burn loaded, so this goes by the id alone.
bool is_fault_of_card(const Finding& finding, const Device& device, const StoredRun& run) {
  const Card* card = find_card(run.judgement.cards, device.id);
  return device.type != DeviceType::cpu && contains(hardware_codes, finding.code) &&
         ((device.id_is_stable && finding.subject.name.ends_with(":" + device.hardware_id)) ||
          (card != nullptr && contains(card->devices, finding.subject.name)));
}

// The codes of the inconclusive findings about the device's card.
Strings doubts_about(const DeviceRun& device, const StoredRun& run) {
  const Card* card = find_card(run.judgement.cards, device.device.id);
  Strings codes;
  for (const Finding& finding : run.judgement.findings) {
    if (card != nullptr && standing_of(finding) == Standing::doubted && finding.claim &&
        finding.claim != Claim::as_before && concerns(finding, *card, run))
      add_once(codes, finding.code);
  }
  return codes;
}

std::string fault_of(const DeviceRun& device, const StoredRun& run) {
  if (fell_back(device)) return "it claims to be a GPU and computes on the CPU";
  for (const Result& result : device.results) {
    if (is_fault(result.outcome))
      return trim(fmt::format("{} {}", case_text(result.what), info(result.outcome).status));
  }
  for (const Finding& finding : run.judgement.findings) {
    // A device that has become slower is ranked by the speed that it has now.
    if (finding.severity != Severity::fail ||
        contains(comparison_kinds(), finding.code, &FindingKind::code))
      continue;
    if (finding.subject == device.device || is_fault_of_card(finding, device.device, run) ||
        (!finding.subject.name.empty() && finding.subject == card_at(device.device.pci_address)) ||
        (finding.subject == the_host && finding.code == "wrong-result")) {
      return finding.summary + " [" + finding.code + "]";
    }
  }
  return "";
}

// If the case was not measured, gives nothing and sets `reason`.
std::optional<Estimate> rate_for(const DeviceRun& device, const std::string& implementation,
                                 const Job::Work& work, bool with_transfers, std::string& reason) {
  const Result* result = find_result(device, work.what, implementation);
  auto estimate = result == nullptr ? std::nullopt : estimate_of(*result);
  if (!estimate || (with_transfers && !result->transfer_s)) {
    reason = case_text(work.what) +
             (result == nullptr ? " was not measured"
              : estimate        ? " has no time for its transfers"
                         : fmt::format(" is {}: {}", info(result->outcome).status, result->detail));
    return std::nullopt;
  }
  const double transfer_s = with_transfers ? *result->transfer_s : 0;
  const auto slowed = [&, giga = work.operations * 1e-9](double rate) {
    return giga / (giga / rate + transfer_s);
  };
  estimate->value = slowed(estimate->value);
  if (auto& interval = estimate->interval)
    interval = {slowed(interval->low), slowed(interval->high)};
  return estimate;
}

struct Fastest {
  std::string implementation;
  Estimate rate;
};

std::optional<Fastest> fastest_at(const Job::Work& work, const DeviceRun& device, const Job& job,
                                  std::string& reason) {
  Strings implementations = job.implementations;
  for (const Result& result :
       job.implementations.empty() ? device.results : std::vector<Result>()) {
    if (result.implementation != plugin_check) add_once(implementations, result.implementation);
  }
  std::optional<Fastest> best;
  reason = "no case was measured on it";
  // The first implementation's reason is the one to give, so it comes last.
  for (auto name = implementations.rbegin(); name != implementations.rend(); ++name) {
    const auto rate = rate_for(device, *name, work, job.with_transfers, reason);
    if (rate && (!best || rate->value > best->rate.value)) best = {*name, *rate};
  }
  return best;
}

bool ties_with(const Estimate& rate, const Estimate& leader) {
  const bool overlap =
      rate.interval && leader.interval && rate.interval->high >= leader.interval->low;
  return rate.value >= (overlap ? possible_tie_share : certain_tie_share) * leader.value;
}

// Devices that tie are ordered by id, so that the order is the same every time. Those with an
// inconclusive finding come last.
void put_in_order(std::vector<Contender>& contenders) {
  std::ranges::sort(contenders, std::greater(),
                    [](const Contender& one) { return one.rate.value; });
  for (auto first = contenders.begin(); first != contenders.end();) {
    const auto end = std::stable_partition(
        first, contenders.end(),
        [leader = first->rate](const Contender& one) { return ties_with(one.rate, leader); });
    std::ranges::sort(first, end, {}, [](const Contender& one) {
      return std::pair(!one.doubts.empty(), one.device.id);
    });
    for (const size_t rank = first - contenders.begin() + 1; first != end; ++first)
      first->rank = rank;
  }
}

void add_16_bit_rate(const DeviceRun& device, const Job& job, Contender& contender) {
  contender.gflops_in_16_bits = contender.rate.value;
  std::string reason;
  for (const Precision precision : {Precision::f16, Precision::bf16}) {
    const Case what{"gemm", job.shape_in_16_bits.value(), precision};
    if (const auto best = fastest_at({what, operation_count(what)}, device, job, reason)) {
      contender.case_in_16_bits = what;
      contender.gflops_in_16_bits = best->rate.value;
    }
  }
}

std::optional<Contender> best_of(const DeviceRun& device, const Job& job, std::string& reason) {
  Contender contender{device.device};
  Numbers values, lows, highs;
  for (const Job::Work& work : job.cases) {
    const auto best = fastest_at(work, device, job, reason);
    if (!best) return std::nullopt;
    contender.implementations.push_back(best->implementation);
    values.push_back(std::log(best->rate.value));
    if (const auto& interval = best->rate.interval) {
      lows.push_back(std::log(interval->low));
      highs.push_back(std::log(interval->high));
    }
  }
  contender.rate = {std::exp(mean(values))};
  if (lows.size() == values.size())
    contender.rate.interval = {std::exp(mean(lows)), std::exp(mean(highs))};
  if (job.shape_in_16_bits) add_16_bit_rate(device, job, contender);
  return contender;
}

// Other programs took the device's memory, held it exclusively, or left it too little time.
bool was_too_busy_to_measure(const DeviceRun& device, const StoredRun& run, const Run& seen,
                             const Job& job) {
  const auto has = [&](Outcome outcome) {
    return contains(device.results, outcome, &Result::outcome);
  };
  return has(Outcome::exhausted) ||
         (has(Outcome::too_slow) &&
          (sharing_of(device, seen).excuses || job.offer_of(device).in_use)) ||
         std::ranges::any_of(run.judgement.findings, [&](const Finding& finding) {
           return finding.subject == device.device && condition_of(finding.code) == Condition::busy;
         });
}

// A driver lists no device if the card's memory is full, or if MPS has no room for another client.
void add_busy_drivers(const StoredRun& run, Ranking& ranking) {
  for (const Finding& finding : run.judgement.findings) {
    if (finding.inconclusive && find_card(run.judgement.cards, finding.subject.name) == nullptr &&
        condition_of(finding.code) == Condition::busy)
      ranking.excluded.push_back({finding.subject.name, finding.summary, true});
  }
}

}  // namespace

Ranking rank_devices(const StoredRun& run, const Run& seen, const Job& job) {
  Ranking ranking{.with_transfers = job.with_transfers, .findings = run.judgement.findings};
  for (const Job::Work& work : job.cases) ranking.cases.push_back(case_text(work.what));
  for (const Finding& finding : findings_with_causes(run)) {
    if (standing_of(finding) >= Standing::doubted) ranking.problems.push_back(finding);
  }
  for (const DeviceRun& device : run.measured.devices) {
    std::string reason = fault_of(device, run);
    const bool is_healthy_gpu = reason.empty() && !computes_on_cpu(device);
    auto best = reason.empty() ? best_of(device, job, reason) : std::nullopt;
    if (!best) {
      ranking.excluded.push_back({device.device.id, reason,
                                  is_healthy_gpu && was_too_busy_to_measure(device, run, seen, job),
                                  std::nullopt, short_name(device.device)});
      continue;
    }
    const Offer offer = job.offer_of(device);
    best->doubts = doubts_about(device, run);
    best->on_cpu = !is_healthy_gpu;
    best->in_use = is_healthy_gpu && offer.in_use;
    best->measured_busy = is_healthy_gpu && sharing_of(device, seen).excuses;
    if (offer.exclusion_reason.empty()) {
      ranking.contenders.push_back(*best);
    } else {
      ranking.excluded.push_back(
          {device.device.id, offer.exclusion_reason, best->in_use,
           best->measured_busy ? std::nullopt : std::optional(best->rate.value),
           short_name(device.device)});
    }
  }
  add_busy_drivers(run, ranking);
  put_in_order(ranking.contenders);
  return ranking;
}

}  // namespace flopcheck
