// Drivers, libraries and default devices that are slow beside another, and devices that became slow
// during the run. Noise only slows, so each rule needs the slowness to last.
#include <fmt/format.h>

#include "bench/judge/claims/full_speed.hpp"
#include "bench/judge/rules/slow_device.hpp"
#include "bench/judge/speed/burn_signs.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

// Two compilers get within a factor of two of each other on the same source.
constexpr double min_share_of_other_driver = 1.0 / 3;
// A tuned BLAS gets over two thirds of our rate, and one that has fallen back to SSE under a third.
constexpr double min_share_of_own_kernels = 0.4;
constexpr int64_t min_size_to_judge_library = 512;
// A laptop that ends its boost can lose a third. A healthy device loses no more.
constexpr double faulty_fall_ratio = 0.6;
// A default GPU that is less far behind the best one is no surprise.
constexpr double min_share_of_best_device = 1.0 / 3;
// Below this, the CPU reference's threads had to share their CPUs.
constexpr double quiet_cpu_share_of_reference = 0.9;

bool host_can_be_judged(const Run& run) {
  const HostFacts& host = run.machine.host;
  // Under a quota, a driver that starts a thread for each visible CPU is stopped again and again.
  return !run.measured.reference.cpu_shares.empty() &&
         std::ranges::min(run.measured.reference.cpu_shares) >= quiet_cpu_share_of_reference / 2 &&
         median(run.measured.reference.cpu_shares) >= quiet_cpu_share_of_reference &&
         host.cpu_quota.value_or(host.allowed_cpus) >= host.allowed_cpus;
}

// If its FMA probe keeps up, a slow GEMM under a new backend may be our own kernel's doing.
Caveat caveat_of_driver(const DeviceRun& device, const DeviceRun& faster) {
  Caveat caveat = caveat_of_api(device);
  const auto own = largest_probe(device, "fma");
  const auto other = largest_probe(faster, "fma");
  caveat.excuses = !caveat.text.empty() &&
                   (!own || !other || own->rate >= min_share_of_other_driver * other->rate);
  return caveat;
}

Diagnoses slower_driver(const DeviceRun& device, const Run& run) {
  const Device& own = device.device;
  // A CPU driver without vector registers runs other kernels.
  const bool on_host = own.type == DeviceType::cpu && own.vector_width > 0 &&
                       own.backend != "cpu" && !has_fault(device) && host_can_be_judged(run);
  if (!on_host && !is_working_gpu(device)) return {};
  const DeviceRun* faster = fastest_other(run, device, best_gflops, [&](const DeviceRun& other) {
    return on_host ? other.device.backend == "cpu" : same_card(own, other.device, run.inventory);
  });
  const double gflops = best_gflops(device);
  if (faster == nullptr || gflops == 0 ||
      gflops >= min_share_of_other_driver * best_gflops(*faster))
    return {};
  return {slow_device(
      device, " is much slower than another driver on the same chip",
      fmt::format("it reached {} GFLOP/s, and {} {}", number_text(gflops),
                  device_label(faster->device), number_text(best_gflops(*faster))),
      on_host ? Caveat{"a CPU has no rating to judge that by", true}
              : first_of({caveat_of_driver(device, *faster), sharing_of(device, run)}))};
}

// Smaller products show a library's overhead more than its kernels.
bool is_large_gemm(const Case& what) {
  return what.workload == "gemm" && what.shape.size() == 3 &&
         std::ranges::min(what.shape) >= min_size_to_judge_library;
}

Diagnoses slower_library(const DeviceRun& device, const Run& run) {
  if (device.device.backend != "cpu" || !host_can_be_judged(run)) return {};
  Diagnoses found;
  Strings named;
  for (const Result& result : device.results) {
    const Result* own = find_result(device, result.what, portable);
    const auto ours = own == nullptr ? std::nullopt : estimate_of(*own);
    // Eigen is built with flopcheck, and says nothing about the machine's libraries.
    if (!ours || !estimate_of(result) || !is_large_gemm(result.what) ||
        result.implementation == "eigen" || contains(named, result.implementation)) {
      continue;
    }
    const double best = std::ranges::max(round_rates(result));
    if (best >= min_share_of_own_kernels * ours->value) continue;
    named.push_back(result.implementation);
    found.push_back(
        {device.device, result.implementation + " is much slower than this CPU allows",
         fmt::format("on {} it reached {} GFLOP/s, and flopcheck's own kernel {}",
                     case_text(result.what), number_text(best), number_text(ours->value))});
  }
  return found;
}

Caveat caveat_of_fall(const Run& run, const DeviceRun& device, const Fall& fall) {
  if (fall.drifts) return {"a shared or a hot CPU can do this", true};
  const Caveat sharing = computes_on_cpu(device) ? Caveat()
                         : !device.burn          ? sharing_of(device, run)
                         : reading(device.burn->last_state, "other_processes") > 0
                             ? Caveat{"another process was using it", true}
                             : Caveat();
  return first_of(
      {{fall.rounds < lasting_rounds ? "the run ended too soon to show that it lasts" : ""},
       {fall.recovered ? "then it recovered" : ""},
       {device.burn && has_lowered_power_limit(device.burn->last_state)
            ? "its power limit is under the default"
            : ""},
       sharing});
}

