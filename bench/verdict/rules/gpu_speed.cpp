// A GPU against its rating and against an identical card. docs/gpu.md has what healthy cards reach.
#include <fmt/format.h>

#include "bench/facts/identity.hpp"
#include "bench/facts/nvidia/models.hpp"
#include "bench/facts/rating.hpp"
#include "bench/facts/vendors.hpp"
#include "bench/verdict/burn_signs.hpp"
#include "bench/verdict/catalog.hpp"
#include "bench/verdict/rated_share.hpp"
#include "bench/verdict/rules/slow_device.hpp"
#include "bench/verdict/sharing.hpp"

namespace flopcheck {
namespace {

// Recorded healthy cards reach 0.57 of the rating or more, and a quarter of the best is 0.36.
constexpr double min_fma_share = 0.4;
// Where the peak needs paired operations they reach 0.44 or more, and a quarter of the best is 0.2.
constexpr double min_paired_fma_share = 0.3;
// Without the probe the GEMM stands in for it, with this part of the probe's limit.
constexpr double gemm_part_of_fma_limit = 0.75;
// Beside the probe, only a GEMM that has collapsed counts. How well our tiles suit other vendors'
// GPUs is less certain.
constexpr double min_nvidia_gemm_share = 0.1;
constexpr double min_other_gemm_share = 0.02;
// Recorded healthy cards reach 0.39 of the nominal bandwidth or more.
constexpr double min_memory_share = 0.33;
// Recorded twins are within 2% of each other.
constexpr double min_share_of_twin = 0.8;
// Boost can pass the reported clock, but cannot double it.
constexpr double max_share_of_rating = 2;
// A launch may cost this much beyond its work. A probe that is shorter still shows nothing.
constexpr double launch_overhead_s = 1e-5;

// The share of `rated` that the overhead of its launches leaves to a probe of this much work. Two
// suites fit their probes to the card.
double reachable_share(double giga_work, double rated, const Run& run) {
  if (run.suite == "doctor" || run.suite == "quick") return 1;
  const double work_s = giga_work / rated;
  return work_s < launch_overhead_s ? 0 : work_s / (work_s + launch_overhead_s);
}

double gigaflop_of(const ProbeRate& fma) {
  return 2e-9 * load_of(fma.what);
}

double gigabytes_of(const ProbeRate& memory) {
  return 0x1p20 * 1e-9 * static_cast<double>(memory.what.shape[0]);
}

// The row whose clock was held down by a power limit or by locked clocks; null if there is none.
const Result* held_by_setting(const DeviceRun& device) {
  const Result* row = largest_row_with(device, "clock_mhz");
  if (row == nullptr || !row->telemetry.contains("throttle_reasons")) return nullptr;
  Strings reasons = split(row->telemetry.at("throttle_reasons"), " ");
  const size_t settings =
      std::erase(reasons, "power-cap") + std::erase(reasons, "application-clocks");
  // A laptop's driver reports this one in ordinary use.
  std::erase(reasons, "software-thermal");
  return settings > 0 && reasons.empty() ? row : nullptr;
}

struct Rates {
  std::string what;  // "the FMA probe"
  double own = 0;
  double other = 0;
  const char* unit = "GFLOP/s";
};

using ProbePair = std::optional<std::pair<ProbeRate, ProbeRate>>;

// The largest that both cards ran.
ProbePair shared_probe(const DeviceRun& device, const DeviceRun& twin, std::string_view workload) {
  auto own = largest_probe(device, workload);
  while (own) {
    const auto other = largest_probe(twin, workload, own->what.shape[0]);
    if (!other) break;
    if (other->what == own->what) return std::pair(*own, *other);
    own = largest_probe(device, workload, other->what.shape[0]);
  }
  return std::nullopt;
}

Rates compute_rates(const DeviceRun& device, const DeviceRun& twin, const Run& run) {
  const ProbePair fma = shared_probe(device, twin, "fma");
  if (fma && reachable_share(gigaflop_of(fma->second), fma->second.rate, run) > 0)
    return {"the FMA probe", fma->first.rate, fma->second.rate};
  return {"GEMM", best_gflops(device), best_gflops(twin)};
}

Rates memory_rates(const DeviceRun& device, const DeviceRun& twin, const Run& run) {
  const ProbePair memory = shared_probe(device, twin, "memory");
  if (!memory || reachable_share(gigabytes_of(memory->second), memory->second.rate, run) == 0 ||
      device.device.memory_bytes_per_s != twin.device.memory_bytes_per_s) {
    return {};
  }
  return {"the memory probe", memory->first.rate, memory->second.rate, "GB/s"};
}

Rates burn_rates(const DeviceRun& device, const DeviceRun& twin, const Run& /*run*/) {
  for (const std::string& implementation : Strings{"cublas", portable}) {
    const Result* own = load_row(device, implementation);
    const Result* other = load_row(twin, implementation);
    // A card with little free memory gets a smaller product, which may be slower.
    if (own != nullptr && other != nullptr && own->what.shape[0] == other->what.shape[0])
      return {"sustained GEMM", sustained_gflops(*own), sustained_gflops(*other)};
  }
  return {};
}

std::string setting_behind_twin(const DeviceRun& device, const DeviceRun& twin) {
  const Result* own = held_by_setting(device);
  const Result* other = largest_row_with(twin, "clock_mhz");
  if (own == nullptr || other == nullptr) return "";
  if (mentions(own->telemetry.at("throttle_reasons"), "application-clocks"))
    return "its clock is locked";
  const double limit_w = reading(*own, "power_limit_w");
  const double other_limit_w = reading(*other, "power_limit_w");
  return limit_w < other_limit_w ? fmt::format("its power limit is {:g} W, and the other's {:g} W",
                                               limit_w, other_limit_w)
                                 : "";
}

Diagnoses slower_twin(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    if (!is_working_gpu(device)) continue;
    for (const auto rates_of : {burn_rates, compute_rates, memory_rates}) {
      const auto lead = [&](const DeviceRun& other) {
        const Rates rates = rates_of(device, other, run);
        return rates.own > 0 ? rates.other / rates.own : 0;
      };
      const DeviceRun* twin = fastest_other(run, device, lead, [&](const DeviceRun& other) {
        return are_twins(device.device, other.device);
      });
      if (twin == nullptr || lead(*twin) * min_share_of_twin <= 1) continue;
      const Rates rates = rates_of(device, *twin, run);
      const std::string setting = setting_behind_twin(device, *twin);
      found.push_back(slow_device(
          device, fmt::format(" has {:.0f}% of the speed of an identical card", 100 / lead(*twin)),
          fmt::format("on {} it reached {} {}, and {} {}", rates.what, number_text(rates.own),
                      rates.unit, device_label(twin->device), number_text(rates.other)),
          setting.empty() ? doubt_about_sharing(device, run, twin) : setting));
      break;
    }
  }
  return found;
}

std::string against_rating(const Device& device, std::string_view what, double gflops) {
  return fmt::format("on {} it reached {} GFLOP/s, and {}{} at {} MHz are rated for {}", what,
                     number_text(gflops), counted(device.compute_units, "unit"),
                     device.architecture.empty() ? "" : " of " + device.architecture,
                     device.clock_khz / 1000, number_text(rated_gflops(device).value_or(0)));
}

struct Shortfall {
  std::string_view what;
  double gflops;
  double least_share;
  std::string_view doubt;
};

// The first that the device falls under counts.
std::vector<Shortfall> limits_for(const DeviceRun& device, double rating, const Run& run) {
  const bool nvidia = device.device.vendor_id == vendor_nvidia;
  const double least = peak_needs_pairing(device.device) ? min_paired_fma_share : min_fma_share;
  const auto fma = largest_probe(device, "fma");
  std::vector<Shortfall> limits;
  if (fma && nvidia)
    limits.push_back(
        {"the FMA probe", fma->rate, least * reachable_share(gigaflop_of(*fma), rating, run)});
  limits.push_back(
      {"GEMM", best_gflops(device), nvidia ? min_nvidia_gemm_share : min_other_gemm_share});
  if (fma) {
    limits.push_back({"the FMA probe", fma->rate,
                      least * reachable_share(gigaflop_of(*fma), rating, run),
                      "a poor compiler can cause that on a healthy card"});
  } else if (run.suite != "custom") {
    limits.push_back({"GEMM", best_gflops(device), gemm_part_of_fma_limit * least,
                      "the FMA probe, which is more reliable, did not run"});
  }
  return limits;
}

// The card does what its clock allows, and its owner has chosen that clock.
std::string setting_behind_rating(const DeviceRun& device, double share_of_limit) {
  const Result* row = held_by_setting(device);
  const double mhz = row == nullptr ? 0 : reading(*row, "clock_mhz");
  if (row == nullptr || mhz > share_of_limit * device.device.clock_khz / 1000 ||
      mhz < stuck_clock_share * reading(*row, "max_clock_mhz")) {
    return "";
  }
  return fmt::format("a power limit or a locked clock holds it at {:g} MHz", mhz);
}

Diagnoses below_rating(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const auto rating = rated_gflops(device.device);
    if (!rating || !is_working_gpu(device)) continue;
    for (const auto& [what, gflops, least_share, own_doubt] : limits_for(device, *rating, run)) {
      const double share = gflops / *rating;
      if (gflops == 0 || share >= least_share) continue;
      const bool mining = is_mining_card(device.device, run.machine);
      std::string doubt = mining ? "its maker slows this mining card by design"
                                 : setting_behind_rating(device, share / least_share);
      if (doubt.empty()) doubt = doubt_about_api(device);
      if (doubt.empty()) doubt = own_doubt.empty() ? doubt_about_sharing(device, run) : own_doubt;
      found.push_back(slow_device(device,
                                  fmt::format(" reaches {:.0f}% of its rated speed", 100 * share),
                                  against_rating(device.device, what, gflops), doubt));
      if (mining) found.back().fix = "none; use another card for floating-point work";
      break;
    }
  }
  return found;
}

