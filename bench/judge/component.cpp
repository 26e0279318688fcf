// The findings that the measurements themselves give, and the list of the shared rules.
#include "bench/component/component.hpp"

namespace flopcheck {
namespace {

constexpr FindingKind measured_kinds[] = {
    {"cpu-fallback", Effect::fail, nullptr, "slow",
     "A device claims to be a GPU and computes on the CPU.",
     Fix("install or enable the GPU's own driver, and remove whatever selects a software renderer "
         "or simulator (such as RUSTICL_ENABLE=llvmpipe)",
         "install the driver from the GPU's maker, and remove whatever selects a software "
         "renderer, such as CLON12_WARP_IS_HARDWARE=1"),
     Claim::on_device},
    {"wrong-result", Effect::fail, nullptr, "wrong",
     "A kernel's output differs from the reference by more than rounding.",
     "do not trust this device: try another driver version, undo any overclock, and test its "
     "memory",
     Claim::right},
    {"bad-memory", Effect::fail, nullptr, "wrong",
     "In a burn, a pattern that was written to a device's memory came back changed.",
     Fix("undo any overclock of the memory, and check its cooling; if it recurs, replace the card, "
         "or on the host test the RAM with memtest86+",
         "undo any overclock of the memory, and check its cooling; if it recurs, replace the card, "
         "or for the CPU run Windows Memory Diagnostic"),
     Claim::right},
    {"no-work", Effect::fail, nullptr, "", "Launches report success and write nothing.",
     Fix("look for resets of the device in `sudo dmesg`, and try another version of the driver",
         "look for the driver's errors in Event Viewer, under Windows Logs > System, and try "
         "another version of the driver"),
     Claim::right},
    {"driver-crash", Effect::fail, nullptr, "crash",
     "A process crashed while it was using a driver.",
     Fix("read what it printed, and look for its errors in `sudo dmesg`; if it recurs, try another "
         "version of the driver, or unregister it if it is not needed",
         "read what it printed; if it recurs, install another version of the driver, or uninstall "
         "it if it is not needed"),
     Claim::right, Condition::unusable},
    {"driver-hang", Effect::fail, nullptr, "hang", "A driver did not answer within --timeout.",
     Fix("look for a stuck device in the kernel log and reboot if there is one; if the driver is "
         "only slow, wait longer for it, as in `flopcheck doctor --timeout 300`",
         "restart Windows, and look for the driver's errors in Event Viewer, under Windows Logs > "
         "System; if the driver is only slow, wait longer for it, as in `flopcheck doctor "
         "--timeout 300`"),
     Claim::right, Condition::unusable},
    {"driver-error", Effect::fail, nullptr, "",
     "A registered driver does not load, or one of its calls failed.",
     Fix("reboot if the driver was just upgraded, and look for its errors in `sudo dmesg`; if it "
         "recurs, try another version of the driver, or unregister it if it is not needed",
         "restart Windows if the driver was just upgraded; if it recurs, install another version "
         "of the driver, or uninstall it if it is not needed"),
     Claim::right, Condition::unusable},
    {"driver-stdout", Effect::fail, nullptr, "",
     "A driver prints on standard output, which corrupts the output of programs that use it.",
     "turn off the driver's debug output; to measure it as it is, use `flopcheck run --ignore "
     "driver-stdout`",
     Claim::right},
    {"backend-no-device", Effect::fail, nullptr, "", "A backend that was asked for has no device.",
     "install the device's driver and make the device visible to this process; `flopcheck devices "
     "--verbose` shows each driver",
     Claim::present, Condition::unusable},
    {"expect-unmet", Effect::fail, nullptr, "", "No working device satisfies an --expect.",
     "see the other findings; `flopcheck devices` shows what this process can reach",
     Claim::present},
    {"expect-unknown", Effect::inconclusive, nullptr, "",
     "flopcheck could not tell whether an --expect is met.",
     "see the other findings, and run again while the machine is idle", Claim::present},
    {"backend-unavailable", Effect::inconclusive, nullptr, "",
     "This copy of flopcheck lacks the plugin for a backend that was asked for or has hardware "
     "here.",
     "build flopcheck again with the backend's toolkit installed, or reinstall it", Claim::present},
    {"device-unsupported", Effect::inconclusive, nullptr, "209",
     "This build of flopcheck does not support a device. It is a `note` for an old driver, if "
     "another was tested on the same card, and for a secondary backend unless that was asked for.",
     "use a build of flopcheck that supports it, or name the other devices with `flopcheck run "
     "--device`",
     Claim::right},
    {"device-not-measured", Effect::inconclusive, nullptr, "",
     "No kernel ran on a device, although nothing failed.",
     "free the device's memory, or give it more time with `flopcheck run --budget SECONDS "
     "--timeout SECONDS`",
     Claim::right, Condition::unusable},
    {"nothing-measured", Effect::inconclusive, nullptr, "", "No case was measured on any device.",
     "choose smaller cases, other devices or implementations, or allow more time"},
    {"plugin-not-loaded", Effect::warn, nullptr, "",
     "A plugin is missing or does not load, so its devices were not tested.",
     "reinstall flopcheck, or remove the file if the backend is not wanted", std::nullopt,
     Condition::unusable},
    {"plugin-path-skipped", Effect::warn, nullptr, "",
     "An entry of FLOPCHECK_PLUGIN_PATH is relative or not a folder.",
     "list only absolute paths of folders in FLOPCHECK_PLUGIN_PATH"},
    {"timer-wrong", Effect::warn, nullptr, "timer",
     "A device's own clock disagrees with the wall clock.",
     "none for flopcheck, which used the wall clock; do not trust other tools' timings on this "
     "driver"},
    {"control-failed", Effect::warn, nullptr, "",
     "The CPU reference did not run, so the CPU's own speed is unknown.",
     "check the limits on processes and memory, and run again"},
    {"placement-unknown", Effect::inconclusive, nullptr, "",
     "The fallback test could not tell whether the GPU or the CPU does the work.",
     "run again while the machine is idle, without `nice` and with a whole CPU", Claim::on_device},
    {"noisy", Effect::note, nullptr, "", "The speed varied widely between rounds.",
     "stop other work on the machine before you rely on these results"},
    {"budget-exhausted", Effect::note, nullptr, "",
     "--budget left no time for some rounds or cases.",
     "allow more time with `flopcheck run --budget SECONDS`, or choose a smaller suite"},
    {"interrupted", Effect::note, nullptr, "", "A signal ended the run early.",
     "run again for a verdict"},
};

constexpr Topic measured_topic = {1000, "Measurements", measured_kinds};

}  // namespace

extern const Topic access_topic, gpu_speed_topic, hardware_topic, host_topic, kernel_log_topic,
    known_faults_topic, links_topic, matrix_units_topic, obstructed_topic, speed_topic,
    windows_faults_topic, windows_topic;

Component judge_component() {
  return {.topics = {access_topic, gpu_speed_topic, hardware_topic, host_topic, kernel_log_topic,
                     known_faults_topic, links_topic, matrix_units_topic, obstructed_topic,
                     speed_topic, windows_faults_topic, windows_topic, measured_topic},
          .packages =
              "^linux$ ^linux-image ^linux-modules ^linux-headers ^linux-firmware ^linux-lts$ "
              "^linux-zen$ ^firmware-amd ^firmware-misc ^firmware-intel-graphics ^kernel-core$ "
              "^kernel-default$ ^kernel-devel$ dkms mesa libdrm ^libc6$ ^glibc$"};
}

}  // namespace flopcheck
