// flopcheck-bench: every device, case and implementation as a benchmark of Google Benchmark.
#include <cstdio>
#include <deque>
#include <regex>

#include "bench/benchmark/reporter.hpp"
#include "bench/commands/examination.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/os/files.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/system.hpp"
#include "bench/os/terminal.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

const Strings own_options = {"--case",           "--backend", "--device",
                             "--implementation", "--timeout", "--schedules"};
constexpr const char* usage =
    R"(flopcheck-bench runs each DEVICE_ID/CASE/IMPLEMENTATION as a benchmark.

  --case CASE                Such as gemm:512x512x512. The default is the standard suite's cases
  --backend NAME, --device PATTERN, --implementation NAME, --timeout SECONDS
                             As for `flopcheck run`
  --schedules FILE[=PLUGIN]  Also time the schedules in this file, with this build of the plugin

Google Benchmark's options:
)";

// Gives the library its flags, and returns the values of its flags and of our options.
Arguments parse_options(Strings words) {
  Arguments arguments;
  for (const auto& [name, value] : all_variables()) {
    if (name.starts_with("BENCHMARK_")) arguments.set("--" + lower_case(name), {value});
  }
  Strings flags = {"flopcheck-bench"};
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    const bool own = contains(own_options, name), joined = name != *word;
    if (!own) flags.push_back(*word);
    if (!own && !joined) continue;
    if (!joined && ++word == words.end()) throw UsageError(name + " needs a value");
    Strings values = own ? arguments.list(name) : Strings();
    values.push_back(word->substr(joined ? name.size() + 1 : 0));
    arguments.set(name, values);
  }
  // The library ignores a failed write, so we write the file.
  flags.emplace_back(by_system("--benchmark_out=/dev/null", "--benchmark_out=NUL"));
  static Strings kept = flags;  // The library keeps the program's name.
  std::vector<char*> argv;
  for (std::string& flag : kept) argv.push_back(flag.data());
  int argc = static_cast<int>(argv.size());
  // After a bad value, the library would print its help and exit with 0.
  benchmark::Initialize(&argc, argv.data(), [] {
    throw UsageError("a --benchmark_ option has a bad value; --help lists the choices");
  });
  if (argc > 1) throw UsageError(fmt::format("bad option '{}'; --help lists the options", argv[1]));
  if (!(parse_count(arguments.text("--benchmark_repetitions", "1")) > 0))
    throw UsageError("--benchmark_repetitions takes a number above 0");
  return arguments;
}

// We filter the names, because the library would match them with its suffix.
std::function<bool(const std::string&)> name_filter(std::string filter) try {
  const bool negative = filter.starts_with('-');
  if (filter.empty() || filter == "all") filter = ".";
  return [negative, pattern = std::regex(filter.substr(negative ? 1 : 0), std::regex::extended)](
             const std::string& name) { return std::regex_search(name, pattern) != negative; };
} catch (const std::regex_error& error) {
  throw UsageError("bad --benchmark_filter '" + filter + "': " + error.what());
}

// Each schedule in the files of --schedules, with its plugin.
std::vector<std::pair<Schedule, std::string>> schedules_from(const Arguments& arguments) {
  std::vector<std::pair<Schedule, std::string>> schedules;
  for (const std::string& value : arguments.list("--schedules")) {
    const Strings paths = split(value, "=");
    const auto text = paths.empty() ? std::nullopt : read_file(paths[0]);
    if (!text || !std::filesystem::exists(paths.back()))
      throw UsageError("cannot read --schedules '" + value + "'");
    for (const std::string& line : split(*text, "\r\n")) {
      if (!line.starts_with('#'))
        schedules.emplace_back(parse_schedule(line), paths.size() > 1 ? paths[1] : "");
    }
  }
  return schedules;
}

// It has the family, precision and vectors of the schedule that a run would choose.
bool suits(const Schedule& schedule, const Device& device, const Case& what) {
  const auto ranked = rank_schedules(device, workload_of(what).product(what.shape), what.precision);
  return !ranked.empty() && workload_of(what).plans.contains(schedule.family) &&
         schedule.family == ranked[0]->family && precision_of(schedule) == what.precision &&
         (device.vector_width == 0 ||
          parameter(schedule, "VECTOR_WIDTH") == parameter(*ranked[0], "VECTOR_WIDTH"));
}

// Runs the registered benchmarks, or lists them. Returns whether any gave a result or a list.
bool run_registered(const Benchmarks& benchmarks, const Arguments& arguments) {
  benchmark::JSONReporter json;
  benchmark::CSVReporter csv;
  benchmark::ConsoleReporter console(benchmark::ConsoleReporter::OO_None);
  const std::map<std::string, benchmark::BenchmarkReporter*> formats = {
      {"json", &json}, {"csv", &csv}, {"console", &console}};
  benchmark::BenchmarkReporter& format =
      *formats.at(arguments.text("--benchmark_out_format", "json"));
  BenchReporter display(*benchmark::CreateDefaultDisplayReporter(), benchmarks);
  BenchReporter file(format, benchmarks);
  std::ostringstream list, text;
  display.SetOutputStream(&list);
  format.SetOutputStream(&text);
  format.SetErrorStream(&text);
  try {
    benchmark::RunSpecifiedBenchmarks(&display, &file, "all");
  } catch (const Interrupted&) {  // The finished benchmarks are still to be written.
  }
  file.finish();
  if (const std::string path = arguments.text("--benchmark_out"); !path.empty() && text.tellp() > 0)
    write_whole_file(path, text.str());
  display.finish();
  write_standard_output(replaced(list.str(), library_suffix + "\n", "\n"));
  return display.measured || list.tellp() > 0;
}

