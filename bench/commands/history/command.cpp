#include "bench/compare/history/judge_history.hpp"

#include "bench/base/errors.hpp"
#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/progress.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/fleet_and_history.hpp"
#include "bench/results/reading/spelled_time.hpp"

namespace flopcheck {
namespace {

int64_t since_time(const Arguments& arguments) {
  if (!arguments.has("--since")) return 0;
  const std::string text = arguments.text("--since");
  const auto time = text.find('-') == 4 ? parse_spelled_time(text) : std::nullopt;
  if (!time) throw UsageError("bad --since '" + text + "'; it takes a date such as 2026-01-31");
  return time->seconds;
}

}  // namespace

int history_command(const Arguments& arguments) {
  const HistoryPolicy policy{compare_policy(arguments), since_time(arguments),
                             ignored_codes(arguments)};
  std::vector<Finding> findings;
  const Archive archive = read_archive(arguments.operands, findings);
  const History history = judge_history(archive, chosen_runs(archive, arguments), policy, findings);
  write_standard_output(arguments.has("--json") ? history_json(history)
                                                : history_text(history, output_palette()));
  return history.verdict.exit_code;
}

}  // namespace flopcheck
