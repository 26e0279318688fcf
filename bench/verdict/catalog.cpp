#include "bench/verdict/catalog.hpp"

#include <stdexcept>

namespace flopcheck {
namespace {

constexpr FindingKind kinds[] = {
    {"cpu-fallback", Effect::fail, "A device claims to be a GPU and computes on the host's CPU.",
     "install or enable the GPU's own driver, and remove whatever selects a software renderer or "
     "simulator (such as RUSTICL_ENABLE=llvmpipe)"},
    {"wrong-result", Effect::fail,
     "A kernel's output differs from the reference by more than rounding.",
     "do not trust this device: try another driver version, undo any overclock, and test its "
     "memory"},
    {"no-work", Effect::fail, "Launches report success and write nothing.",
     "reinstall the driver or change its version, and look for device resets in the kernel log"},
    {"driver-crash", Effect::fail, "The process that held a driver died.",
     "reinstall the driver or change its version; if it is not needed, unregister it"},
    {"driver-hang", Effect::fail, "A driver did not answer within --timeout.",
     "look for a stuck device in the kernel log and reboot if there is one; if the driver is only "
     "slow, raise --timeout"},
    {"driver-error", Effect::fail, "A registered driver does not load, or one of its calls failed.",
     "reinstall the driver, and reboot if it was just upgraded; if it is not needed, unregister "
     "it"},
    {"driver-stdout", Effect::fail,
     "A driver prints on standard output, which corrupts the output of programs that use it.",
     "turn off the driver's debug output; to measure it as it is, pass --ignore driver-stdout"},
    {"backend-no-device", Effect::fail, "A backend that was asked for has no device.",
     "install the device's driver and make the device visible to this process; `flopcheck devices` "
     "shows each driver"},
    {"expect-unmet", Effect::fail, "No working device satisfies an --expect.",
     "see the other findings; `flopcheck devices` shows what this process can reach"},
    {"expect-unknown", Effect::inconclusive, "It could not be shown whether an --expect holds.",
     "see the other findings, and run again while the machine is idle"},
    {"backend-unavailable", Effect::inconclusive,
     "This copy of flopcheck lacks the plugin for a backend that was asked for or has hardware "
     "here.",
     "build flopcheck again with the backend's toolkit installed, or reinstall it"},
    {"hardware-unreached", Effect::inconclusive,
     "A GPU's kernel driver is loaded, and its backend lists no device.",
     "install the driver's libraries, and check CUDA_VISIBLE_DEVICES and the access to "
     "/dev/nvidia*"},
    {"device-unsupported", Effect::inconclusive, "This build cannot drive a device.",
     "use a build of flopcheck that supports it, or leave it out with --device"},
    {"device-not-measured", Effect::inconclusive,
     "No kernel ran on a device, through no fault of its own.",
     "free the device's memory, or allow more time with --budget or --timeout"},
    {"nothing-measured", Effect::inconclusive, "No case was measured on any device.",
     "choose smaller cases, other devices or implementations, or allow more time"},
    {"plugin-not-loaded", Effect::warn,
     "A plugin is missing or does not load, so its devices went untested.",
     "reinstall flopcheck, or remove the file if the backend is not wanted"},
    {"plugin-path-skipped", Effect::warn,
     "An entry of FLOPCHECK_PLUGIN_PATH is relative or not a folder.",
     "list only absolute paths of folders in FLOPCHECK_PLUGIN_PATH"},
    {"timer-wrong", Effect::warn, "A device's own clock disagrees with the wall clock.",
     "none for flopcheck, which used the wall clock; distrust other tools' timings on this driver"},
    {"control-failed", Effect::warn, "The control did not run, so the host's own speed is unknown.",
     "check the limits on processes and memory, and run again"},
    {"placement-unknown", Effect::note, "It could not be measured whether a GPU does its own work.",
     "run again while the machine is idle"},
    {"noisy", Effect::note, "Rates varied widely between rounds.",
     "stop other work on the machine before relying on these rates"},
    {"budget-exhausted", Effect::note, "--budget cut rounds or cases.",
     "raise --budget, or choose a smaller suite"},
    {"interrupted", Effect::note, "A signal ended the run early.", "run again for a verdict"},
};

}  // namespace

std::span<const FindingKind> finding_kinds() {
  return kinds;
}

Strings finding_codes() {
  Strings codes;
  for (const FindingKind& kind : kinds) codes.emplace_back(kind.code);
  return codes;
}

Finding make_finding(std::string_view code, std::string subject, std::string summary,
                     std::string evidence) {
  const auto* kind = std::ranges::find(kinds, code, &FindingKind::code);
  if (kind == std::end(kinds)) throw std::logic_error("unknown finding " + std::string(code));
  const Severity severity = kind->effect == Effect::fail   ? Severity::fail
                            : kind->effect == Effect::note ? Severity::note
                                                           : Severity::warn;
  return {.code = std::string(code),
          .severity = severity,
          .subject = std::move(subject),
          .summary = std::move(summary),
          .evidence = std::move(evidence),
          .fix = std::string(kind->fix),
          .inconclusive = kind->effect == Effect::inconclusive};
}

}  // namespace flopcheck
