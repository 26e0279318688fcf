#include "bench/judge/causes.hpp"

#include <list>

#include "bench/judge/catalog.hpp"
#include "bench/judge/windows_fixes.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/vendors.hpp"
#include "bench/programs/gpu_use.hpp"

namespace flopcheck {
namespace {

// The findings that say "out of use" or "slow" without saying why.
const Strings unusable_codes = {
    "driver-error",          "driver-crash",        "driver-hang",       "backend-no-device",
    "device-not-measured",   "gpu-unreached",       "plugin-not-loaded", "program-no-device",
    "vulkan-driver-missing", "vulkan-software-only"};
const Strings slow_codes = {"driver-slower", "twin-slower", "below-rating", "gpu-memory-slow"};

struct Suspect {
  Finding finding;
  Strings disables;
  Strings slows;
};

bool explains(const Suspect& cause, const Finding& symptom) {
  return (contains(unusable_codes, symptom.code) && contains(cause.disables, symptom.subject)) ||
         (contains(slow_codes, symptom.code) && contains(cause.slows, symptom.subject));
}

// A program for ROCm, Level Zero or Vulkan has no use for the OpenCL runtime of AMD or Intel.
bool is_only_about_opencl(const Finding& finding, const Run& run) {
  bool other_way = false;
  for (const Program& program : run.facts.programs) {
    if (program.asked && uses(program, Api::opencl)) return false;
    other_way = other_way || (program.asked && !apis_of(program).empty());
  }
  const auto card = std::ranges::find(run.machine.pci, finding.subject, &PciDevice::address);
  const bool lacks_runtime = finding.code == "gpu-unreached" && card != run.machine.pci.end() &&
                             card->vendor_id != vendor_nvidia && !card->driver.empty() &&
                             !has_makers_runtime(card->vendor_id, run);
  return other_way && (lacks_runtime || contains(Strings{"opencl-no-driver", "opencl-on-direct3d",
                                                         "rusticl-not-enabled"},
                                                 finding.code));
}

// The worst severity for a finding that is beside what the user asked about.
Severity ceiling_for(const Finding& finding, const Run& run) {
  const auto program = std::ranges::find(run.facts.programs, finding.subject, &Program::path);
  if (program != run.facts.programs.end()) {
    if (program->asked) return Severity::fail;
    const bool matters = !program->incidental || finding.code == "program-cpu-selected";
    return matters && std::ranges::any_of(run.devices, is_working_gpu) ? Severity::warn
                                                                       : Severity::note;
  }
  if (is_only_about_opencl(finding, run)) return Severity::note;
  const bool selected = std::ranges::any_of(run.devices, [&](const DeviceRun& device) {
    return device.device.id == finding.subject || device.device.pci_address == finding.subject;
  });
  return selected || !run.scope.devices_filtered ? Severity::fail : Severity::note;
}

Suspect suspect_from(const FindingKind& kind, const Diagnosis& diagnosis, const Run& run) {
  Finding finding =
      make_finding(kind.code, diagnosis.subject,
                   (diagnosis.likely ? "likely: " : "") + diagnosis.summary, diagnosis.evidence);
  if (diagnosis.excused) finding.claim.reset();
  set_effect(finding, diagnosis.effect.value_or(kind.effect));
  if (!diagnosis.fix.empty()) finding.fix = diagnosis.fix;
  finding.likely = diagnosis.likely;
  // A doubt about what was asked is no clean answer.
  if (finding.severity == Severity::warn && !diagnosis.only_delays &&
      std::ranges::any_of(run.facts.programs, [&](const Program& program) {
        return program.asked && program.path == finding.subject;
      }))
    finding.inconclusive = true;
  if (const Severity ceiling = ceiling_for(finding, run); finding.severity > ceiling) {
    finding.severity = ceiling;
    finding.inconclusive = false;
  }
  return {finding, diagnosis.disables, diagnosis.slows};
}

// A guess is dropped where another cause accounts for the same loss: a proven one or an earlier
// one.
void drop_needless_guesses(std::list<Suspect>& suspects) {
  for (auto guess = suspects.begin(); guess != suspects.end();) {
    bool earlier = true;
    const bool needless =
        guess->finding.likely && std::ranges::any_of(suspects, [&](const Suspect& other) {
          earlier = earlier && &other != &*guess;
          return &other != &*guess && (earlier || !other.finding.likely) &&
                 other.finding.severity != Severity::note && !guess->disables.empty() &&
                 contains(other.disables, guess->disables.front());
        });
    guess = needless ? suspects.erase(guess) : std::next(guess);
  }
}

void absorb(Finding& cause, const Finding& symptom, Judgement& judgement) {
  cause.severity = std::max(cause.severity, symptom.severity);
  cause.inconclusive =
      (cause.inconclusive || symptom.inconclusive) && cause.severity != Severity::fail;
  if (!cause.claim && symptom.severity != Severity::note) cause.claim = symptom.claim;
  cause.symptoms.push_back(symptom);
  const auto device = judgement.devices.find(symptom.subject);
  if (device == judgement.devices.end()) return;
  for (auto& [row, codes] : device->second.row_codes) {
    if (std::erase(codes, symptom.code) > 0) add_once(codes, cause.code);
  }
}

// A cause that puts a device out of use reaches the rows that failed through its symptoms.
void mark_rows(const Suspect& suspect, const Run& run, Judgement& judgement) {
  for (const DeviceRun& device : run.devices) {
    if (device.device.id != suspect.finding.subject || !suspect.disables.empty()) continue;
    for (const Result& row : device.results) cite(judgement, device, row, suspect.finding.code);
  }
}

}  // namespace

void ignore(Finding& finding, const Strings& codes) {
  if (!contains(codes, finding.code)) return;
  finding.ignored = true;
  set_effect(finding, Effect::note);
}

Strings slow_devices(const Run& run) {
  Strings ids;
  for (const std::string& code : slow_codes) {
    for (const Diagnosis& diagnosis : find_kind(code)->check(run)) {
      if (!diagnosis.excused) add_once(ids, diagnosis.subject);
    }
  }
  return ids;
}

void find_causes(const Run& run, const Strings& ignored_codes, Judgement& judgement) {
  std::list<Suspect> suspects;
  for (const Topic& topic : finding_topics()) {
    if (!applies_to(run, topic)) continue;
    for (const FindingKind& kind : topic.kinds) {
      for (const Diagnosis& diagnosis : kind.check == nullptr ? Diagnoses() : kind.check(run)) {
        suspects.push_back(suspect_from(kind, diagnosis, run));
      }
    }
  }
  drop_needless_guesses(suspects);
  for (const Suspect& suspect : suspects) mark_rows(suspect, run, judgement);
  for (const Finding& finding : judgement.findings) suspects.push_back({finding});

  for (auto cause = suspects.begin(); cause != suspects.end(); ++cause) {
    if (cause->disables.empty() && cause->slows.empty()) continue;
    for (auto later = std::next(cause); later != suspects.end();) {
      if (!explains(*cause, later->finding)) {
        ++later;
        continue;
      }
      ignore(later->finding, ignored_codes);
      absorb(cause->finding, later->finding, judgement);
      later = suspects.erase(later);
    }
  }
  judgement.findings.clear();
  for (const Suspect& suspect : suspects) {
    ignore(judgement.findings.emplace_back(suspect.finding), ignored_codes);
    if (run.machine.windows) give_windows_fix(judgement.findings.back());
  }
}

}  // namespace flopcheck
