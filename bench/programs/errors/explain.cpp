#include "bench/programs/errors/explain.hpp"

#include <stdexcept>

#include "backends/cuda/doctor/facts.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/programs/errors/recognise.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {
namespace {

bool has_key(const KnownError& error, const Strings& keys) {
  return std::ranges::any_of(split(error.keys, " "),
                             [&](const std::string& key) { return contains(keys, key); });
}

bool was_found(std::string_view code, const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return finding.code == code || std::ranges::count(finding.symptoms, code, &Finding::code) > 0;
  });
}

// These show only while another program is at work, so the facts can at most rule them out.
bool is_possible_on_windows(std::string_view code, const Facts& run) {
  const std::optional<WindowsFacts>& windows = run.machine.windows;
  return windows && ((code == "windows-watchdog" && windows->watchdog_s) ||
                     (code == "frameview-blocks-installer" && windows->has_frameview) ||
                     (code == "windows-memory-spill" && !cuda_start(run).gpus.empty()) ||
                     code == "windows-page-file" || code == "task-manager-graph");
}

// Some causes lie in the program, which we have seen only if the user named it.
CauseState state_of(const FindingKind& kind, const Facts& run,
                    const std::vector<Finding>& findings) {
  if (was_found(kind.code, findings)) return CauseState::found;
  const bool unseen =
      kind.code.starts_with("program-") && std::ranges::none_of(programs_of(run), &Program::asked);
  // An index that is written into the program leaves no trace either.
  const bool traceless = kind.code == "cuda-after-fork" || kind.code == "cuda-index-invalid";
  return unseen || (traceless && !cuda_start(run).gpus.empty()) ||
                 is_possible_on_windows(kind.code, run)
             ? CauseState::possible
             : CauseState::ruled_out;
}

std::string answer_from(const Explanation& explanation) {
  if (explanation.errors.empty()) return "NOT EXPLAINED: flopcheck does not know this error.";
  Strings found;
  for (const PossibleCause& cause : explanation.causes) {
    if (cause.state == CauseState::found) found.push_back(cause.code);
  }
  if (!found.empty())
    return "EXPLAINED: this machine has a cause of the error: " + join(found, ", ") + ".";
  return "KNOWN ERROR: its cause was not found on this machine. See its usual cause and fix above.";
}

}  // namespace

Explanation explain_error(std::string_view text, const Facts& run,
                          const std::vector<Finding>& findings) {
  const std::vector<Recognised> errors = recognise_errors(text, run.machine);
  Explanation explanation;
  for (const Recognised& one : errors) explanation.errors.push_back(one.found);
  for (const Topic& topic : finding_topics()) {
    if (!applies_to(run, topic)) continue;
    for (const FindingKind& kind : topic.kinds) {
      const Strings keys = split(kind.errors, " ");
      if (std::ranges::any_of(errors,
                              [&](const Recognised& one) { return has_key(*one.error, keys); })) {
        explanation.causes.push_back({std::string(kind.code), state_of(kind, run, findings),
                                      std::string(kind.meaning),
                                      std::string(kind.fix.on(run.machine)), topic.about_programs});
      }
    }
  }
  std::ranges::stable_sort(explanation.causes, {}, &PossibleCause::state);
  explanation.answer = answer_from(explanation);
  return explanation;
}

Strings error_titles(std::string_view keys) {
  Strings titles;
  for (const std::string& key : split(keys, " ")) {
    const auto error = std::ranges::find_if(
        all_known_errors(), [&](const KnownError* one) { return has_key(*one, {key}); });
    if (error == all_known_errors().end()) throw std::logic_error("unknown error key " + key);
    titles.emplace_back((*error)->title);
  }
  return titles;
}

}  // namespace flopcheck
