// The cards themselves: whether they are reached, and what they report under load.
#include <fmt/format.h>

#include <array>

#include "bench/model/cuda_errors.hpp"
#include "bench/verdict/backend_findings.hpp"
#include "bench/verdict/cuda_state.hpp"
#include "bench/verdict/evidence.hpp"
#include "bench/verdict/gpus.hpp"
#include "bench/verdict/rules/tables.hpp"

namespace flopcheck {
namespace {

// Laptops and boards of the previous generation give a card half of its lanes, half of its speed,
// or both, by design.
constexpr double poor_link_share = 0.25;
// A card that protects itself this hard is of little use.
constexpr double braked_clock_share = 0.5;
// A small card at its power limit runs at under half of its highest clock.
constexpr double capped_clock_share = 0.25;

Diagnoses gpu_unreached(const Run& run) {
  Diagnoses found;
  for (const Gpu& gpu : find_gpus(run)) {
    if (gpu.reach != Reach::unreached) continue;
    const Backend* backend =
        find_backend(run.inventory, gpu.vendor_id == vendor_nvidia ? "cuda" : "opencl");
    const size_t listed = devices_of(*backend).size();
    found.push_back(
        {.subject = gpu.address,
         .summary =
             "no backend reaches " + gpu.name + (gpu.integrated ? ", which is integrated" : ""),
         .evidence = fmt::format(
             "PCI id {:04x}:{:04x}, {}; {}: {}", gpu.vendor_id, gpu.device_id,
             gpu.driver.empty() ? "no kernel driver" : "kernel driver " + gpu.driver, backend->name,
             listed == 0 ? absence_evidence(*backend) : counted(listed, "other device")),
         .fix = gpu.vendor_id == vendor_intel ? "install Intel's compute runtime (intel-opencl-icd)"
                : gpu.vendor_id == vendor_amd ? "install ROCm's OpenCL runtime, or Mesa's rusticl"
                                              : "",
         .effect = unless(!gpu.integrated, Effect::warn)});
  }
  return found;
}

Diagnoses gpu_not_allocated(const Run& run) {
  Strings addresses;
  Strings reasons;
  for (const Gpu& gpu : find_gpus(run)) {
    if (gpu.reach != Reach::withheld) continue;
    addresses.push_back(gpu.address);
    add_once(reasons, gpu.why_withheld);
  }
  if (addresses.empty()) return {};
  return {{"host",
           counted(addresses.size(), "GPU") + " outside this process's allocation went untested",
           join(addresses, ", ") + ": " + join(reasons, "; ")}};
}

Diagnoses ecc_errors(const Run& run) {
  Diagnoses found;
  const auto rows = rows_mentioning(run, cuda_error_text(cuda_ecc_uncorrectable));
  for (const FailedRow& row : rows) {
    found.push_back(
        {.subject = row.device.device.id,
         .summary = device_label(row.device.device) + " has an uncorrectable memory error",
         .evidence = row.result.detail,
         .disables = {row.device.device.id}});
  }
  for (const NvidiaGpu& gpu : run.machine.nvml.gpus) {
    const auto is_this_card = [&](const FailedRow& row) {
      return row.device.device.pci_address == gpu.address;
    };
    if (std::ranges::any_of(rows, is_this_card)) continue;
    const std::string card = "the GPU at " + gpu.address;
    const std::string count = "NVML counts " + counted(gpu.ecc_errors, "uncorrected error") +
                              " since the driver was loaded";
    if (gpu.remap_failed) {
      found.push_back({gpu.address, card + " could not replace a faulty row of its memory", count,
                       "replace the card"});
    } else if (gpu.remap_pending) {
      found.push_back({gpu.address,
                       card + " has faulty memory that it will replace at its next reset", count,
                       "", Effect::warn});
    } else if (gpu.ecc_errors > 0) {
      found.push_back({gpu.address, card + " has had memory errors, and has recovered", count, "",
                       Effect::note});
    }
  }
  return found;
}

double reading(const Result& result, const std::string& name) {
  const auto found = result.telemetry.find(name);
  return found == result.telemetry.end() ? 0 : parse_number(found->second).value_or(0);
}

// Of the rows that give a share, the one with the highest: one good reading clears a card.
template <typename Share>
const Result* best_row(const DeviceRun& device, const Share& share) {
  const Result* best = nullptr;
  for (const Result& result : device.results) {
    if (share(result) > (best == nullptr ? 0 : share(*best))) best = &result;
  }
  return best;
}

double clock_share(const Result& result) {
  const double highest = reading(result, "max_clock_mhz");
  return highest > 0 && result.telemetry.contains("throttle_reasons")
             ? reading(result, "clock_mhz") / highest
             : 0;
}

Diagnoses throttled(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const Result* row = best_row(device, clock_share);
    if (row == nullptr) continue;
    const std::string& reasons = row->telemetry.at("throttle_reasons");
    // A laptop's driver reports software throttling for heat in ordinary use.
    const bool braked = mentions(reasons, "hardware-") || mentions(reasons, "power-brake");
    if (!braked && (clock_share(*row) >= capped_clock_share || mentions(reasons, "idle"))) continue;
    found.push_back(
        {.subject = device.device.id,
         .summary = device_label(device.device) + " is throttled",
         .evidence =
             fmt::format("under load it ran at {:g} of {:g} MHz; reasons: {}",
                         reading(*row, "clock_mhz"), reading(*row, "max_clock_mhz"), reasons),
         .fix = braked || mentions(reasons, "thermal")
                    ? ""
                    : "raise its power limit or its locked clocks with nvidia-smi",
         .effect = unless(braked && clock_share(*row) < braked_clock_share, Effect::warn),
         .slows = {device.device.id}});
  }
  return found;
}

struct LinkReading {
  double gt_s, width, max_gt_s, max_width;
};

// From sysfs, which sees the bridges too, and failing that from NVML.
LinkReading link_of(const Result& result) {
  if (result.telemetry.contains("link_at")) {
    return {reading(result, "link_gt_s"), reading(result, "link_width"),
            reading(result, "max_link_gt_s"), reading(result, "max_link_width")};
  }
  const auto gt_s = [&](const char* name) {
    constexpr std::array by_generation = {0.0, 2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
    return by_generation.at(static_cast<size_t>(std::clamp(reading(result, name), 0.0, 6.0)));
  };
  return {gt_s("pcie_generation"), reading(result, "pcie_width"), gt_s("max_pcie_generation"),
          reading(result, "max_pcie_width")};
}

double link_share(const Result& result) {
  const LinkReading link = link_of(result);
  return link.max_gt_s * link.max_width > 0
             ? link.gt_s * link.width / (link.max_gt_s * link.max_width)
             : 0;
}

Diagnoses link_slow(const Run& run) {
  Diagnoses found;
  Strings judged;
  for (const DeviceRun& device : run.devices) {
    const Result* row = best_row(device, link_share);
    if (row == nullptr || link_share(*row) >= 1 || contains(judged, device.device.pci_address))
      continue;
    judged.push_back(device.device.pci_address);
    const LinkReading link = link_of(*row);
    const auto place = row->telemetry.find("link_at");
    // Other drivers may keep the link slow while nothing crosses it.
    const bool poor =
        link_share(*row) < poor_link_share && device.device.vendor_id == vendor_nvidia;
    found.push_back(
        {.subject = device.device.id,
         .summary = "the PCIe link of " + device_label(device.device) +
                    " runs below the card's capability",
         .evidence = fmt::format(
             "under load, {:g} GT/s x{:g}{}, where the card can do {:g} GT/s x{:g}", link.gt_s,
             link.width, place == row->telemetry.end() ? "" : " at " + place->second, link.max_gt_s,
             link.max_width),
         .effect = unless(poor, Effect::note)});
  }
  return found;
}

constexpr FindingKind hardware_table[] = {
    {"gpu-unreached", Effect::fail, gpu_unreached, "no-gpu",
     "A GPU is on the PCI bus, and no backend lists it. An integrated one is a `warn`.",
     "look for the GPU in the kernel log (an Xid, or \"fallen off the bus\"), and reinstall its "
     "driver"},
    {"gpu-not-allocated", Effect::note, gpu_not_allocated, "101",
     "A GPU belongs to another job, container or virtual machine, or a variable leaves it out.",
     "none if that is intended; --expect gpu:N says how many there must be"},
    {"gpu-memory-errors", Effect::fail, ecc_errors, "214",
     "A GPU's memory has uncorrectable errors. A pending repair is a `warn`, and errors that it "
     "has recovered from are a `note`.",
     "reset the GPU or reboot, and replace the card if it happens again"},
    {"gpu-throttled", Effect::fail, throttled, "slow",
     "Heat, a power brake or a limit holds a GPU's clock down. It is a `warn` unless the hardware "
     "itself has cut the clock to under half.",
     "check the cooling, the power supply and its cables, and that the chassis supports the card"},
    {"pcie-link-slow", Effect::warn, link_slow, "slow",
     "Under load, a link between a GPU and the CPU runs below the card's capability. It is a "
     "`note` from a quarter of it up.",
     "move the card to a slot that has its lanes from the CPU, and replace any riser"},
};

}  // namespace

Rules hardware_rules() {
  return hardware_table;
}

}  // namespace flopcheck
