#include "bench/judge/claims/claims.hpp"

#include <fmt/format.h>

#include "bench/judge/catalog.hpp"
#include "bench/judge/speed/rated_share.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/rating.hpp"

namespace flopcheck {
namespace {

// The words with which that release gave a harmless explanation. Its FMA probe had no FMA under
// Vulkan.
constexpr std::string_view old_excuses =
    "another process is using it|a virtual GPU|% busy before|of its memory is taken|by design|"
    "a shared or a hot CPU|a healthy card can do this|which is integrated|"
    "0 uncorrected and|the kernel logged errors";

const DeviceRun* subject_of(const Finding& finding, const StoredRun& run) {
  const auto found = std::ranges::find(run.measured.devices, finding.subject.name,
                                       [](const DeviceRun& device) { return device.device.id; });
  return found == run.measured.devices.end() ? nullptr : &*found;
}

void add_claim(Finding& finding, const StoredRun& run) {
  const FindingKind* kind = find_kind(finding.code);
  if (kind == nullptr || finding.claim) return;
  const bool only_warned = finding.severity == Severity::warn && !finding.inconclusive;
  const DeviceRun* device = subject_of(finding, run);
  const auto is_said = [&](const std::string& words) {
    return mentions(finding.summary + finding.evidence, words);
  };
  const auto blames_api = [&](const DeviceRun& one) {
    const BackendTraits& backend = traits_of(one.device.backend);
    return !backend.speed_is_known && is_said(std::string("under ") + backend.title);
  };
  if (only_warned && (std::ranges::any_of(split(old_excuses, "|"), is_said) ||
                      (device != nullptr && (computes_on_cpu(*device) || blames_api(*device)))))
    return;
  finding.claim = kind->claim;
  if (only_warned || (finding.code == "placement-unknown" && !finding.ignored))
    set_effect(finding, finding.claim ? Effect::inconclusive : Effect::warn);
}

// The file lacks the reported clock, so a card at its power limit cannot be judged for each cycle.
void judge_speed(const DeviceRun& device, StoredRun& run) {
  const auto probe = largest_probe(device, "fma");
  if (!probe) return;
  const auto rating = find_result(device, probe->what, portable)->stored_rating;
  const Readings readings = device.readings.throttle_reasons || device.readings.shared
                                ? device.readings
                                : readings_of(device);
  if (!rating || !is_working_gpu(device) || readings.shared || run.measured.suite == "custom" ||
      !traits_of(device.device.backend).speed_is_known)
    return;
  const double share = probe->rate / *rating;
  const double floor = fma_floor(device.device);
  if (share >= floor)
    return run.judgement.devices[device.device.id].proofs.set(Claim::full_speed, Standing::proven);
  const bool capped =
      readings.throttle_reasons && contains(*readings.throttle_reasons, "power-cap");
  const bool named = std::ranges::any_of(run.judgement.findings, [&](const Finding& finding) {
    return finding.subject == device.device &&
           (finding.code == "below-rating" || finding.claim == Claim::full_speed);
  });
  if (named || (capped && share * readings.max_clock_mhz >= floor * readings.clock_mhz)) return;
  set_effect(
      run.judgement.findings.emplace_back(make_finding(
          "below-rating", device.device,
          fmt::format("{} reaches {:.0f}% of its rated speed", device.device.id, 100 * share),
          fmt::format("healthy cards of its family reach {:.0f}% or more", 100 * floor))),
      Effect::inconclusive);
}

}  // namespace

void add_claims_to_old_run(StoredRun& run) {
  if (run.judgement.remembered_cards) return;
  run.judgement.remembered_cards.emplace();
  for (Finding& finding : run.judgement.findings) add_claim(finding, run);
  for (const DeviceRun& device : run.measured.devices) {
    if (!device.verified) continue;
    Claims& proofs = run.judgement.devices[device.device.id].proofs;
    // A GPU's launches were not each checked.
    if (computes_on_cpu(device) && !has_fault(device)) proofs.set(Claim::right, Standing::proven);
    if (device.device.type == DeviceType::cpu) continue;
    proofs.set(Claim::present, Standing::proven);
    if (device.runs_on == RunsOn::device) proofs.set(Claim::on_device, Standing::proven);
    judge_speed(device, run);
  }
}

}  // namespace flopcheck
