#include "bench/judge/claims/claims.hpp"

#include "bench/judge/claims/full_speed.hpp"
#include "bench/judge/judge.hpp"
#include "bench/machine/cards/cards.hpp"

namespace flopcheck {
namespace {

bool names_card(const Finding& finding, const Card& card) {
  return contains(card.devices, finding.subject.name) ||
         (!card.address.empty() && finding.subject == card) ||
         (card.source == CardSource::kept_run && finding.subject.name == card.name);
}

void count_against(Card& card, Claim claim, Standing standing, bool ignored) {
  // A CPU has no rating, so a loss of speed there is a loss against its own past.
  if (card.is_cpu && claim == Claim::full_speed) claim = Claim::as_before;
  // What the user accepts is no longer held against the card, and is no proof either.
  if (ignored && card.claims[claim] == Standing::proven) card.claims.set(claim, Standing::untested);
  card.claims.raise(claim, standing);
}

void settle(Card& card, const StoredRun& run) {
  card.claims = {};
  if (card.reach == Reach::withheld) card.claims.set(Claim::present, Standing::proven);
  for (const DeviceRun& device : run.measured.devices) {
    if (!contains(card.devices, device.device.id)) continue;
    for (const Claim claim : all_claims)
      card.claims.raise(claim, judgement_of(run, device).proofs[claim]);
  }
  for (const Finding& finding : run.judgement.findings) {
    if (!finding.claim || !concerns(finding, card, run)) continue;
    count_against(card, *finding.claim, standing_of(finding), finding.ignored);
    for (const Finding& symptom : finding.symptoms) {
      if (symptom.claim && names_card(symptom, card))
        count_against(card, *symptom.claim, std::min(standing_of(symptom), standing_of(finding)),
                      symptom.ignored || finding.ignored);
    }
  }
}

void offer_to_accept(Finding& doubt) {
  const std::string offer = "; to accept it as it is, pass `--ignore " + doubt.code + "`";
  if (!mentions(doubt.fix, "--ignore " + doubt.code)) doubt.fix += offer;
}

}  // namespace

Claims proofs_of(const DeviceRun& device, const Run& run) {
  Claims proofs;
  const auto prove = [&](Claim claim, bool holds) {
    if (holds) proofs.set(claim, Standing::proven);
  };
  const bool is_cpu = device.device.type == DeviceType::cpu;
  const bool checked = device.checked_launches > 0 || (device.burn && device.burn->launches > 0);
  prove(Claim::present, !is_cpu && !device.placeholder);
  prove(Claim::right,
        device.verified && !has_fault(device) && (checked || computes_on_cpu(device)));
  prove(Claim::on_device, !is_cpu && device.runs_on == RunsOn::device);
  prove(Claim::full_speed, proves_full_speed(device, run));
  return proofs;
}

bool concerns(const Finding& finding, const Card& card, const StoredRun& run) {
  const auto names_it = [&](const Finding& one) { return names_card(one, card); };
  // A comparison that failed as a whole leaves every measured card in doubt.
  const bool of_whole_run = finding.claim == Claim::as_before && finding.inconclusive &&
                            finding.subject == the_run && !card.devices.empty();
  if (of_whole_run || names_it(finding) || std::ranges::any_of(finding.symptoms, names_it))
    return true;
  // A results file does not keep the symptoms.
  return find_card(run.judgement.cards, finding.subject.name) == nullptr &&
         std::ranges::any_of(run.measured.devices, [&](const DeviceRun& device) {
           return contains(card.devices, device.device.id) &&
                  std::ranges::any_of(device.results, [&](const Result& row) {
                    return contains(codes_of(run, device, row), finding.code);
                  });
         });
}

void settle_claims(StoredRun& run) {
  add_cards_of_devices(run.measured, run.judgement.cards);
  for (Card& card : run.judgement.cards) settle(card, run);
}

std::vector<Claim> untested_claims(const StoredRun& run) {
  std::vector<Claim> untested;
  for (const Claim claim : all_claims) {
    const auto lacks_it = [&](const DeviceRun& device) {
      const Card* card = find_card(run.judgement.cards, device.device.id);
      return device.verified && card != nullptr && can_have(*card, claim) &&
             card->claims[claim] == Standing::untested;
    };
    if (std::ranges::any_of(run.measured.devices, lacks_it)) untested.push_back(claim);
  }
  return untested;
}

Verdict conclude_findings(std::vector<Finding>& findings, const Strings& ignored_codes,
                          const std::string& summary_if_healthy) {
  Standing worst = Standing::untested;
  for (Finding& finding : findings) {
    ignore(finding, ignored_codes);
    if (finding.claim && standing_of(finding) == Standing::doubted) offer_to_accept(finding);
    worst = std::max(worst, standing_of(finding));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  if (worst < Standing::doubted) return {exit_healthy, {}, summary_if_healthy};
  Verdict verdict{worst == Standing::refuted ? exit_fault : exit_inconclusive};
  size_t alike = 0;
  for (const Finding& finding : findings) {
    if (standing_of(finding) != worst) continue;
    if (verdict.codes.empty()) verdict.summary = finding.summary;
    add_once(verdict.codes, finding.code);
    alike += finding.code == verdict.codes.front() ? 1 : 0;
  }
  if (alike > 1) verdict.summary += " (and " + std::to_string(alike - 1) + " more)";
  return verdict;
}

}  // namespace flopcheck
