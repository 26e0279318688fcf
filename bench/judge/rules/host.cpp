// The CPUs that this process gets, and the system libraries that drivers and plugins need.
#include <fmt/format.h>

#include <cmath>

#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

Diagnoses runtime_too_old(const Run& run) {
  Diagnoses found;
  const auto add = [&](const Subject& subject, const std::string& who, const std::string& message) {
    if (!names_missing_version(message)) return;
    const bool glibc = mentions(message, "`GLIBC_");
    found.push_back(
        {.subject = subject,
         .summary = who + " needs a newer " + (glibc ? "glibc" : "library") + " than it gets",
         .evidence = message + (glibc ? "; this system has glibc " + run.machine.host.glibc : ""),
         .disables = {subject}});
  };
  for (const Backend& backend : run.inventory) {
    const size_t before = found.size();
    add(backend, "the " + backend.name + " plugin", backend.detail);
    // If it is the plugin itself, that is a limit of this build.
    if (found.size() > before) found.back().effect = Effect::warn;
    for (const Driver& driver : backend.drivers) {
      add(placeholder_device(backend, driver), "the driver " + driver.name, driver.detail);
      if (names_missing_version(driver.detail))
        append(found.back().disables, traits_of(backend.name).disabled_when_down(run));
    }
  }
  for (const FailedRow& row : rows_mentioning(run, ": version `")) {
    if (!row.device.placeholder)
      add(row.device.device, row.result.implementation, row.result.detail);
  }
  return found;
}

Diagnoses backend_library_missing(const Run& run) {
  Diagnoses found;
  for (const Backend& backend : run.inventory) {
    const std::string missing = missing_file_in(backend.detail);
    const auto is_optional = [&](const Component& one) {
      return missing == one.backend.optional_library;
    };
    if (backend.state != PluginState::no_runtime || missing.empty() ||
        std::ranges::any_of(components(), is_optional))
      continue;
    Strings others;
    for (const Library& library : run.machine.libraries) {
      if (library_stem(library.name) == library_stem(missing) && !library.path.empty()) {
        others.push_back(library.name);
      }
    }
    found.push_back(
        {.subject = backend,
         .summary = "the " + backend.name + " plugin needs " + missing + ", which is not there",
         .evidence = backend.detail + (others.empty() ? "" : "; installed: " + join(others, ", ")),
         .disables = {backend}});
  }
  return found;
}

Diagnoses cpu_quota_below_cores(const Run& run) {
  const HostFacts& host = run.machine.host;
  const double quota = host.cpu_quota.value_or(host.allowed_cpus);
  if (quota >= host.allowed_cpus) return {};
  return {{the_host,
           "the CPU quota is below the number of visible CPUs, so programs start too many threads",
           fmt::format("the quota is {:g} CPUs of {}; it stopped this run in {:.0f} periods", quota,
                       host.allowed_cpus, host.throttled_periods),
           fmt::format(
               "limit their threads to {:.0f}, for example with OMP_NUM_THREADS; flopcheck does",
               std::max(std::floor(quota), 1.0))}};
}

Diagnoses confined_to_one_cpu(const Run& run) {
  const HostFacts& host = run.machine.host;
  const Affinity& affinity = run.machine.affinity;
  const Strings binding = settings(run, {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"});
  if (host.allowed_cpus == 1 && affinity.widest > 1) {
    return {{.subject = the_host,
             .summary = fmt::format("this process may use only one of {} CPUs", affinity.widest),
             .evidence = "it inherited that affinity mask" +
                         (binding.empty() ? "" : "; " + join(binding, "; ")),
             .effect = unless(host.job.empty(), Effect::note)}};
  }
  if (affinity.after_openmp == 0 || affinity.after_openmp >= host.allowed_cpus) return {};
  return {{.subject = the_host,
           .summary = "loading OpenMP limits a program's main thread, and all its later threads, "
                      "to fewer CPUs",
           .evidence = fmt::format("{}; the mask went from {} to {}", join(binding, "; "),
                                   counted(host.allowed_cpus, "CPU"), affinity.after_openmp),
           .fix = "unset that variable for programs that also use other thread pools",
           .effect = Effect::note}};
}

Diagnoses frequency_governor(const Run& run) {
  Strings scaling = run.machine.host.governors;
  std::erase(scaling, "performance");
  if (scaling.empty()) return {};
  std::string evidence = "the governor is " + join(scaling, ", ");
  if (run.measured.reference.rates.size() > 1) {
    const auto [low, high] = std::ranges::minmax(run.measured.reference.rates);
    evidence +=
        "; the CPU reference ran at " + number_text(low) + " to " + number_text(high) + " GFLOP/s";
  }
  return {{the_host, "the CPU's clock changes with its load, which can affect timings", evidence}};
}

Diagnoses facts_unreadable(const Run& run) {
  if (run.machine.host.unreadable.empty()) return {};
  return {{the_host,
           "some facts about this machine cannot be read, so a cause or a GPU may be missed",
           join(run.machine.host.unreadable, ", ")}};
}

constexpr FindingKind host_table[] = {
    {"system-library-too-old", Effect::fail, runtime_too_old, "old-runtime cl-1001",
     "A driver, library or plugin needs a newer glibc or libstdc++ than it gets.",
     Fix("install a build for this system, or run it in a newer container; if conda's libstdc++ "
         "hides the system's, update conda's",
         "install the latest Visual C++ Redistributable")},
    {"backend-library-missing", Effect::warn, backend_library_missing, "no-library",
     "A plugin needs a library that is not installed in that major version.",
     "install that version, or a build of the plugin for the installed one"},
    {"cpu-quota", Effect::note, cpu_quota_below_cores, "slow",
     "A control group allows less CPU time than the visible CPUs could give.",
     "limit programs' threads to the quota, rounded down"},
    {"cpu-affinity", Effect::warn, confined_to_one_cpu, "slow",
     "The affinity mask holds one CPU of several. It is a `note` in a job, or if only OpenMP would "
     "narrow it.",
     Fix("start the program without taskset, and unset OMP_PROC_BIND in the program that starts it",
         "start the program without /affinity")},
    {"cpu-governor", Effect::note, frequency_governor, "noisy",
     "The CPU's frequency governor is not `performance`.",
     Fix("for steadier timings, run `cpupower frequency-set -g performance` as root",
         "for steadier timings, choose the power mode Best performance")},
    {"facts-unreadable", Effect::note, facts_unreadable, "",
     "Files in /proc or /sys that the rules need cannot be read.",
     "run it outside the sandbox, or say how many GPUs there should be, with `flopcheck doctor "
     "--expect gpu:N`"},
};

}  // namespace

extern constexpr Topic host_topic = {120, "The host", host_table};

}  // namespace flopcheck