Diagnosis fallen(const Run& run, const DeviceRun& device, const Fall& fall) {
  Strings cases;
  for (const RowFall& one : fall.rows) {
    if (one.rounds > 0) cases.push_back(case_text(one.row->what));
  }
  const std::string library = fall.implementation == portable ? "" : " with " + fall.implementation;
  Diagnosis found = slow_device(
      device, fmt::format("{} fell to {:.2f}x of its speed during the run", library, fall.ratio),
      fmt::format("it {} {} of {}", fall.recovered ? "was slow for" : "stayed slow for the last",
                  device.burn ? fmt::format("{:.0f} s", slow_time_s(*device.burn, fall))
                              : counted(fall.rounds, "round"),
                  some_of(cases, 3)),
      caveat_of_fall(run, device, fall));
  if (!found.effect && fall.ratio >= faulty_fall_ratio) found.effect = Effect::inconclusive;
  return found;
}

Diagnoses fallen_speed(const DeviceRun& device, const Run& run) {
  const std::vector<Fall> falls = device.burn ? falls_in_burn(device) : falls_of(device);
  // One finding for a device: that of its deepest fall, among those that are not the machine's.
  const auto worst = std::ranges::min_element(falls, {}, [](const Fall& fall) {
    return std::tuple(fall.rounds == 0, fall.drifts, fall.recovered, fall.ratio);
  });
  if (worst == falls.end() || worst->rounds == 0 || has_fault(device)) return {};
  return {fallen(run, device, *worst)};
}

// What was measured of this device, or of its card through another backend.
const DeviceRun* measured_as(const Run& run, const Device& device) {
  const DeviceRun* found = nullptr;
  for (const DeviceRun& other : run.devices) {
    if (other.device.id == device.id) return &other;
    if (same_card(device, other.device, run.inventory)) found = &other;
  }
  return found;
}

// A GPU of this backend that would serve a program far better than `first`, which may be null.
const Device* better_device(const Run& run, const std::vector<Device>& devices,
                            const Device* first) {
  const DeviceRun* own = first == nullptr ? nullptr : measured_as(run, *first);
  if (first != nullptr && (own == nullptr || !own->verified)) return nullptr;
  const double needed =
      own == nullptr ? 0
                     : best_gflops(*own) / (is_working_gpu(*own) ? min_share_of_best_device : 1);
  for (const Device& device : devices) {
    const DeviceRun* other = measured_as(run, device);
    // A slow twin has its own finding.
    if (other != nullptr && is_working_gpu(*other) && best_gflops(*other) > needed &&
        (first == nullptr || device.name != first->name)) {
      return &device;
    }
  }
  return nullptr;
}

constexpr FindingKind speed_table[] = {
    {"driver-slower", Effect::fail, for_devices<slower_driver>, "slow",
     "One chip reaches under a third of the rate through this driver that it does through another. "
     "For a CPU it is a `warn`, and for a secondary backend too unless the FMA probe is as slow.",
     "look for a debug build, a thread limit or a profiling layer in this driver, or change its "
     "version",
     Claim::full_speed, Condition::slow},
    {"speed-fell", Effect::fail, for_devices<fallen_speed>, "slow",
     "A device fell under 60% of its speed during the run, and stayed there for three rounds. It "
     "is inconclusive under 75%, on a GPU that may be shared, or if the device recovered in a "
     "burn. It is a `warn` on a GPU that is seen to be shared, and for the CPU plugin.",
     Fix("check the device's cooling and power, and look for its errors in `sudo dmesg`; then run "
         "again",
         "check the device's cooling and power, and that a laptop is plugged in; then run again"),
     Claim::full_speed},
    {"library-slow", Effect::warn, for_devices<slower_library>, "slow",
     "On a large GEMM, a CPU library reaches under 40% of the rate of flopcheck's own kernel.",
     "upgrade the library, which may not know this CPU, and look for a variable that limits it, "
     "such as OPENBLAS_CORETYPE or MKL_ENABLE_INSTRUCTIONS"},
    {"default-device-slow", Effect::warn, nullptr, "slow",
     "A backend's first device is a CPU or much slower than another. It is a `note` for an "
     "integrated GPU, or if only another backend has the better device.",
     "select the device in the program, or hide the others with CUDA_VISIBLE_DEVICES or "
     "OCL_ICD_VENDORS"},
};

}  // namespace

Diagnoses judge_default_device(const Run& run, const std::string& backend, const Device* first,
                               const std::string& evidence) {
  const std::vector<Device> devices = devices_of(run.inventory, backend);
  const std::vector<Device> all = devices_of(run.inventory);
  const Device* better = better_device(run, devices, first);
  const bool same_backend = better != nullptr;
  const bool is_cpu = first != nullptr && first->type == DeviceType::cpu;
  if (!same_backend && is_cpu) better = better_device(run, all, first);
  if (better == nullptr) return {};
  // A hybrid laptop lists its integrated GPU first by design.
  const bool integrated =
      first != nullptr && first->type == DeviceType::gpu && first->uses_host_memory;
  return {{.subject = {Subject::backend, backend},
           .summary = "a program that takes the first " + backend + " device gets " +
                      (first == nullptr ? "none"
                       : is_cpu         ? "a CPU"
                                        : "a much slower one"),
           .evidence = fmt::format("{}, while {} (\"{}\") reached {} GFLOP/s", evidence,
                                   device_label(*better), better->name,
                                   number_text(best_gflops(*measured_as(run, *better)))),
           .fix = same_backend
                      ? ""
                      : fmt::format("install the GPU's {0} driver, if programs here use {0}",
                                    traits_of(backend).title),
           .effect = unless(same_backend && !integrated, Effect::note)}};
}

extern constexpr Topic speed_topic = {150, "Speed", speed_table};

}  // namespace flopcheck
