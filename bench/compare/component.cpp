// The findings of comparisons, fleets and histories.
#include "bench/compare/runs/compare.hpp"

#include "bench/component/component.hpp"

namespace flopcheck {
namespace {

constexpr FindingKind comparison_table[] = {
    {"regression", Effect::fail, nullptr, "",
     "A case is slower than in the baseline, by more than the threshold and more than noise.",
     "see what changed above the table, and undo it; a larger --threshold accepts the loss",
     Claim::as_before},
    {"device-vanished", Effect::fail, nullptr, "",
     "A device that worked in the baseline is not listed any more.",
     "`flopcheck doctor` names the cause; if it was removed on purpose, take a new baseline",
     Claim::present},
    {"now-on-host", Effect::fail, nullptr, "",
     "A device that did its own work in the baseline now computes on the CPU.",
     "`flopcheck doctor` names the cause", Claim::on_device},
    {"now-failing", Effect::fail, nullptr, "",
     "A case fails, has lost its library, or has become too slow to try.",
     "`flopcheck doctor` names the cause; otherwise undo what changed", Claim::as_before},
    {"host-lost-capacity", Effect::fail, nullptr, "",
     "The host has fewer usable CPUs than in the baseline, or has lost an instruction set.",
     "check the CPU quota and affinity, the firmware's settings, and a virtual machine's CPU "
     "model",
     Claim::as_before},
    {"host-slower", Effect::inconclusive, nullptr, "",
     "The CPU reference has under 50% of its earlier speed. From 50% to 80% it is a `note`, and "
     "also if the later run measured only GPUs.",
     "run again while the machine is idle; if it stays, check the CPU's clock and cooling",
     Claim::as_before},
    {"nothing-in-common", Effect::inconclusive, nullptr, "",
     "The two runs have no measured case in common, or are from different machines.",
     "measure the same cases in both runs", Claim::as_before},
    {"other-hardware", Effect::note, nullptr, "",
     "A card of the baseline is gone, and the later run has one of another model.",
     "to see them side by side, use `flopcheck export --to markdown` or `flopcheck report`"},
    {"kernels-changed", Effect::inconclusive, nullptr, "",
     "flopcheck's own kernel for a case has changed since the baseline. Faults are still compared, "
     "and speed is not.",
     "take a new baseline with this release of flopcheck", Claim::as_before},
    {"reference-changed", Effect::inconclusive, nullptr, "",
     "A driver or library on the CPU was measured against another CPU reference than in the "
     "baseline: another release of flopcheck, instruction set or number of CPUs. Only a halving of "
     "its speed can be seen.",
     "take a new baseline with this release of flopcheck, the same CPUs and the same "
     "FLOPCHECK_CPU_ISA",
     Claim::as_before},
    {"comparison-uncertain", Effect::inconclusive, nullptr, "",
     "A device varies too much to rule out a slowdown, or one of its cases is probably slower, or "
     "most are inconclusive, or it was not measured.",
     "run again while the machine is idle, with `flopcheck run --baseline`, which goes on "
     "measuring until it can decide",
     Claim::as_before},
    {"run-cut-off", Effect::inconclusive, nullptr, "",
     "A run was interrupted, or its file has no `run` row, so results may be missing.",
     "measure again, and let the run finish"},
    {"comparison-coarse", Effect::note, nullptr, "",
     "One of the runs is `quick`, or has only probes or the CPU plugin's own kernels, so only "
     "faults and large slowdowns can be seen. With --threshold it is inconclusive.",
     "use the standard suite in both runs; for the CPU plugin, give three or more baselines",
     Claim::as_before},
    {"baseline-disturbed", Effect::warn, nullptr, "",
     "Another program was using the CPUs or the GPU while a run was saved with --csv and no "
     "--baseline. As a baseline, it can hide a slowdown.",
     "stop the other program and measure again before you upgrade: afterwards it is too late"},
    {"same-libraries", Effect::note, nullptr, "",
     "Both sides of `try` loaded the same libraries. If a variable names a path, nothing was "
     "tried, and this is inconclusive.",
     "if the variables were meant to select another driver or library, check their paths; if they "
     "only set an option, nothing is wrong",
     Claim::as_before},
};

constexpr FindingKind fleet_table[] = {
    {"host-faulty", Effect::fail, nullptr, "", "A host's newest run has a fault.",
     "run `flopcheck doctor` on that host"},
    {"slower-than-like", Effect::fail, nullptr, "",
     "A device, or one of its cases, is slower than the same hardware in other hosts, by more than "
     "the threshold and more than those differ.",
     "confirm it with another run on that host; then compare its driver, clocks, cooling and "
     "cables with the others'",
     Claim::full_speed},
    {"fleet-regression", Effect::fail, nullptr, "",
     "Devices with the same hardware and driver version are together slower than their baselines.",
     "stop the roll-out and undo it; a larger --threshold accepts the loss", Claim::as_before},
    {"host-missing", Effect::fail, nullptr, "",
     "A host that --hosts lists, or else one that --baseline has, has no run.",
     "see whether it is up, and whether its job ran and its file was gathered", Claim::present},
    {"driver-left-behind", Effect::fail, nullptr, "",
     "Hosts lack the driver version that --expect-driver names.",
     "upgrade them, or reboot them if the upgrade is installed"},
    {"driver-differs", Effect::warn, nullptr, "",
     "Hosts have another driver version than most hosts with the same hardware.",
     "bring them to one version; `flopcheck fleet --expect-driver` makes this a fault"},
    {"fewer-devices", Effect::inconclusive, nullptr, "",
     "A host has fewer cards of a model than most others that have it.",
     "run `flopcheck doctor` on it, unless it was built that way", Claim::present},
    {"run-stale", Effect::inconclusive, nullptr, "",
     "A host's newest run is over a week older than the fleet's median.",
     "measure it again, or remove its file if it is retired"},
    {"run-from-future", Effect::inconclusive, nullptr, "",
     "A run is dated more than a day ahead, so it is not known which run is the newest.",
     "set the clock of that host or of this one, and remove that run's rows; to go on without "
     "that, pass `--ignore run-from-future`"},
    {"host-undecided", Effect::inconclusive, nullptr, "",
     "A host's run or its comparison was inconclusive, or another program was using its CPUs.",
     "measure it again while it is idle"},
    {"no-like-hardware", Effect::note, nullptr, "",
     "No other host has the same hardware and there is no baseline, so the speed is not judged. If "
     "that is true of every host, it is inconclusive.",
     "give an earlier run of it with --baseline"},
    {"group-split", Effect::inconclusive, nullptr, "",
     "A few devices are much faster than the others with the same hardware, so most of them may be "
     "slow.",
     "look for what is different about the fast ones; --baseline shows which of them changed",
     Claim::full_speed},
    {"no-baseline", Effect::warn, nullptr, "",
     "--baseline has no earlier run of a host. If that is true of every host, it is inconclusive.",
     "check the hosts' names, and that the baseline is the earlier folder"},
    {"lasting-step", Effect::fail, nullptr, "",
     "A case became slower or began to fail, and has not recovered.",
     "undo what changed at that time; `flopcheck history --since` leaves out a slowdown that you "
     "have accepted",
     Claim::as_before},
    {"history-too-short", Effect::inconclusive, nullptr, "", "No case has six comparable runs.",
     "gather more runs with `flopcheck run --append`, or use `flopcheck compare`; if the host's "
     "name changes from "
     "run to run, pass `--match model`"},
    {"file-unreadable", Effect::inconclusive, nullptr, "",
     "A .csv file in a folder is damaged or holds no results, or a link there leads nowhere. It "
     "was left out.",
     "gather it again, or move it out of the folder"},
};

}  // namespace

std::span<const FindingKind> comparison_kinds() {
  return comparison_table;
}

Component compare_component() {
  return {.topics = {{1010, "Comparisons", comparison_table},
                     {1020, "Fleets and histories", fleet_table}}};
}

}  // namespace flopcheck
