// A GPU's 16-bit work against its own f32 and against its rating. docs/matrix-units.md has what
// healthy cards reach.
#include <fmt/format.h>
#include "bench/judge/claims/full_speed.hpp"
#include "bench/judge/rules/slow_device.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/rating.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// In recorded runs, GEMM gains 2.6x or more on NVIDIA's cards with units and 1.0x at most on those
// without. An integrated RDNA 3 gains 1.6x, and a GeForce 2.0x from probe to probe.
constexpr double min_gain = 1.3;
// Libraries reach half of the rating or more on their best shape. Our table may lack a model whose
// units run at half speed.
constexpr double mma_floor = 0.4;
// Our shapes are smaller than a library's best, and a power limit may hold a small card back.
constexpr double library_floor = 0.2;

// The best that one implementation did in one precision.
struct MatrixRate {
  const Result* row;
  double gflops;
  double f32_gflops;  // Of the FMA probe for the MMA probe, and otherwise of our GEMM.
};

// A user's own shapes may be bound by memory or by their launches, so then only probes count.
std::vector<MatrixRate> matrix_rates_of(const DeviceRun& device, const Run& run) {
  const auto fma = largest_probe(device, "fma");
  const auto weight = [](const MatrixRate& one) {
    return std::pair(is_probe(one.row->what), one.gflops);
  };
  std::map<std::pair<std::string, Precision>, MatrixRate> best;
  for (const Result& row : device.results) {
    if (!is_16_bit(row.what.precision) || !estimate_of(row)) continue;
    const bool probe = is_probe(row.what);
    const MatrixRate rate{&row, best_slice(row),
                          std::max(probe && fma ? fma->rate : 0, best_gflops(device))};
    if (rate.f32_gflops == 0 || (run.measured.suite == "custom" &&
                                 (!probe || !outlasts_its_overhead(row.what, 4 * rate.f32_gflops))))
      continue;
    MatrixRate& kept =
        best.try_emplace({row.implementation, row.what.precision}, rate).first->second;
    if (weight(rate) > weight(kept)) kept = rate;
  }
  std::vector<MatrixRate> rates;
  rates.reserve(best.size());
  for (const auto& entry : best) rates.push_back(entry.second);
  return rates;
}

std::string rate_text(const MatrixRate& rate) {
  return fmt::format("on {} it reached {} GFLOP/s",
                     series_name(rate.row->what, rate.row->implementation),
                     number_text(rate.gflops));
}

Caveat caveat_of_units(const DeviceRun& device, const Run& run, const std::string& doubt) {
  const bool mining = traits_of_device(device.device, run.machine).for_mining;
  return first_of({{mining ? "its maker slows this mining card by design" : "", mining},
                   caveat_of_api(device),
                   {doubt},
                   sharing_of(device, run)});
}

// If only libraries are slow, the card is not the cause.
std::string fix_for(const std::vector<MatrixRate>& slow) {
  const auto is_own = [](const MatrixRate& one) { return one.row->implementation == portable; };
  return std::ranges::any_of(slow, is_own)
             ? ""
             : "reinstall or upgrade " + slow.front().row->implementation +
                   ", with all its files from one release";
}

Diagnosis without_gain(std::vector<MatrixRate> slow, const DeviceRun& device, const Run& run) {
  Strings precisions, seen;
  for (const MatrixRate& one : slow) {
    add_once(precisions, name_of(one.row->what.precision));
    seen.push_back(fmt::format("{}, which is {:.1f}x its speed in f32", rate_text(one),
                               one.gflops / one.f32_gflops));
  }
  const bool only_own_gemm = std::ranges::all_of(slow, [](const MatrixRate& one) {
    return is_own_16_bit(*one.row) && !is_probe(one.row->what);
  });
  Diagnosis found = slow_device(
      device, " gains nothing from its matrix units in " + join(precisions, " and "),
      fmt::format("{}; healthy cards reach {}x or more", join(seen, "; "), min_gain),
      caveat_of_units(device, run,
                      only_own_gemm ? "the MMA probe, which is more reliable, did not run" : ""));
  found.fix = fix_for(slow);
  if (!matrix_units_of(device.device).exist) {
    found.fix = "none, if this chip has no matrix units and its driver only emulates them";
    found.effect = Effect::note;
    found.excused = true;
  }
  return found;
}

