#include "bench/verdict/survey/history.hpp"

#include "bench/cli/baseline.hpp"
#include "bench/cli/input.hpp"
#include "bench/model/errors.hpp"
#include "bench/model/results/spelling.hpp"
#include "bench/report/output_file.hpp"
#include "bench/report/progress.hpp"
#include "bench/report/survey_output.hpp"

namespace flopcheck {
namespace {

int64_t since_time(const Arguments& arguments) {
  if (!arguments.has("--since")) return 0;
  const std::string text = arguments.text("--since");
  const auto time = text.find('-') == 4 ? parse_spelled_time(text) : std::nullopt;
  if (!time) throw UsageError("bad --since '" + text + "'; it takes a date such as 2026-01-31");
  return time->seconds;
}

int follow_files(const Arguments& arguments) {
  const HistoryPolicy policy{compare_policy(arguments), since_time(arguments),
                             ignored_codes(arguments)};
  std::vector<Finding> findings;
  const Archive archive = read_archive(arguments.operands, findings);
  const History history =
      survey_history(archive, chosen_runs(archive, arguments), policy, findings);
  write_standard_output(arguments.has("--json") ? history_json(history)
                                                : history_text(history, output_palette()));
  return history.verdict.exit_code;
}

}  // namespace

Command history_command() {
  return {"history",
          "Find when each series stepped, and with which driver",
          {threshold_option,
           match_option,
           {"--host", "NAME", "Only this host"},
           {"--since", "DATE", "Leave out earlier steps; earlier runs still set the level"},
           ignore_option,
           json_option},
          follow_files,
          archive_operands};
}

}  // namespace flopcheck