int run_benchmarks(const Arguments& arguments) {
  Examination examination(arguments, suite_from(arguments));
  examination.options.suite.places_cpus = false;
  const auto is_chosen = name_filter(benchmark::GetBenchmarkFilter());
  const auto schedules = schedules_from(arguments);
  if (const std::string path = arguments.text("--benchmark_out"); !path.empty())
    rehearse_rewrite(path, [](std::istream&, const TextSink& write) { write("\n"); });
  Facts facts = new_facts();
  const auto keeps_driver_started =
      gather_facts(examination.filters, examination.options.worker, facts);
  const Measurements none;
  const Run run{facts, none, find_cards(facts)};
  BenchMeter meter(examination.options, run);
  for (const Finding& finding : judge_backends(run)) meter.report(finding);

  std::deque<BenchDevice> devices;
  Benchmarks benchmarks;
  const auto add = [&](const std::string& last_part, const Benchmark& one) {
    const Device& device = one.owner.device;
    const std::string name = join({device.id, case_text(one.what), last_part}, "/");
    if (!is_chosen(name) || benchmarks.contains(name)) return;
    if (one.owner.results.empty() && !one.owner.placeholder)
      benchmark::AddCustomContext(
          device.id, printable(own_cleaner()(device.name + ", " + device.driver_version)));
    one.owner.results.push_back({one.what, one.implementation});
    Benchmark& kept = benchmarks.emplace(name, one).first->second;
    const auto body = [&meter, &kept](benchmark::State& state) { meter.run(kept, state); };
    benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime();
  };
  const auto add_device = [&](BenchDevice& owner, const Strings& implementations) {
    std::vector<SuiteCase> cases = examination.options.suite.cases;
    for (SuiteCase one : has_16_bit(owner.device) ? examination.options.suite.matrix_cases
                                                  : std::vector<SuiteCase>()) {
      one.what.precision = usual_16_bit(owner.device);
      cases.push_back(one);
    }
    for (const auto& [what, off_host_only] : cases) {
      if (off_host_only && owner.device.type == DeviceType::cpu) continue;
      for (const std::string& name : implementations) {
        if (name == portable || workload_of(what).library_plan != nullptr)
          add(name, {owner, what, name});
      }
      for (const auto& [schedule, plugin_path] : schedules) {
        if (suits(schedule, owner.device, what))
          add(schedule.name, {owner, what, portable, schedule_line(schedule), plugin_path});
      }
    }
  };
  Strings backends;  // Naming them all brings in the devices that `run` measures only on request.
  for (const Backend& backend : run.inventory) {
    backends.push_back(backend.name);
    if (was_blocked(backend))
      meter.report(make_finding("device-not-measured", backend, backend.name + " was stopped",
                                absence_evidence(backend)));
  }
  for (Target& target : choose_targets(run, examination.filters, backends)) {
    if (examination.filters.implementations.empty())
      append(target.implementations,
             find_backend(run.inventory, target.device.backend)->offers.libraries);
    add_device(devices.emplace_back(BenchDevice{{target.device}}), target.implementations);
  }
  for (const DeviceRun& failed : failed_drivers(run.inventory, examination.filters)) {
    const Result& row = failed.results[0];
    const Failure failure(row.outcome, row.detail, row.failure);
    add_device(devices.emplace_back(BenchDevice{failed, {}, failure}), {portable});
  }
  if (benchmarks.empty()) write_standard_error("flopcheck-bench: no benchmark matches\n");
  benchmark::AddCustomContext(
      "flopcheck", fmt::format("{}, kernels {}", facts.header.tool_version, kernel_set()));
  return meter.exit_code(!benchmarks.empty() && run_registered(benchmarks, arguments));
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  using namespace flopcheck;
  prepare_standard_streams();
  catch_signals();
  int exit_code = exit_usage;
  try {
    const Strings words(argv + 1, argv + argc);
    if (contains(words, "--help") || contains(words, "-h")) {
      write_standard_output(usage);
      benchmark::PrintDefaultHelp();
      return exit_healthy;
    }
    exit_code = run_benchmarks(parse_options(words));
  } catch (const Interrupted&) {
  } catch (const std::exception& error) {
    std::fputs(("flopcheck-bench: " + printable(error.what()) + "\n").c_str(), stderr);
  }
  return caught_signal() == 0 ? exit_code : exit_signal + caught_signal();
}
