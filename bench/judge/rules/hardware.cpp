// The cards themselves: whether they are reached, and what they report under load.
#include <fmt/format.h>

#include "bench/judge/claims/full_speed.hpp"
#include "bench/judge/judge.hpp"
#include "bench/judge/speed/burn_signs.hpp"
#include "bench/machine/cards/cards.hpp"

namespace flopcheck {
namespace {

// Of the card's best rate.
constexpr double min_loading_share = 0.5;

std::string refusals_of(const Backend& backend) {
  std::string text;
  for (const Driver& driver : backend.drivers) {
    if (driver.outcome == Outcome::absent) text += "; " + driver.name + ": " + driver.detail;
  }
  return text;
}

// Empty for the kind's own.
std::string how_to_reach(const Card& gpu, const Run& run) {
  return gpu.reach == Reach::needless
             ? "none, unless you want to compute on it"
             : first_backend_for(gpu.vendor_id).backend.how_to_reach(gpu, run);
}

std::string pci_text(const Card& gpu) {
  return fmt::format("PCI id {:04x}:{:04x}, {}", gpu.vendor_id, gpu.device_id,
                     gpu.driver.empty() ? "no kernel driver" : "kernel driver " + gpu.driver);
}

// An integrated GPU has been given a runtime that supports it, and no other card is why.
bool is_meant_to_compute(const Card& integrated, const Run& run) {
  return has_makers_runtime(integrated.vendor_id, run) && !traits_of_model(integrated).legacy &&
         std::ranges::count(run.cards, integrated.vendor_id, &Card::vendor_id) == 1;
}

Diagnoses card_missing(const Run& run) {
  std::map<std::string, size_t> counts;  // By model.
  for (const Card& card : run.cards) {
    if (card.source == CardSource::kept_run) ++counts[card.name];
  }
  Diagnoses found;
  for (const auto& [model, count] : counts) {
    found.push_back(
        {{Subject::card, model},
         "this machine has lost " + counted(count, "GPU"),
         fmt::format("an earlier run had {} more of the model \"{}\", which neither the PCI "
                     "bus nor a driver shows now",
                     count, model)});
  }
  return found;
}

Diagnoses gpu_unreached(const Card& gpu, const Run& run) {
  const Component& first = first_backend_for(gpu.vendor_id);
  if (gpu.reach == Reach::secondary_only) {
    const std::string api = first.backend.title;
    return {{gpu, "only " + gpu.secondary + " offers " + gpu.name,
             pci_text(gpu) + "; no " + api + " runtime is installed for it",
             "none, unless a program needs " + api + "; then " + how_to_reach(gpu, run),
             Effect::note}};
  }
  const bool needless = gpu.reach == Reach::needless;
  if (gpu.reach != Reach::unreached && !needless) return {};
  const Backend* backend = find_backend(run.inventory, first.name);
  const size_t listed = devices_of(*backend).size();
  return {{.subject = gpu,
           .summary = "no compute driver offers " + gpu.name +
                      (gpu.integrated ? ", which is integrated" : ""),
           .evidence = fmt::format("{}{}; {}", pci_text(gpu),
                                   gpu.secondary.empty() ? "" : "; " + gpu.secondary + " offers it",
                                   needless ? gpu.reason
                                            : backend->name + ": " +
                                                  (listed == 0 ? absence_evidence(*backend)
                                                               : counted(listed, "other device") +
                                                                     refusals_of(*backend))),
           .fix = how_to_reach(gpu, run),
           .effect = needless         ? Effect::note
                     : gpu.integrated ? Effect::warn
                                      : Effect::fail,
           .excused = gpu.integrated && !is_meant_to_compute(gpu, run)}};
}

Diagnoses gpu_not_allocated(const Run& run) {
  Strings addresses;
  Strings reasons;
  for (const Card& gpu : cards_on_bus(run)) {
    if (gpu.reach != Reach::withheld) continue;
    addresses.push_back(gpu.address);
    add_once(reasons, gpu.reason);
  }
  if (addresses.empty()) return {};
  return {
      {the_host,
       "flopcheck did not test " + counted(addresses.size(), "GPU") + " that it may not use here",
       join(addresses, ", ") + ": " + join(reasons, "; ")}};
}

Diagnoses gpu_in_use(const Run& run) {
  Strings names;
  for (const Device& device : run.scope.busy_devices) names.push_back(device_label(device));
  if (names.empty()) return {};
  return {{the_host, "flopcheck did not test what other programs are using", some_of(names)}};
}

// A case that is too small to fill the card may leave its clock low.
bool loads_card(const DeviceRun& device, const Result& row) {
  const auto estimate = estimate_of(row);
  return estimate && estimate->value >= min_loading_share * best_gflops(device);
}

Diagnoses throttled(const DeviceRun& device, const Run& run) {
  const bool on_battery = run.machine.host.on_battery;
  if (const auto in_burn = throttling_in_burn(device)) return {*in_burn};
  const Result* row = largest_row_with(device, "clock_mhz");
  if (row == nullptr || reading(*row, "max_clock_mhz") <= 0) return {};
  const double share = reading(*row, "clock_mhz") / reading(*row, "max_clock_mhz");
  const auto told = row->telemetry.find("throttle_reasons");
  const std::string reasons = told == row->telemetry.end() ? "none" : told->second;
  // A laptop's driver reports software throttling for heat in ordinary use.
  const bool braked = mentions(reasons, "hardware-") || mentions(reasons, "power-brake");
  // A laptop's highest clock is far above the one that it is rated for.
  const bool low =
      share < low_clock_share && clock_under_load(device, run).value().share < low_clock_share;
  const bool unexplained = reasons == "none" && low && loads_card(device, *row);
  const bool held =
      told != row->telemetry.end() && share < stuck_clock_share && !mentions(reasons, "idle");
  const bool too_hot = reasons == "software-thermal" && low;
  if (!braked && !unexplained && !held && !too_hot) return {};
  return {
      {.subject = device.device,
       .summary = device_label(device.device) +
                  (unexplained ? " is stuck at a low clock" : " is throttled"),
       .evidence = fmt::format("under load it ran at {:g} of {:g} MHz; {}",
                               reading(*row, "clock_mhz"), reading(*row, "max_clock_mhz"),
                               unexplained ? "the driver gives no reason" : "reasons: " + reasons) +
                   (has_lowered_power_limit(row->telemetry)
                        ? fmt::format("; its power limit is {:g} W, and the default is {:g} W",
                                      reading(*row, "power_limit_w"),
                                      reading(*row, "default_power_limit_w"))
                        : ""),
       .fix = on_battery    ? "plug the machine in, since it runs on its battery, and run again"
              : unexplained ? "undo any locked clock or power-saving mode; if it stays, turn the "
                              "machine off, unplug it for a minute and start it again"
              : braked || mentions(reasons, "thermal") || mentions(reasons, "hot")
                  ? ""
                  : restore_power_limit_fix,
       .effect = unless(braked && share < low_clock_share && !on_battery, Effect::inconclusive),
       .slows = {device.device}}};
}

constexpr FindingKind hardware_table[] = {
    {"gpu-unreached", Effect::fail, for_cards<gpu_unreached>, "no-gpu",
     "A GPU is on the PCI bus, and no compute driver lists it. An integrated one is inconclusive "
     "if its runtime is installed, and otherwise a `warn`. It is a `note` for one that is only for "
     "display, and for AMD's or Intel's if a secondary backend offers it and no runtime is "
     "installed or wanted.",
     Fix("look for the card's address in `sudo dmesg`; turn the machine off and on, and check the "
         "card's seating and power cables",
         "install the newest driver from the card's maker; if it stays, turn the machine off and "
         "on, and check the card's seating and power cables"),
     Claim::present, Condition::unusable},
    {"card-missing", Effect::inconclusive, card_missing, "no-gpu 101",
     "The machine has fewer cards of a model than [its kept runs](doctor.md#lost-cards) remember.",
     Fix("look for the card in `sudo dmesg`; turn the machine off and on, and check the card's "
         "seating and power cables",
         "look for the card in Device Manager; turn the machine off and on, and check the card's "
         "seating and power cables"),
     Claim::present},
    {"gpu-not-allocated", Effect::note, gpu_not_allocated, "101",
     "A GPU belongs to another job, container or virtual machine, or a variable leaves it out.",
     "none if that is intended; `flopcheck doctor --expect gpu:N` says how many there must be"},
    {"gpu-in-use", Effect::note, gpu_in_use, "", "--skip-busy left out a GPU.",
     "none; run again when the GPU is free"},
    {"gpu-throttled", Effect::fail, for_devices<throttled>, "slow",
     "Under load, heat or a power brake holds a GPU's clock down, or a limit keeps it under a "
     "quarter of the highest, or it is under half for no given reason. It is inconclusive unless "
     "the hardware itself has cut the clock to under half or, in a burn, at all.",
     "check the cooling, the power supply and its cables, and that the chassis supports the card",
     Claim::full_speed},
};

}  // namespace

extern constexpr Topic hardware_topic = {130, "Hardware", hardware_table};

}  // namespace flopcheck
