// The dashboard formats. Each takes the state of every host, and leaves no failure silent.
#pragma once

#include <span>

#include "bench/results/run.hpp"

namespace flopcheck {

// One row as a dashboard sees it.
struct Exported {
  const DeviceRun* device;
  const Result* result;
  std::string device_key;  // Like the name, it has no driver version, so that a line continues.
  std::string name;        // host/device/case/implementation
  Unit unit;
  std::optional<Estimate> estimate;  // Nothing if it failed, or is too slow to try.
  std::string remark;
};

struct ExportedDevice {
  const DeviceRun* run;
  std::string key;
  bool faulty, doubted;
  bool throttled;  // By heat or by the power supply.

  bool is_healthy() const { return run->verified && !faulty && !doubted; }
};

struct ExportedRun {
  const StoredRun* run;
  int64_t time;
  std::string host;  // Empty where series go by model.
  // 1 for healthy and 0 for faulty. Nothing for an inconclusive run that has measurements.
  std::optional<int> health;
  std::vector<ExportedDevice> devices;
  // Without the rows that say nothing about the machine, such as a case that does not fit.
  std::vector<Exported> rows;
};

ExportedRun exported(const StoredRun& run, int64_t time, bool by_model);
// The row is one of the reasons why its device is faulty.
bool row_fails(const StoredRun& run, const ExportedDevice& device, const Result& row);
// "host/part", or the part alone.
std::string under_host(const ExportedRun& run, const std::string& part);

using ExportedRuns = std::span<const ExportedRun>;

std::string prometheus_text(ExportedRuns runs);
std::string google_benchmark_json(ExportedRuns runs);
std::string bencher_json(ExportedRuns runs);
std::string github_action_json(ExportedRuns runs);
std::string junit_xml(ExportedRuns runs);

struct ExportFormat {
  std::string_view name;
  std::string (*write)(ExportedRuns);  // Null for the side-by-side table, which reads all runs.
  bool read_by_other_user = false;     // So its file must be readable by all, whatever the umask.
};

inline constexpr ExportFormat export_formats[] = {{"prometheus", prometheus_text, true},
                                                  {"google-benchmark", google_benchmark_json},
                                                  {"bencher", bencher_json},
                                                  {"github-action", github_action_json},
                                                  {"junit", junit_xml},
                                                  {"markdown", nullptr}};

Strings export_names();

}  // namespace flopcheck
