#include <cstdio>
#include <thread>

#include "bench/commands/commands.hpp"
#include "bench/commands/output.hpp"
#include "bench/commands/watch/watch.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/os/files.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/terminal.hpp"
#include "bench/os/user_command.hpp"
#include "bench/programs/jobs/job_sampler.hpp"
#include "bench/report/shareable.hpp"

namespace flopcheck {
namespace {

constexpr double default_watch_s = 5;
// How soon the job's end or a signal is noticed.
constexpr auto watch_step = std::chrono::milliseconds(50);
// The doctor's checks start when a program with GPU support has been on the CPU for this long.
constexpr double suspicious_s = 2;
// Without a cause, the job may only be preparing its data. After this long it is reported anyway.
constexpr double patience_s = 60;

class Watch {
 public:
  Watch(const Arguments& arguments, ProcessTree tree)
      : arguments_(arguments), sampler_(std::move(tree)) {}

  // Samples the job until the time is up or `goes_on` returns false.
  void observe(double duration_s, const std::function<bool()>& goes_on) {
    const double end_s = now_s() + duration_s;
    for (bool last = false; !last && goes_on();) {
      last = now_s() >= end_s;
      if (!last && now_s() < sampler_.due_s()) {
        std::this_thread::sleep_for(watch_step);
        continue;
      }
      JobSample sample = sampler_.sample();
      if (sample.processes.empty()) return;
      recorder_.add(std::move(sample));
      if (!record().held_gpu || answer_of(record()) == JobState::cpu) keep_origin();
      if (started_job()) report_early();
    }
  }

  JobReport report() {
    if (answer_of(record()) == JobState::cpu && caught_signal() == 0) find_causes_once();
    return judge_job(record(), causes_.value_or(JobCauses()), arguments_.has("--expect"));
  }

  void write(JobReport report) const {
    const std::string path = arguments_.text("--output");
    if (!path.empty()) {
      const Cleaner clean = own_cleaner(HostNames::kept, origin_.variables);
      make_shareable(report.findings, clean);
      report.record.main_name = clean(report.record.main_name);
    }
    const Stream stream = started_job() ? Stream::error : Stream::output;
    const Palette palette{path.empty() && is_capable_terminal(stream) &&
                          environment_text("NO_COLOR").empty()};
    const std::string text =
        arguments_.has("--json") ? job_json(report) : job_text(report, palette);
    if (!path.empty()) return write_whole_file(path, text);
    stream == Stream::error ? write_standard_error(text) : write_standard_output(text);
  }

 private:
  const JobRecord& record() const { return recorder_.record(); }
  bool started_job() const { return !arguments_.command.empty(); }

  // The causes are looked for again if a script starts its GPU program only after other work.
  bool has_causes() const { return causes_ && (causes_are_for_gpu_ || !record().main_is_for_gpu); }

  // The process may have ended by the time that its origin is needed.
  void keep_origin() {
    if (has_causes()) return;
    JobOrigin origin = read_job_origin(record().main_pid);
    if (!origin.loaded_files.empty() || origin_.executable.empty()) origin_ = std::move(origin);
  }

  void find_causes_once() {
    if (has_causes()) return;
    causes_are_for_gpu_ = record().main_is_for_gpu;
    try {
      causes_ = find_job_causes(origin_);
    } catch (const std::exception& error) {
      causes_ = {.obstacle = error.what()};
    }
  }

  void report_early() {
    const double cpu_s = seconds_in(record(), JobState::cpu);
    // One stream has room for one JSON document.
    if (reported_early_ || answer_of(record()) != JobState::cpu ||
        cpu_s < (record().main_is_for_gpu ? suspicious_s : patience_s) ||
        (arguments_.has("--json") && !arguments_.has("--output")))
      return;
    JobReport early = report();
    if (early.verdict.exit_code != exit_fault || (!early.cause_is_fault && cpu_s < patience_s))
      return;
    early.exit_code = exit_fault;
    early.so_far = reported_early_ = true;
    try {
      write(early);
    } catch (const UsageError&) {  // The job goes on, and the last report will say so.
    }
  }

  const Arguments& arguments_;
  JobSampler sampler_;
  JobRecorder recorder_;
  JobOrigin origin_;
  std::optional<JobCauses> causes_;
  bool causes_are_for_gpu_ = false;
  bool reported_early_ = false;
};

void check_watch_options(const Arguments& arguments) {
  if (arguments.has("--pid") == !arguments.command.empty())
    throw UsageError("name one job: `flopcheck watch --pid N` or `flopcheck watch -- COMMAND`");
  if (arguments.has("--expect") && lower_case(arguments.text("--expect")) != "gpu")
    throw UsageError("bad --expect '" + arguments.text("--expect") + "'; `watch` takes only gpu");
  if (!arguments.has("--output")) return;
  // Any word of the command may name a file, also as in --config=FILE.
  Strings inputs = arguments.command;
  for (const std::string& word : arguments.command)
    inputs.push_back(word.substr(word.find('=') + 1));
  if (!inputs.empty()) append(inputs, {"-", find_on_path(inputs.front())});
  std::erase_if(inputs, is_folder);
  protect_files("--output", arguments.text("--output"), inputs);
  rehearse_rewrite(arguments.text("--output"),
                   [](std::istream& /*old*/, const TextSink& write) { write("\n"); });
}

int watch_process(const Arguments& arguments) {
  const auto pid = parse_count(arguments.text("--pid"));
  if (!pid || *pid == 0 || *pid > std::numeric_limits<int>::max())
    throw UsageError("bad --pid '" + arguments.text("--pid") + "'; it takes one process id");
  Watch watch(arguments, ProcessTree::of_process(static_cast<int>(*pid)));
  defer_signals();
  watch.observe(arguments.seconds("--duration").value_or(default_watch_s),
                [] { return caught_signal() == 0; });
  JobReport report = watch.report();
  const int code = caught_signal() == 0 ? report.verdict.exit_code : exit_signal + caught_signal();
  report.exit_code = code;
  watch.write(report);
  return code;
}

int watch_to_end(const Arguments& arguments) {
  const std::optional<double> duration_s = arguments.seconds("--duration");
  UserCommand job(arguments.command, arguments.text("--output"));
  const bool expects_gpu = arguments.has("--expect");
  int verdict_code = exit_inconclusive;
  try {
    Watch watch(arguments, ProcessTree::of_own_children(job.helper_pids()));
    watch.observe(duration_s.value_or(std::numeric_limits<double>::infinity()),
                  [&] { return !job.exit_code(); });
    JobReport report = watch.report();
    verdict_code = report.verdict.exit_code;
    report.job_exit_code = job.exit_code();
    if (report.job_exit_code)
      report.exit_code = exit_code_after_job(*report.job_exit_code, verdict_code, expects_gpu);
    watch.write(report);
  } catch (const std::exception& error) {  // Our own trouble must not change how the job ends.
    std::fputs(("flopcheck: " + printable(error.what()) + "\n").c_str(), stderr);
  }
  while (!job.exit_code()) std::this_thread::sleep_for(watch_step);
  job.end_by_its_signal();
  return exit_code_after_job(job.exit_code().value_or(0), verdict_code, expects_gpu);
}

}  // namespace

int watch_command(const Arguments& arguments) {
  check_watch_options(arguments);
  return arguments.command.empty() ? watch_process(arguments) : watch_to_end(arguments);
}

}  // namespace flopcheck