// NVIDIA's OpenCL driver does not tell it, and CUDA does.
std::optional<double> nominal_gb_s(const Device& device, const Inventory& inventory) {
  if (const auto own = rated_memory_gb_s(device)) return own;
  for (const Device& other : devices_of(inventory)) {
    if (same_card(device, other, inventory) && rated_memory_gb_s(other))
      return rated_memory_gb_s(other);
  }
  return std::nullopt;
}

Diagnoses memory_slow(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const auto probe = largest_probe(device, "memory");
    const auto nominal = probe ? nominal_gb_s(device.device, run.inventory) : std::nullopt;
    if (!nominal || !is_working_gpu(device) ||
        probe->rate >=
            min_memory_share * reachable_share(gigabytes_of(*probe), *nominal, run) * *nominal) {
      continue;
    }
    found.push_back(slow_device(
        device,
        fmt::format(" reads its memory at {:.0f}% of the nominal speed",
                    100 * probe->rate / *nominal),
        fmt::format("on {} it reached {} GB/s, and its memory is made for {}",
                    case_text(probe->what), number_text(probe->rate), number_text(*nominal)),
        device.device.vendor_id != vendor_nvidia
            ? "flopcheck had to guess its type of memory, which sets that speed"
        : !doubt_about_api(device).empty() ? doubt_about_api(device)
        : setting_behind_rating(device, probe->rate / *nominal / min_memory_share).empty()
            ? doubt_about_sharing(device, run)
            : "a power limit or a locked clock holds it back"));
  }
  return found;
}

