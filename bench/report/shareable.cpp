#include "bench/report/shareable.hpp"

namespace flopcheck {
namespace {

void clean_part(std::string& text, const Cleaner& clean) {
  if (!text.empty()) text = clean(text);
}

void clean_part(Strings& texts, const Cleaner& clean) {
  for (std::string& text : texts) clean_part(text, clean);
}

void clean_part(Properties& properties, const Cleaner& clean) {
  Properties cleaned;
  for (const auto& [name, value] : properties)
    cleaned.emplace_hint(cleaned.end(), clean(name), clean(value));
  properties = std::move(cleaned);
}

void clean_part(std::vector<Difference>& differences, const Cleaner& clean) {
  for (auto& [what, before, after] : differences) {
    for (std::string* text : {&what, &before, &after}) clean_part(*text, clean);
  }
}

template <typename... Parts>
void clean_parts(const Cleaner& clean, Parts&... parts) {
  (clean_part(parts, clean), ...);
}

}  // namespace

void make_shareable(std::vector<Finding>& findings, const Cleaner& clean) {
  for (Finding& finding : findings) {
    clean_parts(clean, finding.subject.name, finding.summary, finding.evidence, finding.fix);
    make_shareable(finding.symptoms, clean);
  }
}

void make_shareable(StoredRun& run, const Cleaner& clean) {
  for (DeviceRun& own : run.measured.devices) {
    Device& device = own.device;
    clean_parts(clean, device.id, device.hardware_id, device.driver, device.driver_version,
                device.name, device.architecture, device.unsupported, own.driver_output);
    for (Result& row : own.results)
      clean_parts(clean, row.detail, row.telemetry, row.preparation.kernel_rev);
  }
  Judgement& judgement = run.judgement;
  for (auto& [id, device] : std::exchange(judgement.devices, {}))
    judgement.devices.emplace(clean(id), std::move(device));
  for (Card& card : judgement.cards) clean_parts(clean, card.name, card.reason, card.devices);
  if (judgement.remembered_cards) {
    for (RememberedCard& card : *judgement.remembered_cards)
      clean_parts(clean, card.model, card.restrictions);
  }
  for (auto& [what, reason, notable] : judgement.verdict.not_tested)
    clean_parts(clean, what, reason, notable);
  clean_parts(clean, run.environment, judgement.verdict.summary, judgement.verdict.advice,
              judgement.coverage.unmeasured_devices);
  make_shareable(judgement.findings, clean);
}

void make_shareable(Comparison& comparison, const Cleaner& clean) {
  for (SeriesChange& series : comparison.series)
    clean_parts(clean, series.device_id, series.device_name, series.detail);
  // A file's name stands for a baseline that has no run of this host.
  for (RunLabel& run : comparison.before) clean_parts(clean, run.id, run.devices);
  clean_parts(clean, comparison.differences, comparison.short_names);
  if (comparison.trial) {
    clean_parts(clean, comparison.trial->variables);
    for (LoadedLibraries& loaded : comparison.trial->loaded)
      clean_parts(clean, loaded.versions, loaded.only_before, loaded.only_after);
  }
  make_shareable(comparison.findings, clean);
}

}  // namespace flopcheck
