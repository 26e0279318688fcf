// What changed around the measurements: drivers, kernels, variables and the host.
#include "bench/compare/runs/stages.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/base/privacy.hpp"
#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

// A clock under load wanders by a few percent.
constexpr double notable_share = 0.04;

const Strings numeric_readings = {"clock_mhz",      "max_clock_mhz",   "memory_clock_mhz",
                                  "power_limit_w",  "pcie_generation", "pcie_width",
                                  "other_processes"};

void add_differences(const Properties& before, const Properties& after, const std::string& prefix,
                     std::vector<Difference>& differences) {
  Properties names = before;
  names.insert(after.begin(), after.end());
  for (const auto& [name, any] : names) {
    const auto text = [&key = name](const Properties& side) {
      const auto found = side.find(key);
      return found == side.end() ? "none" : found->second.empty() ? "empty" : found->second;
    };
    const double old = parse_number(text(before)).value_or(0);
    const bool near = contains(numeric_readings, name) && old > 0 &&
                      std::abs(parse_number(text(after)).value_or(0) - old) <= notable_share * old;
    // A file may have the value of a variable that is now recorded by its name alone.
    const bool unknown = before.contains(name) && after.contains(name) &&
                         (text(before) == withheld_value || text(after) == withheld_value);
    if (text(before) != text(after) && !near && !unknown)
      differences.push_back({prefix + name, text(before), text(after)});
  }
}

Properties describe_device(const DeviceRun& run) {
  const Device& device = run.device;
  Properties about = {{"driver version", device.driver_version},
                      {"name", device.name},
                      {"id", device.id},
                      {"architecture", device.architecture},
                      {"compute units", std::to_string(device.compute_units)}};
  if (device.type != DeviceType::cpu)
    about["memory"] = size_text(static_cast<double>(device.memory_bytes));
  std::map<std::string, Numbers> readings;
  for (const Result& result : run.results) {
    for (const auto& [name, text] : result.telemetry) {
      if (name == "ecc" || name == "mig") about[name] = text;
      if (contains(numeric_readings, name))
        readings[name].push_back(parse_number(text).value_or(0));
    }
  }
  for (const auto& [name, values] : readings)
    about[name] = replaced(number_text(median(values)), ".00", "");
  return about;
}

// Only what both measured can be said to differ.
void add_kernel_differences(const DeviceRun& before, const DeviceRun& after,
                            std::vector<Difference>& differences) {
  Strings seen;
  const auto add = [&](const std::string& what, const std::string& old, const std::string& now) {
    if (old == now || old.empty() || now.empty() || contains(seen, what)) return;
    seen.push_back(what);
    differences.push_back({after.device.id + " " + what, old, now});
  };
  const auto earlier = results_by_series(before);
  for (const Result& result : after.results) {
    const Result* old = entry_or_empty(earlier, series_key(result));
    if (old == nullptr) continue;
    add(result.implementation == portable ? "kernels" : "library " + result.implementation,
        old->preparation.kernel_rev, result.preparation.kernel_rev);
    add("measured", measured_text(*old), measured_text(result));
    add("schedule", old->preparation.schedule, result.preparation.schedule);
  }
}

Properties describe_run(const StoredRun& run) {
  Properties about = run.environment;
  about.erase(kernel_set_key);  // Each device says which of its kernels changed.
  about["host"] = run.host;
  about["flopcheck"] = run.tool_version;
  about["instruction set"] = run.measured.reference.instruction_set;
  return about;
}

// A shared machine flips between two speeds that are up to 1.7 times apart.
constexpr double notable_host_ratio = 0.8;
constexpr double halved_host_ratio = 0.5;

}  // namespace

std::vector<Difference> find_differences(const StoredRun& before, const StoredRun& after,
                                         const std::vector<DevicePair>& pairs) {
  std::vector<Difference> differences;
  for (const DevicePair& pair : pairs) {
    if (pair.before.empty() || pair.after == nullptr) continue;
    add_differences(describe_device(*pair.before.front()), describe_device(*pair.after),
                    pair.after->device.id + " ", differences);
    add_kernel_differences(*pair.before.front(), *pair.after, differences);
  }
  add_differences(describe_run(before), describe_run(after), "", differences);
  return differences;
}

HostChange compare_hosts(const StoredRun& before, const StoredRun& after) {
  const ReferenceRun& old = before.measured.reference;
  const ReferenceRun& now = after.measured.reference;
  // Two machines with different CPUs are not compared.
  if (old.threads == 0 || now.threads == 0 ||
      (before.host != after.host &&
       entry_or_empty(before.environment, "cpu") != entry_or_empty(after.environment, "cpu")))
    return {};
  HostChange change;
  if (old.revision == now.revision && !old.rates.empty() && !now.rates.empty())
    change.ratio = median(now.rates) / median(old.rates);
  const Strings sets = {"baseline", "avx2", "avx512"};
  // The reference follows this variable, and then says nothing about the host.
  const bool lost_set =
      !after.environment.contains("FLOPCHECK_CPU_ISA") && contains(sets, old.instruction_set) &&
      std::ranges::find(sets, now.instruction_set) < std::ranges::find(sets, old.instruction_set);
  if (now.threads < old.threads || lost_set) {
    change.finding = make_finding(
        "host-lost-capacity", the_host,
        lost_set ? "the host has lost an instruction set" : "the host has fewer usable CPUs",
        fmt::format("{} with {} before, and {} with {} now", counted(old.threads, "CPU"),
                    old.instruction_set, now.threads, now.instruction_set));
  } else if (change.ratio && *change.ratio < notable_host_ratio) {
    // A run of GPUs alone times the reference for one slice, which any hiccup can halve.
    const bool cpu_measured = std::ranges::any_of(after.measured.devices, computes_on_cpu);
    change.finding = make_finding(
        "host-slower", the_host, "the CPU itself was slower",
        fmt::format("the CPU reference ran at {:.2f}x its earlier speed; {}", *change.ratio,
                    cpu_measured
                        ? "the ratios of drivers and libraries on the CPU are corrected for that"
                        : "it was timed only briefly, and no GPU's ratio uses it"));
    set_effect(*change.finding, cpu_measured && *change.ratio < halved_host_ratio
                                    ? Effect::inconclusive
                                    : Effect::note);
  }
  return change;
}

}  // namespace flopcheck
