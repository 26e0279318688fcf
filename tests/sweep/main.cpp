// flopcheck-sweep BACKEND PATTERN SCHEDULES_FILE CASE...
//
// Times each schedule of a file such as kernels/candidates.txt on each case, verified like any
// measurement, and prints CSV. `chosen` marks the schedule that a run would use. On a CPU, go by
// `to_control`: the speed over the CPU reference's, which cancels the host's drift.
#include <fmt/format.h>

#include <cstdio>

#include <cmath>
#include "bench/judge/speed/speed.hpp"
#include "bench/measure/slices.hpp"
#include "bench/os/files.hpp"
#include "bench/results/csv/csv_text.hpp"
#include "bench/workloads/workload.hpp"
#include "tests/tool.hpp"

namespace flopcheck {
namespace {

constexpr int slices = 3;
// The host's speed drifts, so there the schedules take several turns.
constexpr int host_rounds = 5;

// Those of the file that are for this kind of device, its vectors and this precision.
std::vector<Schedule> suitable(const std::string& table, const Device& device, const Case& what) {
  std::vector<Schedule> schedules;
  for (const std::string& line : split(table, "\n")) {
    if (line.starts_with('#')) continue;
    const Schedule schedule = parse_schedule(line);
    const int64_t bytes = real_bytes(schedule);
    const int64_t width =
        schedule.family == "packed" ? parameter(schedule, "VECTOR_WIDTH") * bytes / 4 : 0;
    if (width == device.vector_width && bytes == real_bytes_of(what.precision))
      schedules.push_back(schedule);
  }
  return schedules;
}

void print_row(const Device& device, const Schedule& schedule, const Result& result) {
  const Case& what = result.what;
  const auto ranked = rank_schedules(device, workload_of(what).product(what.shape), what.precision);
  const bool chosen = !ranked.empty() && ranked.front()->name == schedule.name;
  const auto estimate = estimate_of(result);
  Numbers relative = estimate && has_reference(result) ? quiet_rounds(result, true) : Numbers();
  for (double& round : relative) round = std::exp(round);
  const auto steady =
      relative.empty() ? std::nullopt : std::optional(estimate_from_rounds(relative));
  print(csv_record({escape_cell(device.id), case_text(what), escape_cell(schedule.name),
                    chosen ? "yes" : "no", std::string(info(result.outcome).status),
                    estimate ? number_text(estimate->value) : "",
                    steady ? number_text(steady->value) : "", interval_text(steady, ""),
                    escape_cell(result.preparation.schedule + result.detail)}));
  std::fflush(stdout);
}

// False after a fault.
bool sweep_case(const Device& device, const Case& what, const std::vector<Schedule>& schedules) {
  std::optional<WorkerClient> worker;
  ReferenceRun host;
  std::optional<CpuReference> reference;
  if (device.type == DeviceType::cpu) reference.emplace(host, WorkerOptions{}.timeout_s);
  std::vector<Result> results(schedules.size(), Result{what, portable});
  for (int rounds_left = reference ? host_rounds : 1; rounds_left-- > 0;) {
    for (size_t i = 0; i < schedules.size(); ++i) {
      Result& result = results[i];
      try {
        if (!worker) worker.emplace(WorkerOptions{}).open(device);
        if (result.outcome == Outcome::ok) {
          // Without a backend's name, the CPU plugin's schedules get the reference too.
          DeviceRun run{.runs_on = reference ? RunsOn::host : RunsOn::device};
          result.preparation = worker->prepare(what, portable, schedule_line(schedules[i]));
          measure_round({*worker, settle(*worker, warm_up(*worker, 0)), run, result},
                        reference ? &*reference : nullptr, slices);
        }
      } catch (const Failure& failure) {
        result.outcome = failure.outcome();
        result.detail = failure.what();
        worker.reset();
      }
      if (rounds_left == 0) print_row(device, schedules[i], result);
    }
  }
  return std::ranges::none_of(results, is_fault, &Result::outcome);
}

int sweep(const Strings& words) {
  if (words.size() < 4) throw UsageError("it takes BACKEND PATTERN SCHEDULES_FILE CASE...");
  const auto table = read_file(words[2]);
  if (!table) throw UsageError("cannot read " + words[2]);
  const std::vector<Device> devices = find_devices(words[0], words[1]);
  print(csv_record({"device_id", "case", "schedule", "chosen", "status", "gflops", "to_control",
                    "interval", "detail"}));
  bool healthy = true;
  for (const Device& device : devices) {
    for (size_t i = 3; i < words.size(); ++i) {
      const Case what = parse_case(words[i]);
      healthy = sweep_case(device, what, suitable(*table, device, what)) && healthy;
    }
  }
  return healthy ? exit_healthy : exit_fault;
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  return flopcheck::run_tool(argc, argv, flopcheck::sweep);
}
