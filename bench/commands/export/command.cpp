#include <fmt/format.h>

#include <deque>

#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/export/formats.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/output.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/terminal.hpp"

namespace flopcheck {

int export_command(const Arguments& arguments) {
  const auto* format =
      std::ranges::find(export_formats, lower_case(arguments.text("--to")), &ExportFormat::name);
  if (format == std::end(export_formats)) {
    throw UsageError((arguments.has("--to") ? "unknown format '" + arguments.text("--to") + "'"
                                            : "export needs --to FORMAT") +
                     "; the formats are " + join(export_names(), ", "));
  }
  const Match match = compare_policy(arguments).match;
  const std::string output = arguments.text("--output", "-");
  protect_files("-o", output, arguments.operands);
  std::vector<Finding> unreadable;
  const Archive archive = read_archive_to_share(arguments.operands, unreadable);
  // A dashboard would show nothing of a file that was passed over.
  if (!unreadable.empty()) throw UsageError(unreadable.front().evidence);

  const std::vector<size_t> chosen = chosen_runs(archive, arguments);
  const bool all_hosts = match == Match::device && !arguments.has("--host");
  std::deque<StoredRun> runs;
  std::vector<ExportedRun> views;
  for (const auto& [host, own] : archive.runs_by_host()) {
    if (!all_hosts && own.back() != chosen.back()) continue;
    runs.push_back(newest_run(archive, own, match));
    views.push_back(exported(runs.back(), archive.time(own.back()), match == Match::model));
  }
  const std::string text = format->write(views);
  defer_signals();
  write_whole_file(output, text, format->read_by_other_user);
  // Only on a terminal, because cron would mail the line.
  if (!is_standard_output(output) && is_capable_terminal(Stream::output))
    write_standard_output(fmt::format("Wrote the newest run of {} to {}\n",
                                      counted(runs.size(), "host"), printable(output)));
  return exit_healthy;
}

}  // namespace flopcheck
