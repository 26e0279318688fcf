#include "bench/commands/watch/watch.hpp"

#include <fmt/format.h>

#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/judge.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/programs/rules/program_answer.hpp"

namespace flopcheck {
namespace {

// Any job spends a moment on the CPU between two uses of its GPU.
constexpr double notable_cpu_s = 3;

double percent_of_time(double part_s, double whole_s) {
  return whole_s > 0 ? 100 * part_s / whole_s : 0;
}

std::string job_evidence(const JobRecord& record) {
  Strings seen = {fmt::format("in {:.1f} s, its {} kept {:.2f} CPU cores busy", record.watched_s,
                              record.most_processes == 1
                                  ? "one process"
                                  : fmt::format("{} processes", record.most_processes),
                              percent_of_time(record.cpu_s, record.watched_s) / 100)};
  if (!record.nodes.empty()) seen.push_back("it has " + some_of(record.nodes, 4) + " open");
  if (record.counted_s > 0) {
    seen.push_back(
        fmt::format("{} busy {:.0f}% of the time{}",
                    record.whole_card ? "the whole GPU was" : "it kept its GPU",
                    percent_of_time(record.gpu_busy_s, record.counted_s),
                    record.whole_card ? ", as the driver gives no figure for this job alone" : ""));
  } else if (record.without_context && !record.held_gpu) {
    seen.emplace_back("it has no context on any GPU");
  } else if (record.nodes.empty() && record.watched_s > 0 &&
             !record.unknown_s.contains(UnknownReason::denied)) {
    seen.emplace_back("it has no GPU device file or driver open");
  }
  if (record.held_gpu && seconds_in(record, JobState::cpu) > 0)
    seen.push_back(
        fmt::format("after it had let go of the GPU, it computed on the CPU for {:.0f} s",
                    seconds_in(record, JobState::cpu)));
  if (has_left_gpu(record) && record.still_holds_gpu)
    seen.push_back(
        fmt::format("since its last use of the GPU, it has computed on the CPU for {:.0f} s",
                    record.since_gpu_s));
  if (record.waiting_s > 0)
    seen.push_back(fmt::format("it waited for its data loaders {:.0f}% of the time",
                               percent_of_time(record.waiting_s, record.watched_s)));
  return join(seen, "; ");
}

Finding unknown_finding(const JobRecord& record, const Subject& job) {
  static const std::map<UnknownReason, std::pair<const char*, const char*>> words = {
      {UnknownReason::too_short, {"it was watched for too short a time", "watch a longer run"}},
      {UnknownReason::asleep,
       {"it did almost no work, or did it in processes that ended within a second",
        "watch it while it is at work; if it is the client of a server, such as ollama or Docker, "
        "watch the server's process"}},
      {UnknownReason::denied,
       {"its open files may not be read",
        "run flopcheck as the job's user, or as an administrator"}},
      {UnknownReason::no_counter,
       {"it has a GPU, and the driver does not tell how busy that is",
        "ask the GPU maker's own monitor, such as nvidia-smi or amd-smi"}},
      {UnknownReason::shared_card,
       {"its GPU is busy, and the driver does not tell with which of several programs",
        "watch it while it has the GPU to itself, on a card with no display, or from outside its "
        "container"}}};
  UnknownReason why = UnknownReason::too_short;
  double longest_s = 0;
  for (const auto& [reason, seconds] : record.unknown_s) {
    // A reason that may hide work on a GPU weighs more than sleep.
    const double weight_s = reason == UnknownReason::asleep ? 0.1 * seconds : seconds;
    if (weight_s > longest_s &&
        (reason != UnknownReason::asleep || seconds > seconds_in(record, JobState::cpu)))
      std::tie(why, longest_s) = std::pair(reason, weight_s);
  }
  Finding finding = make_finding(
      "job-unknown", job, "it is not known where " + job.name + " computes", words.at(why).first);
  finding.fix = words.at(why).second;
  return finding;
}

std::vector<Finding> cpu_findings(const JobRecord& record, const JobCauses& causes,
                                  bool expects_gpu, const Subject& job) {
  const bool tried = record.tried_gpu || causes.has_gpu_code;
  const bool should_use_gpu = tried || causes.machine_has_gpu || expects_gpu;
  Finding symptom = make_finding(
      "job-on-cpu", job, job.name + " computes on the CPU",
      std::string(tried ? "it has code or libraries for a GPU"
                  : causes.machine_has_gpu
                      ? "this machine has a GPU"
                      : "this machine has no GPU, and the job did not try to reach one") +
          (causes.obstacle.empty() ? ""
                                   : "; the cause was not looked for, because " + causes.obstacle));
  if (!should_use_gpu) {
    set_effect(symptom, Effect::note);
    symptom.fix = "none, unless it is meant to have a GPU";
    return {symptom};
  }
  std::vector<Finding> findings = causes.findings;
  if (!findings.empty()) symptom.fix = "see the other findings";
  findings.push_back(symptom);
  return findings;
}

}  // namespace

JobCauses causes_in(Observations listed) {
  keep_best_backends(listed.facts, listed.measured);
  const Run run{listed.facts, listed.measured, find_cards(listed.facts)};
  JobCauses causes{.machine_has_gpu = machine_has_gpu(run)};
  Strings paths;
  for (const Program& program : programs_of(run)) {
    if (program.asked && (program.cpu_only || !apis_of(program).empty()))
      paths.push_back(program.path);
    causes.has_gpu_code = causes.has_gpu_code || (program.asked && !program.code.empty());
  }
  const auto is_about_job = [&](const Finding& finding) {
    return contains(paths, finding.subject.name);
  };
  for (Finding& finding : judge_listing(listed.facts, listed.measured)) {
    // If the job's files tell nothing, any fault of the machine may be the cause.
    const bool is_relevant = is_about_job(finding) ||
                             std::ranges::any_of(finding.symptoms, is_about_job) ||
                             (paths.empty() && finding.severity == Severity::fail);
    if (is_relevant && finding.severity != Severity::note) causes.findings.push_back(finding);
  }
  return causes;
}

JobReport judge_job(const JobRecord& record, const JobCauses& causes, bool expects_gpu) {
  const Subject job(Subject::program, record.main_name.empty() ? "the job" : record.main_name);
  JobReport report{record, answer_of(record), job_evidence(record)};
  std::vector<Finding>& findings = report.findings;
  if (report.answer == JobState::cpu) findings = cpu_findings(record, causes, expects_gpu, job);
  if (report.answer == JobState::unknown) findings = {unknown_finding(record, job)};
  if (report.answer == JobState::gpu_idle) {
    findings = {make_finding("job-gpu-idle", job, job.name + " holds a GPU and does not use it",
                             report.evidence)};
    findings[0].inconclusive = expects_gpu || has_left_gpu(record);
  }
  if (report.answer == JobState::gpu &&
      record.beside_gpu_s >= std::max(notable_cpu_s, gpu_used_s(record) / 2)) {
    findings = {
        make_finding("job-partly-on-cpu", job, job.name + " often computes on the CPU alone",
                     fmt::format("it used the GPU for {:.0f} s, and only the CPU for {:.0f} s",
                                 gpu_used_s(record), record.beside_gpu_s))};
    findings[0].inconclusive = expects_gpu && record.beside_gpu_s > gpu_used_s(record);
  }
  if (report.answer == JobState::starved ||
      (report.answer != JobState::gpu && 2 * record.waiting_s > record.watched_s)) {
    findings.push_back(make_finding("job-starved", job,
                                    "likely: " + job.name + " waits for its data",
                                    "its main thread sleeps while its data loaders are at work"));
    findings.back().likely = true;
  }
  report.verdict = conclude_findings(findings, {}, "");
  for (const Finding& finding : findings) {
    if (finding.code.starts_with("job-")) continue;
    if (report.cause.empty()) report.cause = finding.code;
    if (finding.severity == Severity::fail) report.cause_is_fault = true;
  }
  return report;
}

int exit_code_after_job(int job_code, int verdict_code, bool expects_gpu) {
  return job_code == 0 && expects_gpu ? verdict_code : job_code;
}

}  // namespace flopcheck
