#include "bench/cli/commands.hpp"

#include "bench/commands/commands.hpp"
#include "bench/commands/export/formats.hpp"
#include "bench/measure/workers/installation.hpp"

namespace flopcheck {
namespace {

const Option json_option{"--json", "", "Print one JSON document instead of the table"};
const Option verbose_option{"--verbose", "",
                            "Show every card, case and finding by itself, and leave nothing out"};
const Option timeout_option{"--timeout", "SECONDS",
                            "How long to wait for a driver before it counts as hung (default 60)"};
const Option backend_option{"--backend", "NAME",
                            "Only this backend: " + join(backend_names(), ", ") + "; repeatable",
                            true};
const Option device_option{"--device", "PATTERN",
                           "Only this id, backend:index, driver or part of a name; repeatable",
                           true};
const Option expect_option{"--expect", "WHAT",
                           "Fail unless this works: gpu, gpu:N, a backend or a device; repeatable",
                           true};
const Option ignore_option{"--ignore", "CODE",
                           "Turn findings with this code into notes; repeatable", true};
const Option implementation_option{"--implementation", "NAME",
                                   "portable (the default), or a library such as eigen; repeatable",
                                   true};
const Option libraries_option{
    "--for", "PATH",
    "Also measure the cuBLAS, cuDNN and BLAS that this program or environment would load"};
const Option suite_option{"--suite", "NAME", "quick, standard (the default) or full"};
const Option case_option{
    "--case", "SPEC",
    "Measure gemm:MxNxK, lstm:BxIxH or a probe, as in gemm:64x64x64:bf16; repeatable", true};
const Option budget_option{"--budget", "SECONDS",
                           "Finish in about this long, with fewer rounds or cases"};
const Option csv_option{"--csv", "FILE", "Write the results to FILE, or to standard output for -"};
const Option append_option{"--append", "", "Add to the CSV file instead of replacing it"};
const Option label_option{"--label", "TEXT", "A label for every row"};
const Option own_host_option{"--host", "NAME", "Record this instead of the machine's name"};
const Option only_host_option{"--host", "NAME", "Only this host"};
const Option markdown_option{"--markdown", "", "Print Markdown instead of the table"};
const Option threshold_option{"--threshold", "PERCENT",
                              "The smallest change of speed that matters (default 5)"};
const Option match_option{"--match", "WHAT",
                          "device (the default), or model to compare across hosts"};
const Option before_option{
    "--before", "RUN", "Which runs form the baseline: an id, a label or the start of a timestamp"};
const Option baseline_option{
    "--baseline", "FILE",
    "Compare with this results file, or with `last`, the newest healthy runs; repeatable", true};
const Option serial_option{"--serial", "", "Measure one GPU at a time, instead of all at once"};
const Option skip_busy_option{"--skip-busy", "",
                              "Leave out each GPU that another program is using"};
const Option burn_duration_option{"--duration", "SECONDS",
                                  "How long to load them (default 300, at most a week)"};
const Option sides_csv_option{"--csv", "FILE",
                              "Write both sides' results to FILE, or to standard output for -"};
const Option fleet_baseline_option{
    "--baseline", "FOLDER",
    "Also compare each host with its earlier run in this folder or file; repeatable", true};
const std::string archive_operands = "RESULTS.csv|FOLDER...";

Option output_option(const std::string& help) {
  return {.name = "--output", .value = "FILE", .help = help, .short_name = "-o"};
}

}  // namespace

const std::vector<Command> all_commands = {
    {"run",
     "Test every device, measure its speed, and say whether the machine is healthy",
     {suite_option,     case_option,      backend_option,   device_option, implementation_option,
      libraries_option, expect_option,    csv_option,       append_option, label_option,
      own_host_option,  baseline_option,  threshold_option, match_option,  before_option,
      serial_option,    skip_busy_option, timeout_option,   budget_option, ignore_option,
      verbose_option,   json_option},
     run_command,
     {{0, "healthy"},
      {1, "a fault, or slower than the baseline"},
      {3, "inconclusive: a card is in doubt, or nothing was measured"}}},
    {"devices",
     "List the drivers and devices, without testing them",
     {timeout_option, verbose_option, json_option},
     devices_command,
     {{0, "the list was printed, whatever it shows"}}},
    {"doctor",
     "Find out why a GPU does not work or is not used, and how to fix it",
     {{"--for", "PATH", "Will this program, script, package or environment use the GPU? Repeatable",
       true},
      {"--explain", "TEXT",
       "Explain this error message, or the errors in this log file; - reads standard input"},
      {"--save", "FILE", "Save the facts about this machine, without user names, for a bug report"},
      {"--from", "FILE", "Diagnose saved facts instead of this machine"},
      {"--verbose", "", "Show every card by itself, and list the system and the libraries too"},
      backend_option,
      device_option,
      expect_option,
      timeout_option,
      ignore_option,
      json_option},
     doctor_command,
     {{0, "healthy, and each --for program will use the GPU"},
      {1, "a fault, or a --for program will not use the GPU"},
      {3, "inconclusive: a card or a --for program is in doubt"}}},
    {"watch",
     "Say whether a running job or a command computes on the GPU, and if not, why",
     {{"--pid", "N", "Watch this process and its children"},
      {"--duration", "SECONDS",
       "Watch for this long (default 5 with --pid; a COMMAND, to its end)"},
      {"--expect", "WHAT", "gpu: fail unless the job computes on a GPU"},
      output_option("Write the report to this file"),
      json_option},
     watch_command,
     {{0,
       "nothing speaks against the job; a COMMAND gives its own code, unless that is 0 and "
       "--expect fails"},
      {1, "the job computes on the CPU, and should use a GPU"},
      {3, "it could not be told, or the job has left its GPU idle"}},
     command_operand},
    {"burn",
     "Load all GPUs at once for minutes, check every answer, and test their memory",
     {burn_duration_option, backend_option, device_option, expect_option, csv_option, append_option,
      label_option, own_host_option, timeout_option, ignore_option, verbose_option, json_option},
     burn_command,
     {{0, "every device stayed right and fast"},
      {1, "a fault, such as a wrong answer or bad memory"},
      {3, "inconclusive: a card is in doubt, or the burn was too short"}}},
    {"compare",
     "Say what became faster, slower or broken between two results files",
     {threshold_option,
      match_option,
      before_option,
      {"--after", "RUN", "The run in AFTER.csv: an id, a label or the start of a timestamp"},
      {"--host", "NAME", "The host, where AFTER.csv has several"},
      ignore_option,
      verbose_option,
      json_option,
      markdown_option},
     compare_command,
     {{0, "go ahead: nothing became slower or broke"},
      {1, "something became slower, broke or vanished"},
      {3, "inconclusive: too noisy, or the runs have too little in common"}},
     "BEFORE.csv... AFTER.csv"},
    {"try",
     "Test a driver or library before you install it: measure with and without variables",
     {suite_option, case_option, backend_option, device_option, implementation_option,
      libraries_option, threshold_option, budget_option, sides_csv_option, timeout_option,
      ignore_option, verbose_option, json_option, markdown_option},
     try_command,
     {{0, "go ahead: nothing is slower or broken with these variables"},
      {1, "something is slower, broken or gone with them"},
      {3, "inconclusive: too noisy, or they changed nothing"}},
     "NAME=VALUE..."},
    {"pick",
     "Choose the best healthy device for a job, and run it there",
     {{"--case", "SPEC", "The job's shape (default gemm:1024x1024x1024); repeatable", true},
      {"--from", "FILE", "Rank by this results file instead of measuring"},
      {"--run", "RUN", "The run in that file: an id, a label or the start of a timestamp"},
      {"--host", "NAME", "The host in that file"},
      backend_option,
      device_option,
      {"--implementation", "NAME",
       "Only portable or this library (default: each device's fastest); repeatable", true},
      {"--min-free-memory", "SIZE", "Leave out devices with less free memory, such as 8G"},
      {"--count", "N", "Choose this many separate devices"},
      {"--with-transfers", "", "Count the copies to and from the device"},
      {"--id", "", "Print only the winner's id"},
      {.name = "--env", .help = "Print lines for a shell that select the winner", .for_eval = true},
      {"--shell", "NAME", "The syntax of --env: sh, powershell or cmd"},
      timeout_option,
      ignore_option,
      verbose_option,
      json_option},
     pick_command,
     {{0, "there is a winner; a COMMAND gives its own code"}, {1, "there is no winner"}},
     command_operand},
    {"export",
     "Convert the newest results to a Markdown table, or for Prometheus and other dashboards",
     {{"--to", "FORMAT", join(export_names(), ", ")},
      output_option("Replace this file atomically, instead of printing"),
      only_host_option,
      {"--match", "WHAT",
       "device (the default), or model: only the newest run, without host names or ids"}},
     export_command,
     {{0, "the export was written, whatever it shows"}},
     archive_operands},
    {"report",
     "Write the results as one HTML page",
     {output_option("The page to write"),
      only_host_option,
      {"--before", "RUN",
       "Compare with this run: an id, a label or the start of a timestamp (default: the last "
       "one before the last driver change)"},
      fleet_baseline_option,
      threshold_option,
      match_option,
      ignore_option},
     report_command,
     {{0, "the page was written, whatever it shows"}},
     archive_operands},
    {"history",
     "Find when a result became faster or slower, and with which driver",
     {threshold_option,
      match_option,
      only_host_option,
      {"--since", "DATE", "Report only the changes from this date on, such as 2026-01-31"},
      ignore_option,
      verbose_option,
      json_option},
     history_command,
     {{0, "no slowdown lasts"},
      {1, "a slowdown lasts, or the newest run has a fault"},
      {3, "inconclusive: too few runs, or a card is in doubt"}},
     archive_operands},
    {"fleet",
     "Find the hosts that are faulty, slow, or on another driver version",
     {fleet_baseline_option,
      {"--hosts", "FILE", "The names of the hosts that must be there"},
      {"--expect-driver", "VERSION",
       "The driver version that every host must have, such as 580 or nvidia=580.65.06; repeatable",
       true},
      {"--threshold", "PERCENT",
       "The smallest loss that matters (default 10 against the same hardware, 5 against a "
       "baseline)"},
      ignore_option,
      verbose_option,
      json_option},
     fleet_command,
     {{0, "every host is healthy"},
      {1, "a host is faulty, slow, missing or not on the expected driver"},
      {3, "inconclusive: a host could not be judged, or has fewer cards"}},
     archive_operands},
};

std::vector<std::pair<std::string, std::string>> exit_codes_of(const Command& command) {
  std::map<int, std::string> own = command.exit_codes;
  own.emplace(2, "bad usage, bad input, or an output that cannot be written");
  std::vector<std::pair<std::string, std::string>> all;
  all.reserve(own.size() + 1);
  for (const auto& [code, meaning] : own) all.emplace_back(std::to_string(code), meaning);
  all.emplace_back("128+N", "signal N");
  return all;
}

}  // namespace flopcheck
