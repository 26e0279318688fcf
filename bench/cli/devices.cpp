#include "bench/cli/command.hpp"
#include "bench/cli/survey.hpp"
#include "bench/model/errors.hpp"
#include "bench/report/json.hpp"
#include "bench/report/output_file.hpp"
#include "bench/report/terminal.hpp"
#include "bench/verdict/device_findings.hpp"

namespace flopcheck {
namespace {

int list(const Arguments& arguments) {
  WorkerOptions options;
  options.timeout_s = arguments.seconds("--timeout").value_or(options.timeout_s);
  Progress progress;
  const Inventory inventory = survey({}, options, progress);
  progress.clear();

  std::vector<Finding> findings = judge_backends(inventory, backend_context(inventory, {}));
  for (DeviceRun& driver : failed_drivers(inventory, {})) {
    for (const Finding& finding : judge_device(driver, false)) findings.push_back(finding);
  }
  write_standard_output(arguments.has("--json")
                            ? devices_json(inventory, findings)
                            : devices_text(inventory, findings, output_palette()));
  return exit_healthy;
}

}  // namespace

Command devices_command() {
  return {"devices",
          "List every backend, driver and device, and why any did not load",
          {timeout_option, json_option},
          list};
}

}  // namespace flopcheck
