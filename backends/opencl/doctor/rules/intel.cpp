// Why Intel's compute runtime is installed and does not offer a GPU, or offers it in a poor state.
#include <fmt/format.h>

#include "backends/opencl/doctor/listing.hpp"
#include "bench/base/version.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"
#include "bench/vendors/intel/models.hpp"

namespace flopcheck {
namespace {

// All that a card gets without Resizable BAR.
constexpr uint64_t small_window_bytes = 256 << 20;
constexpr const char* last_legacy_release = "24.35";
constexpr const char* first_release_for_linux_6_8 = "24.13";

std::vector<const Driver*> intel_runtimes(const Run& run) {
  return opencl_drivers_named("intel-gpu", run);
}

// A runtime that does not load, or may not open the card, has its own finding.
bool is_refused(const Card& gpu, const Run& run) {
  const Node* node = find_node(run, gpu.render_node);
  return gpu.vendor_id == vendor_intel && gpu.reach == Reach::unreached && !gpu.driver.empty() &&
         (node == nullptr || node->error.empty()) &&
         std::ranges::any_of(intel_runtimes(run), [](const Driver* runtime) {
           return runtime->outcome == Outcome::absent || runtime->outcome == Outcome::ok;
         });
}

// The loss of the GPU becomes its symptom, and so sets its severity.
Diagnosis refusal(const Card& gpu, const Run& run, const std::string& summary, std::string evidence,
                  bool likely) {
  for (const Driver* runtime : intel_runtimes(run)) {
    if (runtime->outcome == Outcome::absent) evidence += "; " + runtime->detail;
  }
  return {.subject = gpu,
          .summary = summary,
          .evidence = evidence,
          .effect = Effect::warn,
          .likely = likely,
          .disables = {gpu, opencl_subject}};
}

// A runtime that offers another GPU tells it through that.
std::string runtime_version(const Run& run) {
  for (const Driver* runtime : intel_runtimes(run)) {
    if (runtime->devices.empty()) continue;
    const std::string& version = runtime->devices.front().driver_version;
    return fmt::format("{}.{:02}", version_part(version, 0), version_part(version, 1));
  }
  return opencl_facts(run).intel_runtime_version;
}

std::string runtime_text(const std::string& version) {
  return "the runtime is " + (version.empty() ? "of an unknown release" : version);
}

// A virtual machine has an integrated GPU at any address.
bool has_own_memory(const Card& gpu, const Run& run) {
  return !gpu.integrated && !traits_of_model(gpu).legacy &&
         std::ranges::none_of(devices_of(run.inventory), [&](const Device& device) {
           return device.pci_address == gpu.address && device.uses_host_memory;
         });
}

Diagnoses small_bar(const Card& gpu, const Run& run) {
  if (gpu.vendor_id != vendor_intel || !has_own_memory(gpu, run) || gpu.memory_window_bytes == 0 ||
      gpu.memory_window_bytes > small_window_bytes || !is_judged(gpu))
    return {};
  const std::string evidence =
      fmt::format("its BAR 2 is {}, far smaller than its memory, and its kernel driver is {}",
                  size_text(static_cast<double>(gpu.memory_window_bytes)),
                  gpu.driver.empty() ? "none" : gpu.driver);
  if (!is_refused(gpu, run))
    return {{gpu, gpu.name + " has a small BAR, which slows it", evidence, "", Effect::warn}};
  return {refusal(gpu, run, "Intel's runtime refuses " + gpu.name + ", which has a small BAR",
                  evidence, gpu.driver != "xe")};
}

Diagnoses wrong_kernel_driver(const Card& gpu, const Run& run) {
  if (!is_alchemist(gpu) || gpu.driver != "xe" || !is_refused(gpu, run)) return {};
  return {refusal(gpu, run, "Intel's runtime does not take " + gpu.name + " from the xe driver",
                  "it is of the Arc A series, which xe drives only when forced to", true)};
}

Diagnoses legacy_gpu(const Card& gpu, const Run& run) {
  const std::string version = runtime_version(run);
  const int against_last = compare_versions(version, last_legacy_release);
  const bool has_legacy = std::ranges::any_of(
      opencl_facts(run).icds, [](const Icd& icd) { return mentions(icd.library, "legacy1"); });
  if (!traits_of_model(gpu).legacy || !is_refused(gpu, run) || has_legacy ||
      (!version.empty() && against_last < 0))
    return {};
  return {refusal(gpu, run, "this release of Intel's runtime no longer supports " + gpu.name,
                  fmt::format("its PCI id 8086:{:04x} is of Gen8 to Gen11, and {}", gpu.device_id,
                              runtime_text(version)),
                  against_last <= 0)};
}

// Ubuntu has repaired an earlier release, so the version proves nothing.
Diagnoses runtime_before_linux_6_8(const Card& gpu, const Run& run) {
  const std::string version = runtime_version(run);
  const std::string& kernel = run.machine.host.kernel;
  const bool fits = version.empty()
                        ? kernel.starts_with("6.8.")
                        : compare_versions(kernel, "6.8") >= 0 &&
                              compare_versions(version, first_release_for_linux_6_8) < 0;
  if (!fits || gpu.driver != "i915" || !is_refused(gpu, run)) return {};
  return {refusal(gpu, run,
                  "Intel's runtime is too old for this kernel, and does not offer " + gpu.name,
                  "the kernel is " + kernel + ", and " + runtime_text(version), true)};
}

Diagnoses emulated_doubles(const Run& run) {
  const std::string name = "OverrideDefaultFP64Settings";
  for (const Card& gpu : variable(run, name) == "1" ? cards_on_bus(run) : std::vector<Card>()) {
    if (gpu.vendor_id != vendor_intel || !gpu.integrated || gpu.reach != Reach::reached) continue;
    return {{.subject = gpu,
             .summary = "doubles are emulated on " + gpu.name + ", which can hang it",
             .evidence = settings(run, {name}).front(),
             .disables = subjects_of(gpu, run)}};
  }
  return {};
}

constexpr FindingKind intel_table[] = {
    {"intel-small-bar", Effect::fail, for_cards<small_bar>, "small-bar cl-1001",
     "The CPU reaches only 256 MiB of an Arc's memory, so the runtime refuses the card. It is a "
     "`warn` if the card works.",
     "turn on Above 4G Decoding and Resizable BAR in the machine's firmware"},
    {"intel-wrong-kernel-driver", Effect::fail, for_cards<wrong_kernel_driver>, "cl-1001",
     "An Arc A card is on the xe kernel driver, and the runtime does not list it.",
     "remove xe.force_probe and i915.force_probe from the kernel's command line and from "
     "/etc/modprobe.d, so that i915 drives it, and reboot"},
    {"intel-legacy-gpu", Effect::warn, for_cards<legacy_gpu>, "cl-1001",
     "The runtime's usual packages dropped Gen8 to Gen11 at release 24.35.",
     "install the runtime's legacy1 packages (intel-opencl-icd-legacy1)"},
    {"intel-runtime-too-old", Effect::fail, for_cards<runtime_before_linux_6_8>, "cl-1001",
     "A runtime from early 2024 or before lists no GPU on Linux 6.8. It is a `warn` for an "
     "integrated GPU.",
     "upgrade Intel's compute runtime to 24.13 or later; until then, set `NEOReadDebugKeys=1 "
     "OverrideGpuAddressSpace=48`"},
    {"intel-emulated-doubles", Effect::warn, emulated_doubles, "hang",
     "A variable turns on the emulation of f64, which hangs integrated GPUs.",
     "unset OverrideDefaultFP64Settings"},
};

}  // namespace

extern constexpr Topic intel_topic = {90, "Intel's GPUs", intel_table, System::gnu_linux};

}  // namespace flopcheck
