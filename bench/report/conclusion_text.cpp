// The findings and the verdict, with which every command ends.
#include "bench/report/terminal.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <set>

#include "bench/base/turns.hpp"
#include "bench/component/component.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_findings_printed = 60;
constexpr size_t max_unlike_printed = 2;
// Figures that are closer than about a quarter tell a reader nothing new.
constexpr double unlike_distance = 0.22;

// The logarithm of the largest ratio between two texts' figures, or infinity if their words differ.
// Words with a colon inside are names: of a card, an address or a case.
double distance_between(const std::string& one, const std::string& other) {
  const Strings ours = split(one, " ,;()"), theirs = split(other, " ,;()");
  if (ours.size() != theirs.size()) return HUGE_VAL;
  const auto figure = [](const std::string& word) {
    return parse_number(word.substr(0, word.find_last_not_of("x%:") + 1));
  };
  double distance = 0;
  for (size_t index = 0; index < ours.size(); ++index) {
    if (ours[index] == theirs[index] || ours[index].find(':') < ours[index].size() - 1) continue;
    const double ratio = figure(ours[index]).value_or(0) / figure(theirs[index]).value_or(-1);
    distance = std::max(distance, ratio > 0 ? std::abs(std::log(ratio)) : HUGE_VAL);
  }
  return distance;
}

void rank_others(SharedFinding& shared) {
  std::vector<std::pair<double, const Finding*>> ranked;
  for (const Finding* other : std::exchange(shared.unlike, {})) {
    const double distance = distance_between(shared.finding->evidence, other->evidence);
    if (distance > unlike_distance) ranked.emplace_back(distance, other);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  for (const auto& entry : ranked) shared.unlike.push_back(entry.second);
  // A fleet's findings come in the order of their speeds.
  if (shared.finding->subject.kind == Subject::host) sort_by_number(shared.other_cards);
}

// A note gets only its first line if it is about a backend that most programs do not use, or if the
// reader has come for a comparison that failed.
bool is_aside(const Finding& finding, bool beside_loss) {
  return finding.severity == Severity::note &&
         (beside_loss || (finding.subject.kind == Subject::backend &&
                          traits_of(finding.subject.name).is_secondary));
}

}  // namespace

std::vector<SharedFinding> shared_findings(const std::vector<Finding>& findings, bool verbose) {
  std::vector<SharedFinding> shared;
  std::map<std::tuple<std::string, std::string, Severity, bool>, size_t> places;
  std::set<std::pair<size_t, std::string>> named;
  for (const Finding& one : findings) {
    const auto [place, is_new] =
        places.try_emplace({one.code, one.cause, one.severity, one.inconclusive}, shared.size());
    // Two findings of one card say two things. In a fleet, the name can stand for a whole host.
    const bool is_known = !named.emplace(place->second, one.card).second;
    if (is_new || verbose || one.cause.empty() || (is_known && one.subject.kind != Subject::host)) {
      shared.push_back({&one});
    } else if (!is_known) {
      shared[place->second].other_cards.push_back(one.card);
      shared[place->second].unlike.push_back(&one);
    }
  }
  std::ranges::for_each(shared, rank_others);
  return shared;
}

std::vector<SharedFinding> first_of_each_code(const std::vector<SharedFinding>& all, size_t most) {
  return taking_turns(all, most, [](const SharedFinding& one) { return one.finding->code; });
}

std::string findings_text(const std::vector<Finding>& findings, bool verbose,
                          const Palette& palette) {
  const std::vector<SharedFinding> all = shared_findings(findings, verbose);
  const auto shown = first_of_each_code(all, verbose ? all.size() : max_findings_printed);
  const bool has_loss = std::ranges::any_of(findings, [](const Finding& one) {
    return one.severity == Severity::fail && one.claim == Claim::as_before;
  });
  std::string text, asides;
  for (const auto& [finding, others, unlike] : shown) {
    if (!verbose && is_aside(*finding, has_loss)) {
      asides += finding_head(
          *finding, others.empty() ? "" : fmt::format(" (and {} more)", others.size()), palette);
      continue;
    }
    text += "\n" + finding_text(*finding, palette);
    if (!others.empty())
      text += wrap("      also: ", ranges_of(others) + "; --verbose shows each card's finding");
    for (const Finding* other :
         std::span(unlike).first(std::min(unlike.size(), max_unlike_printed)))
      text += wrap("            ", other->card + ": " + other->evidence);
  }
  if (!asides.empty()) text += "\n" + asides + "      --verbose says more\n";
  return shown.size() < all.size()
             ? text + "\n" + left_out_text(all.size() - shown.size(), "finding")
             : text;
}

std::string conclusion_text(const std::vector<Finding>& findings, const Verdict& verdict,
                            bool verbose, const Palette& palette) {
  const int code = verdict.exit_code;
  const Colour colour = code == exit_healthy ? Colour::green
                        : code == exit_fault ? Colour::red
                                             : Colour::yellow;
  Strings claims;
  for (const Claim claim : verdict.untested_claims) claims.push_back(name_of(claim));
  const std::string unproven = code == exit_healthy && !claims.empty()
                                   ? " Untested claims: " + join(claims, ", ") + "."
                                   : "";
  return findings_text(findings, verbose, palette) + "\n" +
         palette.paint(colour, verdict_sentence(verdict, page_width - unproven.size()) + unproven) +
         "\n";
}

std::string left_out_text(size_t count, std::string_view noun) {
  return "And " + counted(count, "more " + std::string(noun)) + ", which --verbose lists.\n";
}

std::string verdict_sentence(const Verdict& verdict, size_t width) {
  std::string word = verdict_word(verdict);
  for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
  const std::string answer = word + ": " + verdict_reason(verdict) + ".";
  const std::string advice = verdict.advice.empty() ? "" : " " + verdict.advice;
  const std::string head = answer + advice;
  Strings names;
  for (const NotTested& item : verdict.not_tested) {
    if (!item.notable.empty()) names.push_back(item.notable);
  }
  const auto tail_of = [&](const std::string& list) {
    return names.empty() ? "" : " Not tested: " + list + ".";
  };
  const std::string long_tail = tail_of(join(not_tested_texts(verdict, &NotTested::notable), "; "));
  const std::string short_tail = tail_of(join(names, ", "));
  const std::string told = verdict.codes.empty() ? head : head + " Why: " + verdict.summary + ".";
  const std::string brief =
      verdict.tally.empty() ? head : word + ": " + verdict.summary + "." + advice;
  Strings lines{told + long_tail, told + short_tail, head + long_tail, brief + long_tail,
                brief + short_tail};
  if (const Strings each = split(join(names, ","), ","); each.size() > 1)
    lines.push_back(brief + tail_of(fmt::format("{} and {} more", each[0], each.size() - 1)));
  // The codes and the advice are never cut, even if the line is then too long.
  const bool may_drop_reason = verdict.codes.empty() && !advice.empty();
  if (may_drop_reason) lines.push_back(word + ":" + advice + short_tail);
  if (!names.empty()) lines.push_back(brief + " Some parts were not tested.");
  lines.push_back(brief);
  for (const std::string& line : lines) {
    if (display_width(printable(line)) <= width) return printable(line);
  }
  if (may_drop_reason) return printable(word + ":" + advice);
  return verdict.codes.empty() ? clip(brief, width) : printable(brief);
}

}  // namespace flopcheck
