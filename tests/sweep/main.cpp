// flopcheck-sweep BACKEND PATTERN SCHEDULES_FILE CASE...
//
// Times each schedule of a file such as kernels/candidates.txt on each case, verified like any
// measurement, and prints CSV. `chosen` marks the schedule that a run would use.
#include <fmt/format.h>

#include <cstdio>

#include "bench/facts/files.hpp"
#include "bench/measure/slices.hpp"
#include "bench/model/csv_text.hpp"
#include "bench/workloads/workload.hpp"
#include "tests/tool.hpp"

namespace flopcheck {
namespace {

constexpr int slices = 3;

std::vector<Schedule> read_schedules(const std::string& path, const Device& device) {
  const auto text = read_file(path);
  if (!text) throw UsageError("cannot read " + path);
  std::vector<Schedule> schedules;
  for (const std::string& line : split(*text, "\n")) {
    if (line.starts_with('#')) continue;
    const Schedule schedule = parse_schedule(line);
    if ((schedule.family == "packed") == (device.vector_width > 0)) schedules.push_back(schedule);
  }
  return schedules;
}

// False after a fault.
bool sweep_case(const Device& device, const Case& what, const std::vector<Schedule>& schedules) {
  const auto ranked = rank_schedules(device, workload_of(what).product(what.shape));
  std::optional<WorkerClient> worker;
  bool healthy = true;
  for (const Schedule& schedule : schedules) {
    DeviceRun run{device};
    Result result{what, portable};
    try {
      if (!worker) worker.emplace(WorkerOptions{}).open(device);
      result.preparation = worker->prepare(what, portable, schedule_line(schedule));
      measure_round(*worker, nullptr, settle(*worker, warm_up(*worker, 0)), slices, run, result);
    } catch (const Setback& setback) {
      result.outcome = setback.outcome();
      result.detail = setback.what();
      healthy = healthy && !is_fault(result.outcome);
      worker.reset();
    }
    const auto estimate = estimate_of(result);
    const bool chosen = !ranked.empty() && ranked.front()->name == schedule.name;
    fmt::print("{}",
               csv_record({escape_cell(device.id), case_text(what), escape_cell(schedule.name),
                           chosen ? "yes" : "no", std::string(info(result.outcome).status),
                           estimate ? number_text(estimate->value) : "",
                           escape_cell(result.preparation.schedule + result.detail)}));
    std::fflush(stdout);
  }
  return healthy;
}

int sweep(const Strings& words) {
  if (words.size() < 4) throw UsageError("it takes BACKEND PATTERN SCHEDULES_FILE CASE...");
  const std::vector<Device> devices = find_devices(words[0], words[1]);
  fmt::print("{}",
             csv_record({"device_id", "case", "schedule", "chosen", "status", "gflops", "detail"}));
  bool healthy = true;
  for (const Device& device : devices) {
    const std::vector<Schedule> schedules = read_schedules(words[2], device);
    for (size_t i = 3; i < words.size(); ++i)
      healthy = sweep_case(device, parse_case(words[i]), schedules) && healthy;
  }
  return healthy ? exit_healthy : exit_fault;
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  return flopcheck::run_tool(argc, argv, flopcheck::sweep);
}
