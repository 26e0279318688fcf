// What only sustained load shows.
#include <fmt/format.h>

#include "bench/judge/speed/burn_signs.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

// A card that gets another's warm air runs some 10 to 15 degrees hotter.
constexpr double hotter_than_twins_c = 20;
// The pulses alone leave a card without load for this share of the time.
constexpr double max_paused_share = 0.1;

template <std::optional<Diagnosis> (*check)(const DeviceRun&, const Burn&, const Run&)>
Diagnoses for_burnt_devices(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    auto diagnosis = device.burn ? check(device, *device.burn, run) : std::nullopt;
    if (!diagnosis) continue;
    diagnosis->subject = device.device;
    diagnosis->summary = device_label(device.device) + diagnosis->summary;
    found.push_back(*diagnosis);
  }
  return found;
}

// A Radeon, or a GeForce in a laptop, is made to raise its clock until it is this hot.
std::optional<Diagnosis> over_working_limit(const DeviceRun& device, const Burn& burn) {
  if (burn.hot_readings == 0) return std::nullopt;
  const bool slowed = !falls_in_burn(device).empty();
  const bool faulty =
      burn.hot_readings > 1 && (slowed || traits_of_device(device.device, {}).for_data_centre);
  return Diagnosis{.summary = faulty ? " is too hot under sustained load"
                                     : " reached its highest working temperature",
                   .evidence = fmt::format("in {}, its driver gave {}{}",
                                           counted(burn.hot_readings, "reading"), burn.hot,
                                           !faulty  ? "; a healthy card can do this"
                                           : slowed ? "; its speed fell too"
                                                    : ""),
                   .effect = unless(faulty, Effect::warn),
                   .excused = !faulty};
}

std::optional<Diagnosis> overheated(const DeviceRun& device, const Burn& burn, const Run& /*run*/) {
  if (burn.overheated.empty()) return over_working_limit(device, burn);
  return Diagnosis{.summary = " reached its temperature limit, so flopcheck stopped loading it",
                   .evidence = fmt::format("after {:.0f} s its driver gave {}",
                                           burn.points.empty() ? 0 : burn.points.back().time_s,
                                           burn.overheated)};
}

std::optional<Diagnosis> new_ecc_errors(const DeviceRun& /*device*/, const Burn& burn,
                                        const Run& /*run*/) {
  const auto rise = [&](const char* name) {
    return burn.first_state.contains(name)
               ? reading(burn.last_state, name) - reading(burn.first_state, name)
               : 0;
  };
  const double uncorrected = rise("ecc_errors");
  const double corrected = rise("corrected_ecc_errors");
  if (uncorrected <= 0 && corrected <= 0) return std::nullopt;
  return Diagnosis{
      .summary = " had memory errors during the burn",
      .evidence = fmt::format("its ECC counters rose by {:g} uncorrected and {:g} corrected",
                              uncorrected, corrected),
      .fix = uncorrected > 0 ? "" : "none yet; replace the card if they become frequent",
      .effect = unless(uncorrected > 0, Effect::warn),
      .excused = uncorrected <= 0};
}

double highest_temperature_c(const DeviceRun& device) {
  if (!device.burn || device.burn->points.empty()) return 0;
  return std::ranges::max(device.burn->points, {}, &BurnPoint::temperature_c).temperature_c;
}

std::optional<Diagnosis> hotter_twin(const DeviceRun& device, const Burn& burn, const Run& run) {
  Numbers others;
  for (const DeviceRun& other : run.devices) {
    // One that dropped out had no time to warm up.
    if (&other != &device && are_twins(device.device, other.device) && !has_fault(other) &&
        highest_temperature_c(other) > 0)
      others.push_back(highest_temperature_c(other));
  }
  if (!burn.overheated.empty() || others.empty() ||
      highest_temperature_c(device) < median(others) + hotter_than_twins_c)
    return std::nullopt;
  return Diagnosis{.summary = " runs hotter than identical cards",
                   .evidence = fmt::format("it reached {:g} C, and they {:g} C in the median",
                                           highest_temperature_c(device), median(others))};
}

std::optional<Diagnosis> incomplete(const DeviceRun& device, const Burn& burn, const Run& /*run*/) {
  if (!has_fault(device) && !burn.points.empty() &&
      burn.paused_s > max_paused_share * burn.points.back().time_s) {
    return Diagnosis{
        .summary = " did not get the whole burn",
        .evidence = fmt::format("the load was stopped or stalled for {:.0f} s", burn.paused_s),
        .fix = "burn again, and do not stop or suspend it"};
  }
  const auto left_out = std::ranges::find_if(device.results, [](const Result& row) {
    return row.outcome != Outcome::ok && !is_probe(row.what);
  });
  if (left_out == device.results.end() || has_fault(device)) return std::nullopt;
  return Diagnosis{
      .summary = " did not get the whole burn",
      .evidence = series_name(left_out->what, left_out->implementation) + ": " + left_out->detail};
}

std::optional<Diagnosis> unwatched(const DeviceRun& device, const Burn& burn, const Run& /*run*/) {
  if (computes_on_cpu(device) || burn.launches == 0 ||
      burn.last_state.contains("temperature_limit_c") ||
      burn.last_state.contains("temperature_margin_c"))
    return std::nullopt;
  return Diagnosis{.summary = " was loaded with no guard against heat",
                   .evidence = burn.last_state.contains("temperature_c")
                                   ? "its driver states no limit"
                                   : "its driver gave no temperature"};
}

constexpr FindingKind burn_table[] = {
    {"gpu-overheated", Effect::fail, for_burnt_devices<overheated>, "",
     "In a burn, a card reached the temperature limit that its driver states, or a data-centre "
     "card's chip or memory passed its highest working temperature. On other cards that is a "
     "`warn`, unless the speed fell too.",
     "check its fans, its heat sink and the airflow of the chassis", Claim::full_speed},
    {"new-ecc-errors", Effect::fail, for_burnt_devices<new_ecc_errors>, "",
     "A card's count of memory errors rose during a burn. It is a `warn` if all were corrected.",
     "reset the GPU or reboot, and replace the card if it happens again", Claim::right},
    {"twin-hotter", Effect::warn, for_burnt_devices<hotter_twin>, "",
     "In a burn, a card ran 20 C hotter than identical ones.",
     "check its fans, its thermal paste and the airflow at its slot"},
    {"heat-not-watched", Effect::note, for_burnt_devices<unwatched>, "",
     "In a burn, a GPU gave no temperature or no limit for it, so only the card's own protection "
     "applied.",
     Fix("for an NVIDIA card, install libnvidia-ml.so.1 and run a plain `flopcheck burn`",
         "for an NVIDIA card, run a plain `flopcheck burn`; watch another maker's with its own "
         "monitor")},
    {"burn-incomplete", Effect::inconclusive, for_burnt_devices<incomplete>, "",
     "A device has no fault, and its load or its memory test could not be run in full.",
     "stop the other programs on it, or burn for longer with `flopcheck burn --duration SECONDS`",
     Claim::right},
};

}  // namespace

Component burn_component() {
  return {.topics = {{125, "Sustained load", burn_table}}};
}

}  // namespace flopcheck