Diagnoses above_rating(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const Device& own = device.device;
    const auto rating = rated_gflops(own);
    const auto fma = largest_probe(device, "fma");
    const bool by_probe = fma && fma->rate > best_gflops(device);
    const double gflops = by_probe ? fma->rate : best_gflops(device);
    // An integrated GPU may report the clock of its present power mode. Without the architecture,
    // the rating is only the least that it can be.
    if (!rating || !is_working_gpu(device) || own.uses_host_memory || own.architecture.empty() ||
        gflops <= max_share_of_rating * *rating) {
      continue;
    }
    found.push_back({own.id, device_label(own) + " is faster than its hardware can be",
                     against_rating(own, by_probe ? "the FMA probe" : "GEMM", gflops)});
  }
  return found;
}

Diagnoses not_rated(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const auto rates_it = [&](const DeviceRun& way) {
      return (&way == &device || same_card(device.device, way.device, run.inventory)) &&
             is_working_gpu(way) && rated_gflops(way.device);
    };
    if (!is_working_gpu(device) || std::ranges::any_of(run.devices, rates_it)) continue;
    found.push_back({device.device.id, "speed not judged for " + device_label(device.device),
                     "flopcheck knows no rating for \"" + device.device.name + "\""});
  }
  return found;
}

constexpr FindingKind gpu_speed_table[] = {
    {"twin-slower", Effect::fail, slower_twin, "slow",
     "A card computes, or reads its memory, at under 80% of the speed of an identical one. It is a "
     "`warn` if the card may be shared, or if its owner has limited it.",
     "compare the two cards' clocks, power limits, cooling and cables"},
    {"below-rating", Effect::fail, below_rating, "slow",
     "A GPU reaches under 40% of its rated FP32 peak, or 30% on recent AMD chips. It is a `warn` "
     "if the card may be shared, is limited on purpose, or is not NVIDIA's.",
     "check its clocks, power limit and cooling, and whether it is shared; then try another driver "
     "version"},
    {"gpu-memory-slow", Effect::fail, memory_slow, "slow",
     "A GPU reads its memory at under a third of the nominal speed. It is a `warn` if the card may "
     "be shared or is not NVIDIA's.",
     "check its memory clock under load, and whether its memory is so full that buffers stay in "
     "main memory; then try another driver version"},
    {"above-rating", Effect::inconclusive, above_rating, "timer",
     "A GPU reaches over twice its rated peak, so either the rate or the driver's claims are "
     "false.",
     "do not trust this device's results, and try another driver version"},
    {"speed-not-judged", Effect::note, not_rated, "",
     "A GPU works, and its rated peak is not known.", "compare its rates with an earlier run's"},
};

}  // namespace

Topic gpu_speed_topic() {
  return {160, "A GPU's speed", gpu_speed_table};
}

}  // namespace flopcheck
