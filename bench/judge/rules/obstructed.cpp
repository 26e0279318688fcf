// Checks that could not be made, through no fault of a driver or a device.
#include "bench/component/component.hpp"
#include "bench/judge/obstacles.hpp"

namespace flopcheck {
namespace {

struct Stopped {
  Subject subject;
  std::string name;
  FailureReport failure;
};

std::vector<Stopped> all_stopped(const Run& run) {
  std::vector<Stopped> all;
  const auto add = [&](const Device& device, const auto& one) {
    if (one.outcome == Outcome::limited)
      all.push_back({device,
                     device_label(device),
                     {one.detail, one.failure, compiler_of(device.backend, device.driver)}});
  };
  for (const DeviceRun& device : run.devices) {
    for (const Result& result : device.results) add(device.device, result);
  }
  for (const Backend& backend : run.inventory) {
    if (backend.state == PluginState::limited)
      all.push_back({backend, backend.name, {backend.detail, backend.failure}});
    for (const Driver& driver : backend.drivers) add(placeholder_device(backend, driver), driver);
  }
  for (const Component& component : components()) {
    for (const Attempt* attempt : component.attempts(run)) {
      // No card depends on the check of a secondary backend.
      if (attempt->outcome == Outcome::limited && !component.backend.is_secondary)
        all.push_back({the_host, "the start of the drivers", failure_of(*attempt)});
    }
  }
  return all;
}

// A device that ran nothing at all is "not measured".
Diagnoses memory_full(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const auto row = std::ranges::find(device.results, Outcome::exhausted, &Result::outcome);
    if (row == device.results.end() || device.device.type == DeviceType::cpu || !device.verified)
      continue;
    found.push_back(
        {device.device,
         device_label(device.device) + " ran out of memory, and was not checked in full",
         series_name(row->what, row->implementation) + ": " + row->detail});
  }
  for (const Backend& backend : run.inventory) {
    for (const Driver& driver : backend.drivers) {
      if (driver.outcome != Outcome::exhausted) continue;
      found.push_back({backend,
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
     Fix("free some space in the home folder and in /tmp",
         "free some space on the drive that has your user folder")},
    {"worker-killed", Effect::inconclusive,
     [](const Run& run) { return obstructed(run, "worker-killed"); }, "",
     "A user, a scheduler or the kernel's out-of-memory killer ended one of flopcheck's processes.",
     Fix("run again; if it recurs, look for the out-of-memory killer in `sudo dmesg`, and at the "
         "job's limits on memory and time",
         "run again; if it recurs, see whether a virus scanner ends flopcheck's processes")},
    {"gpu-memory-full", Effect::inconclusive, memory_full, "2",
     "Part of the check ran out of a GPU's memory, which other programs usually hold.",
     Fix("run again when the GPU is free (nvidia-smi lists its programs); if it is free now, check "
         "the host's memory and `sudo dmesg`",
         "run again when the GPU is free; nvidia-smi or Task Manager lists its programs"),
     Claim::right, Condition::busy},
};

}  // namespace

Diagnoses obstructed(const Run& run, std::string_view code) {
  struct Group {
    Obstacle obstacle;
    Stopped example;
    Strings names;
    Subjects subjects;
  };
  std::map<std::string, Group> groups;
  for (const Stopped& stopped : all_stopped(run)) {
    const auto obstacle = obstacle_behind(stopped.failure, run.machine.host);
    if (!obstacle || obstacle->code != code) continue;
    Group& group = groups.try_emplace(obstacle->summary, Group{*obstacle, stopped}).first->second;
    if (group.obstacle.likely && !obstacle->likely)
      group = {*obstacle, stopped, group.names, group.subjects};
    if (stopped.subject != the_host || group.names.empty()) add_once(group.names, stopped.name);
    add_once(group.subjects, stopped.subject);
  }
  Diagnoses found;
  for (const auto& [summary, group] : groups) {
    found.push_back({.subject = group.subjects.front(),
                     .summary = summary + " stopped the check of " + some_of(group.names),
                     .evidence = group.example.failure.text,
                     .fix = group.obstacle.fix,
                     .effect = Effect::inconclusive,
                     .likely = group.obstacle.likely,
                     .disables = group.subjects});
  }
  return found;
}

extern constexpr Topic obstructed_topic = {10, "What stops a check", obstructed_table};

}  // namespace flopcheck