// A card that is slow in f32 too has another finding, so its rating is lowered by as much.
Diagnoses under_matrix_rating(const MatrixRate& rate, const DeviceRun& device, const Run& run) {
  const bool own = is_own_16_bit(*rate.row);
  const auto rating = rated_16_bit_gflops(device.device, own);
  const auto in_f32 = fma_share(device);
  const double floor = own ? mma_floor : library_floor;
  if (!rating || !in_f32 || own != is_probe(rate.row->what) ||
      rate.gflops >= floor * std::min(*in_f32, 1.0) * *rating)
    return {};
  Diagnosis found = slow_device(
      device,
      fmt::format(" reaches {:.0f}% of its rated speed in {}", 100 * rate.gflops / *rating,
                  name_of(rate.row->what.precision)),
      fmt::format("{}, and its matrix units are rated for {}; healthy cards reach {:.0f}% or more",
                  rate_text(rate), number_text(*rating), 100 * floor),
      caveat_of_units(device, run, "that floor was measured with other programs"));
  found.fix = fix_for({rate});
  return {found};
}

Diagnoses slow_matrix_units(const DeviceRun& device, const Run& run) {
  if (!is_working_gpu(device)) return {};
  const std::vector<MatrixRate> rates = matrix_rates_of(device, run);
  std::vector<MatrixRate> slow = rates;
  std::erase_if(slow,
                [](const MatrixRate& one) { return one.gflops >= min_gain * one.f32_gflops; });
  if (!slow.empty()) return {without_gain(slow, device, run)};
  for (const MatrixRate& rate : rates) {
    if (Diagnoses found = under_matrix_rating(rate, device, run); !found.empty()) return found;
  }
  return {};
}

Diagnoses rough_sums(const DeviceRun& device, const Run& /*run*/) {
  for (const Result& row : device.results) {
    const Case& what = row.what;
    if (row.outcome != Outcome::ok ||
        rounding_of(device.device, what.precision) == Rounding::known || !is_known_case(what))
      continue;
    const double limit = error_limit(workload_of(what).product(what.shape).depth, what.precision);
    if (row.error <= limit) continue;
    return {{device.device,
             device_label(device.device) + " adds 16-bit products less exactly than f32 would",
             fmt::format("at {}, the relative error is {:.1e}, and f32 sums stay under {:.1e}",
                         case_text(what), row.error.value_or(0), limit)}};
  }
  return {};
}

Diagnoses untested_matrix_units(const DeviceRun& device, const Run& run) {
  const Device& own = device.device;
  const auto speaks_first = [&](const DeviceRun& other) {
    return same_card(own, other.device, run.inventory) &&
           (has_16_bit(other.device) || (&other < &device && is_working_gpu(other)));
  };
  if (!is_working_gpu(device) || has_16_bit(own) || own.why_no_16_bit.empty() ||
      run.measured.suite == "custom" || !matrix_units_of(own).exist.value_or(false) ||
      std::ranges::any_of(run.devices, speaks_first))
    return {};
  return {
      {own, "the matrix units of " + device_label(own) + " were not tested", own.why_no_16_bit}};
}

constexpr FindingKind matrix_units_table[] = {
    {"matrix-units-slow", Effect::fail, for_devices<slow_matrix_units>, "slow",
     "A GPU with matrix units reaches under 1.3x its f32 speed in f16 or bf16, with flopcheck's "
     "kernels or with a library. It is inconclusive under a secondary backend, or if it only "
     "misses [the floor of its rating](matrix-units.md#how-they-are-judged). It is a `note` if the "
     "chip is not known to have such units.",
     "try another driver version; if that changes nothing, compare it with an identical card",
     Claim::full_speed, Condition::slow},
    {"sums-imprecise", Effect::warn, for_devices<rough_sums>, "",
     "A GPU that is not NVIDIA's has larger errors in 16-bit products than f32 sums would, though "
     "under 0.1% and evenly spread.",
     "none on RDNA 3, which is known to round like this; otherwise try another driver version"},
    {"matrix-units-untested", Effect::note, for_devices<untested_matrix_units>, "",
     "A GPU has matrix units, and no backend that was measured can use them.",
     "install a recent graphics driver for the card, and use a build for which "
     "`flopcheck --version` lists matrix units"},
};

}  // namespace

extern constexpr Topic matrix_units_topic = {165, "Matrix units", matrix_units_table};

}  // namespace flopcheck
