#include "bench/base/errors.hpp"

#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/output.hpp"
#include "bench/commands/report/page.hpp"
#include "bench/os/signals.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {

int report_command(const Arguments& arguments) {
  if (!arguments.has("--output"))
    throw UsageError("report needs -o FILE.html, or -o - to print it");
  Strings inputs = arguments.operands;
  append(inputs, arguments.list("--baseline"));
  protect_files("-o", arguments.text("--output"), inputs);
  const ReportPolicy policy{{compare_policy(arguments), 0, ignored_codes(arguments)},
                            arguments.text("--before")};
  std::vector<Finding> findings;
  const Archive archive = read_archive_to_share(arguments.operands, findings);
  PageContent content;
  if (arguments.has("--baseline")) {
    for (const char* option : {"--before", "--host", "--match"}) {
      if (arguments.has(option))
        throw UsageError(std::string(option) + " cannot go with --baseline");
    }
    const Archive baseline = read_archive_to_share(arguments.list("--baseline"), findings);
    content = fleet_content(archive, &baseline, policy, findings);
  } else if (archive.runs_by_host().size() > 1 && !arguments.has("--host") &&
             policy.comparing.match == Match::device) {
    if (arguments.has("--before"))
      throw UsageError(
          "the runs are of several hosts, so --before needs --host; to compare all of them, use "
          "--baseline");
    content = fleet_content(archive, nullptr, policy, findings);
  } else {
    content = host_content(archive, chosen_runs(archive, arguments), policy, findings);
  }
  if (arguments.has("--before") && !content.hosts.front().comparison) {
    throw UsageError("no run before the newest matches --before '" + policy.before +
                     "'; it takes a run's id, its label or the start of its timestamp");
  }
  const std::string page = report_page(content);
  defer_signals();
  const std::string path = arguments.text("--output");
  write_whole_file(path, page);
  if (!is_standard_output(path))
    write_standard_output(wrap("Wrote ", path) + verdict_sentence(content.verdict, page_width) +
                          "\n");
  return exit_healthy;
}

}  // namespace flopcheck
