// Checks that could not be made, through no fault of a driver or a device.
#include <fmt/format.h>

#include <map>

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "backends/cuda/doctor/state.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

struct Stopped {
  std::string subject;
  std::string name;
  std::string detail;
  std::string opencl_driver;
};

std::vector<Stopped> all_stopped(const Run& run) {
  std::vector<Stopped> all;
  const auto add = [&](const Device& device, const std::string& detail) {
    all.push_back(
        {device.id, device_label(device), detail, device.backend == "opencl" ? device.driver : ""});
  };
  for (const DeviceRun& device : run.devices) {
    for (const Result& result : device.results) {
      if (result.outcome == Outcome::limited) add(device.device, result.detail);
    }
  }
  for (const Backend& backend : run.inventory) {
    if (backend.state == PluginState::limited)
      all.push_back({backend.name, backend.name, backend.detail});
    for (const Driver& driver : backend.drivers) {
      if (driver.outcome == Outcome::limited)
        add(placeholder_device(backend, driver), driver.detail);
    }
  }
  const Machine& machine = run.machine;
  std::vector<const Attempt*> attempts = {&machine.cuda, &machine.cuda_unversioned,
                                          &machine.cuda_unmasked, &machine.nvml};
  for (const Listing& listing : machine.listings) attempts.push_back(&listing);
  for (const Attempt* attempt : attempts) {
    if (attempt->outcome == Outcome::limited)
      all.push_back({"host", "the start of the drivers", attempt->detail});
  }
  return all;
}

// One for each obstacle with this code, however much it has stopped.
Diagnoses obstructed(const Run& run, std::string_view code) {
  struct Group {
    Obstacle obstacle;
    Stopped example;
    Strings names, subjects;
  };
  std::map<std::string, Group> groups;
  for (const Stopped& stopped : all_stopped(run)) {
    const auto obstacle = obstacle_behind(stopped.detail, stopped.opencl_driver, run.machine.host);
    if (!obstacle || obstacle->code != code) continue;
    Group& group = groups.try_emplace(obstacle->summary, Group{*obstacle, stopped}).first->second;
    if (group.obstacle.likely && !obstacle->likely)
      group = {*obstacle, stopped, group.names, group.subjects};
    if (stopped.subject != "host" || group.names.empty()) add_once(group.names, stopped.name);
    add_once(group.subjects, stopped.subject);
  }
  Diagnoses found;
  for (const auto& [summary, group] : groups) {
    found.push_back({.subject = group.subjects.front(),
                     .summary = summary + " stopped the check of " + some_of(group.names),
                     .evidence = group.example.detail,
                     .fix = group.obstacle.fix,
                     .effect = Effect::inconclusive,
                     .likely = group.obstacle.likely,
                     .disables = group.subjects});
  }
  return found;
}

Diagnoses mps_failure(const Run& run) {
  Diagnoses found = obstructed(run, "cuda-mps");
  for (const int code : {cuda_mps_connection_failed, cuda_mps_call_failed}) {
    const std::string summary = "CUDA cannot talk to the MPS server";
    const std::string setting = join(settings(run, {"CUDA_MPS_PIPE_DIRECTORY"}), "");
    const auto rows = rows_mentioning(run, cuda_code_mark(code));
    if (run.machine.cuda.status == code) return {stops_cuda(run, summary, setting)};
    if (rows.empty()) continue;
    Diagnosis& cause = found.emplace_back(Diagnosis{"cuda", summary, rows[0].result.detail});
    for (const FailedRow& row : rows) cause.disables.push_back(row.device.device.id);
  }
  return found;
}

// A device that ran nothing at all is "not measured".
Diagnoses memory_full(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const auto row = std::ranges::find(device.results, Outcome::exhausted, &Result::outcome);
    if (row == device.results.end() || device.device.type == DeviceType::cpu || !device.verified)
      continue;
    found.push_back(
        {device.device.id,
         device_label(device.device) + " ran out of memory, and was not checked in full",
         series_name(row->what, row->implementation) + ": " + row->detail});
  }
  for (const Backend& backend : run.inventory) {
    for (const Driver& driver : backend.drivers) {
      if (driver.outcome != Outcome::exhausted) continue;
      found.push_back({backend.name,
                       backend.name + " (" + driver.name + ") ran out of memory as it started",
                       driver.detail});
    }
  }
  return found;
}

constexpr FindingKind obstructed_table[] = {
    {"user-limit", Effect::inconclusive,
     [](const Run& run) { return obstructed(run, "user-limit"); }, "",
     "A limit on memory, CPU time, files or processes stopped a driver.",
     "raise the limit that the finding names"},
    {"disk-full", Effect::inconclusive, [](const Run& run) { return obstructed(run, "disk-full"); },
     "", "A driver could not write the kernels that it compiles.",
     "free some space in the home folder and in /tmp"},
    {"worker-killed", Effect::inconclusive,
     [](const Run& run) { return obstructed(run, "worker-killed"); }, "",
     "A user, a scheduler or the kernel's out-of-memory killer ended one of flopcheck's processes.",
     "run again; if it recurs, look for the out-of-memory killer in `sudo dmesg`, and at the job's "
     "limits on memory and time"},
    {"cuda-mps", Effect::fail, mps_failure, "mps",
     "CUDA cannot reach the Multi-Process Service. If that is only busy, this is inconclusive.",
     "see control.log and server.log in /var/log/nvidia-mps; check that CUDA_MPS_PIPE_DIRECTORY is "
     "the server's and that no other user holds it, or stop it with `echo quit | "
     "nvidia-cuda-mps-control`"},
    {"gpu-memory-full", Effect::inconclusive, memory_full, "2",
     "Part of the check ran out of a GPU's memory, which other programs usually hold.",
     "run again when the GPU is free (nvidia-smi lists its programs); if it is free now, check the "
     "host's memory and `sudo dmesg`",
     Claim::right},
};

}  // namespace

Topic obstructed_topic() {
  return {10, "What stops a check", obstructed_table};
}

}  // namespace flopcheck
