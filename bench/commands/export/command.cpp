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
#include "bench/report/side_by_side_text.hpp"

namespace flopcheck {
namespace {

using HostRuns = std::vector<std::vector<size_t>>;

std::string dashboard_text(const ExportFormat& format, const Archive& archive,
                           const HostRuns& hosts, Match match) {
  std::deque<StoredRun> runs;
  std::vector<ExportedRun> views;
  for (const std::vector<size_t>& own : hosts) {
    runs.push_back(newest_run(archive, own, match));
    views.push_back(exported(runs.back(), archive.time(own.back()), match == Match::model));
  }
  return format.write(views);
}

}  // namespace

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

  const HostRuns hosts = match == Match::device && !arguments.has("--host")
                             ? runs_of_each_host(archive)
                             : HostRuns{chosen_runs(archive, arguments)};
  const std::string text = format->write == nullptr
                               ? side_by_side_markdown(side_by_side(archive, hosts, match))
                               : dashboard_text(*format, archive, hosts, match);
  defer_signals();
  write_whole_file(output, text, format->read_by_other_user);
  // Only on a terminal, because cron would mail the line.
  if (!is_standard_output(output) && is_capable_terminal(Stream::output))
    write_standard_output(fmt::format("Wrote the newest results of {} to {}\n",
                                      counted(hosts.size(), "host"), printable(output)));
  return exit_healthy;
}

}  // namespace flopcheck
