#include "bench/programs/errors/explain.hpp"

#include <stdexcept>

#include "bench/judge/catalog.hpp"
#include "bench/judge/windows_fixes.hpp"
#include "bench/programs/errors/recognise.hpp"

namespace flopcheck {
namespace {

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
                     (code == "windows-memory-spill" && !run.machine.cuda.gpus.empty()) ||
                     code == "windows-page-file" || code == "task-manager-graph");
}

// Some causes lie in the program, which we have seen only if the user named it.
CauseState state_of(const FindingKind& kind, const Facts& run,
                    const std::vector<Finding>& findings) {
  if (was_found(kind.code, findings)) return CauseState::found;
  const bool unseen =
      kind.code.starts_with("program-") && std::ranges::none_of(run.programs, &Program::asked);
  // An index that is written into the program leaves no trace either.
  const bool traceless = kind.code == "cuda-after-fork" || kind.code == "cuda-index-invalid";
  return unseen || (traceless && !run.machine.cuda.gpus.empty()) ||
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
  const std::vector<Recognised> errors = recognise_errors(text);
  Explanation explanation;
  const System system = system_of(run.machine);
  for (const Recognised& one : errors) {
    FoundError& found = explanation.errors.emplace_back(one.found);
    if (system == System::windows) give_windows_fix(found);
  }
  for (const Topic& topic : finding_topics()) {
    if (!applies_to(run, topic)) continue;
    for (const FindingKind& kind : topic.kinds) {
      const Strings keys = split(kind.errors, " ");
      if (std::ranges::any_of(
              errors, [&](const Recognised& one) { return contains(keys, one.error->key); })) {
        explanation.causes.push_back({std::string(kind.code), state_of(kind, run, findings),
                                      std::string(kind.meaning), std::string(fix_of(kind, system)),
                                      topic.about_programs});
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
    const auto error = std::ranges::find(all_known_errors(), key, &KnownError::key);
    if (error == all_known_errors().end()) throw std::logic_error("unknown error key " + key);
    titles.emplace_back((*error)->title);
  }
  return titles;
}

}  // namespace flopcheck
