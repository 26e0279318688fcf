#include "bench/compare/runs/host_change.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

// A shared machine flips between two speeds that are up to 1.7 times apart.
constexpr double notable_host_ratio = 0.8;
constexpr double halved_host_ratio = 0.5;

std::string cpu_of(const StoredRun& run) {
  return run.environment.contains("cpu") ? run.environment.at("cpu") : "";
}

}  // namespace

HostChange compare_hosts(const StoredRun& before, const StoredRun& after) {
  const ReferenceRun& old = before.measured.reference;
  const ReferenceRun& now = after.measured.reference;
  // Another machine with another CPU has lost nothing.
  if (old.threads == 0 || now.threads == 0 ||
      (before.host != after.host && cpu_of(before) != cpu_of(after)))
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
