#include "bench/base/errors.hpp"
#include "bench/commands/arguments.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/progress.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/json.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {

int devices_command(const Arguments& arguments) {
  WorkerOptions options;
  options.timeout_s = arguments.seconds("--timeout").value_or(options.timeout_s);
  const auto [facts, failed] = list_machine(options);
  const std::vector<Finding> findings = judge_listing(facts, failed);
  write_standard_output(arguments.has("--json")
                            ? devices_json(facts.inventory, findings)
                            : devices_text(facts.inventory, findings, output_palette()));
  return exit_healthy;
}

}  // namespace flopcheck
