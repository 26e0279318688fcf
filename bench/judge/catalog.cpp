#include "bench/judge/catalog.hpp"

#include "bench/component/component.hpp"

namespace flopcheck {

std::span<const Topic> finding_topics() {
  static const std::vector<Topic> topics = [] {
    std::vector<Topic> all;
    for (const Component& component : components()) append(all, component.topics);
    std::ranges::stable_sort(all, {}, &Topic::order);
    return all;
  }();
  return topics;
}

Strings finding_codes() {
  Strings codes;
  for (const Topic& topic : finding_topics()) {
    for (const FindingKind& kind : topic.kinds) codes.emplace_back(kind.code);
  }
  return codes;
}

const FindingKind* find_kind(std::string_view code) {
  for (const Topic& topic : finding_topics()) {
    const auto kind = std::ranges::find(topic.kinds, code, &FindingKind::code);
    if (kind != topic.kinds.end()) return &*kind;
  }
  return nullptr;
}

Finding make_finding(std::string_view code, Subject subject, std::string summary,
                     std::string evidence) {
  const FindingKind* kind = find_kind(code);
  if (kind == nullptr) throw std::logic_error("unknown finding " + std::string(code));
  Finding finding{.code = std::string(code),
                  .subject = std::move(subject),
                  .summary = std::move(summary),
                  .evidence = std::move(evidence),
                  .fix = std::string(kind->fix.usual),
                  .claim = kind->claim};
  set_effect(finding, kind->effect);
  return finding;
}

void set_effect(Finding& finding, Effect effect) {
  finding.severity = effect == Effect::fail   ? Severity::fail
                     : effect == Effect::note ? Severity::note
                                              : Severity::warn;
  finding.inconclusive =
      effect == Effect::inconclusive || (effect == Effect::warn && finding.claim);
}

Condition condition_of(std::string_view code) {
  const FindingKind* kind = find_kind(code);
  return kind == nullptr ? Condition::none : kind->condition;
}

}  // namespace flopcheck
