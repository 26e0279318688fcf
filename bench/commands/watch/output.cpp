#include "bench/commands/watch/watch.hpp"

#include "bench/report/json_parts.hpp"

namespace flopcheck {
namespace {

std::string answer_line(const JobReport& report, const Palette& palette) {
  constexpr std::array leads = {
      "GPU: {} computes on the GPU", "GPU-IDLE: {} holds a GPU and does not use it",
      "STARVED: {} has a GPU, which waits for its data", "CPU: {} computes on the CPU",
      "UNKNOWN: it is not known where {} computes"};
  const std::string& name = report.record.main_name;
  const std::string line = fmt::format(fmt::runtime(leads.at(static_cast<size_t>(report.answer))),
                                       name.empty() ? "the job" : clip(name, 32)) +
                           (report.so_far ? " so far" : "") + "." +
                           (report.cause.empty() ? "" : " Cause: " + report.cause + ".");
  return palette.paint(report.answer == JobState::gpu           ? Colour::green
                       : report.verdict.exit_code == exit_fault ? Colour::red
                                                                : Colour::yellow,
                       line) +
         "\n";
}

}  // namespace

std::string job_text(const JobReport& report, const Palette& palette) {
  std::string text = wrap("flopcheck watch: ", report.evidence + ".");
  for (const Finding& finding : report.findings) text += "\n" + finding_text(finding, palette);
  return text + "\n" + answer_line(report, palette);
}

std::string job_json(const JobReport& report) {
  const JobRecord& record = report.record;
  Json seconds = {{"start-up", number(record.start_up_s)}};
  for (const JobState state :
       {JobState::gpu, JobState::gpu_idle, JobState::starved, JobState::cpu, JobState::unknown})
    seconds[name_of(state)] = number(seconds_in(record, state));
  const Json document = {
      {"format_version", 1},
      {"tool_version", FLOPCHECK_VERSION},
      {"answer", name_of(report.answer)},
      {"exit_code", report.exit_code ? Json(*report.exit_code) : Json()},
      {"job_exit_code", report.job_exit_code ? Json(*report.job_exit_code) : Json()},
      {"final", !report.so_far},
      {"evidence", report.evidence},
      {"findings", array_of(report.findings, finding_json)},
      {"process", {{"pid", record.main_pid}, {"name", record.main_name}}},
      {"processes", record.most_processes},
      {"watched_s", number(record.watched_s)},
      {"seconds", seconds},
      {"cpu_cores", record.watched_s > 0 ? number(record.cpu_s / record.watched_s) : Json()},
      {"gpu_busy_share",
       record.counted_s > 0 ? number(record.gpu_busy_s / record.counted_s) : Json()},
      {"whole_gpu", record.whole_card},
      {"device_files", record.nodes}};
  return text_of(document, 2) + "\n";
}

}  // namespace flopcheck
