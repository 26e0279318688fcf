// Drivers, libraries and default devices that are slow beside another, and devices that became slow
// during the run. Noise only slows, so each rule needs the slowness to last.
#include <fmt/format.h>

#include <tuple>

#include "bench/facts/identity.hpp"
#include "bench/facts/opencl/listing.hpp"
#include "bench/verdict/burn_signs.hpp"
#include "bench/verdict/catalog.hpp"
#include "bench/verdict/evidence.hpp"
#include "bench/verdict/fall.hpp"
#include "bench/verdict/rules/slow_device.hpp"
#include "bench/verdict/sharing.hpp"

namespace flopcheck {
namespace {

// Two compilers get within a factor of two of each other on the same source.
constexpr double min_share_of_other_driver = 1.0 / 3;
// A tuned BLAS gets over two thirds of our rate, and one that has fallen back to SSE under a third.
constexpr double min_share_of_own_kernels = 0.4;
constexpr int64_t min_size_to_judge_library = 512;
constexpr double min_share_of_best_device = 1.0 / 3;
// A laptop that ends its boost can lose a third. A healthy device loses no more.
constexpr double faulty_fall_ratio = 0.6;
// Below this, the CPU reference's threads had to share their CPUs.
constexpr double quiet_cpu_share_of_reference = 0.9;

bool host_can_be_judged(const Run& run) {
  const HostFacts& host = run.machine.host;
  // Under a quota, a driver that starts a thread for each visible CPU is stopped again and again.
  return !run.reference.cpu_shares.empty() &&
         std::ranges::min(run.reference.cpu_shares) >= quiet_cpu_share_of_reference / 2 &&
         median(run.reference.cpu_shares) >= quiet_cpu_share_of_reference &&
         host.cpu_quota.value_or(host.allowed_cpus) >= host.allowed_cpus;
}

Diagnoses slower_driver(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    const Device& own = device.device;
    // A CPU driver without vector registers runs other kernels.
    const bool on_host = own.type == DeviceType::cpu && own.vector_width > 0 &&
                         own.backend != "cpu" && !has_fault(device) && host_can_be_judged(run);
    if (!on_host && !is_working_gpu(device)) continue;
    const DeviceRun* faster = fastest_other(run, device, best_gflops, [&](const DeviceRun& other) {
      return on_host ? other.device.backend == "cpu" : same_card(own, other.device, run.inventory);
    });
    const double gflops = best_gflops(device);
    if (faster == nullptr || gflops == 0 ||
        gflops >= min_share_of_other_driver * best_gflops(*faster))
      continue;
    std::string doubt = doubt_about_api(device);
    if (doubt.empty() && !on_host) doubt = doubt_about_sharing(device, run);
    Diagnosis& cause = found.emplace_back(
        slow_device(device, " is much slower than another driver on the same chip",
                    fmt::format("it reached {} GFLOP/s, and {} {}", number_text(gflops),
                                device_label(faster->device), number_text(best_gflops(*faster))),
                    doubt));
    if (on_host) cause.effect = Effect::warn;
  }
  return found;
}

// Smaller products show a library's overhead more than its kernels.
bool is_large_gemm(const Case& what) {
  return what.workload == "gemm" && what.shape.size() == 3 &&
         std::ranges::min(what.shape) >= min_size_to_judge_library;
}

Diagnoses slower_library(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    if (device.device.backend != "cpu" || !host_can_be_judged(run)) continue;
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
          {device.device.id, result.implementation + " is much slower than this CPU allows",
           fmt::format("on {} it reached {} GFLOP/s, and flopcheck's own kernel {}",
                       case_text(result.what), number_text(best), number_text(ours->value))});
    }
  }
  return found;
}

// A burn's rounds are its points.
std::string fall_time_text(const Burn& burn, const Fall& fall) {
  const std::vector<BurnPoint>& points = burn.points;
  return fmt::format("{:.0f} s",
                     points.back().time_s - points.at(points.size() - fall.rounds - 1).time_s);
}

Diagnosis fallen(const Run& run, const DeviceRun& device, const Fall& fall) {
  Strings cases;
  for (const RowFall& one : fall.rows) {
    if (one.rounds > 0) cases.push_back(case_text(one.row->what));
  }
  const std::string doubt = fall.drifts ? "a shared or a hot CPU can do this"
                            : fall.rounds < lasting_rounds
                                ? "the run ended too soon to show that it lasts"
                            : computes_on_cpu(device) ? ""
                            : device.burn ? (reading(device.burn->last_state, "other_processes") > 0
                                                 ? "another process was using it"
                                                 : "")
                                          : doubt_about_sharing(device, run);
  const std::string library = fall.implementation == portable ? "" : " with " + fall.implementation;
  Diagnosis found = slow_device(
      device, fmt::format("{} fell to {:.2f}x of its speed during the run", library, fall.ratio),
      fmt::format("it stayed slow for the last {} of {}",
                  device.burn ? fall_time_text(*device.burn, fall) : counted(fall.rounds, "round"),
                  some_of(cases, 3)),
      doubt);
  found.effect = fall.drifts                                       ? Effect::warn
                 : doubt.empty() && fall.ratio < faulty_fall_ratio ? Effect::fail
                                                                   : Effect::inconclusive;
  return found;
}

Diagnoses fallen_speed(const Run& run) {
  Diagnoses found;
  for (const DeviceRun& device : run.devices) {
    std::vector<Fall> falls = falls_of(device);
    // A burn has many short rounds, and any may be the last.
    std::erase_if(falls, [&](const Fall& fall) {
      return device.burn &&
             (fall.rounds < lasting_rounds || settled_at_power_limit(*device.burn, fall));
    });
    // One finding for a device: that of its deepest fall, among those that are not the machine's.
    const auto worst = std::ranges::min_element(falls, {}, [](const Fall& fall) {
      return std::tuple(fall.rounds == 0, fall.drifts, fall.ratio);
    });
    if (worst != falls.end() && worst->rounds > 0 && !has_fault(device))
      found.push_back(fallen(run, device, *worst));
  }
  return found;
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

Diagnoses poor_default(const Run& run) {
  Diagnoses found;
  const auto judge = [&](const std::string& backend, const Device* first, const std::string& what) {
    const Backend* own = find_backend(run.inventory, backend);
    const std::vector<Device> devices = own == nullptr ? std::vector<Device>() : devices_of(*own);
    const std::vector<Device> all = devices_of(run.inventory);
    const Device* better = better_device(run, devices, first);
    const bool same_backend = better != nullptr;
    if (!same_backend && first != nullptr && first->type == DeviceType::cpu)
      better = better_device(run, all, first);
    if (better == nullptr) return;
    found.push_back(
        {.subject = backend,
         .summary = "a program that takes the first " + backend + " device gets " +
                    (first == nullptr                 ? "none"
                     : first->type == DeviceType::cpu ? "a CPU"
                                                      : "a much slower one"),
         .evidence =
             fmt::format("{}, while {} (\"{}\") reached {} GFLOP/s", what, device_label(*better),
                         better->name, number_text(best_gflops(*measured_as(run, *better)))),
         .fix = same_backend ? "" : "install the GPU's OpenCL driver, if programs here use OpenCL",
         // A hybrid laptop lists its integrated GPU first by design.
         .effect = unless(same_backend && !(first != nullptr && first->type == DeviceType::gpu &&
                                            first->uses_host_memory),
                          Effect::note)});
  };
  const std::vector<Device> devices = devices_of(run.inventory);
  const auto ordinal_0 = std::ranges::find(devices, "cuda:0", &Device::handle);
  if (ordinal_0 != devices.end())
    judge("cuda", &*ordinal_0, "ordinal 0 is \"" + ordinal_0->name + "\"");

  const Listing* listing = ordinary_listing(run.machine);
  if (listing == nullptr || listing->platforms.empty()) return found;
  const Platform& platform = listing->platforms.front();
  const std::string what = "the first platform is " + platform.name + ", with ";
  if (platform.devices.empty()) judge("opencl", nullptr, what + "no device");
  const auto first = std::ranges::find_if(devices, [&](const Device& device) {
    return device.backend == "opencl" && !platform.devices.empty() &&
           device.name == platform.devices.front();
  });
  if (first != devices.end()) judge("opencl", &*first, what + "\"" + first->name + "\"");
  return found;
}

constexpr FindingKind speed_table[] = {
    {"driver-slower", Effect::fail, slower_driver, "slow",
     "One chip reaches under a third of the rate through this driver that it does through another. "
     "For Vulkan it is a `warn`.",
     "look for a debug build, a thread limit or a profiling layer in this driver, or change its "
     "version"},
    {"speed-fell", Effect::fail, fallen_speed, "slow",
     "A device fell under 60% of its speed during the run, and stayed there for three rounds. "
     "Under 75%, or on a GPU that may be shared, it is inconclusive. For the CPU plugin's "
     "kernels and libraries it is a `warn`.",
     "check the device's cooling and power, and look for its errors in `sudo dmesg`; then run "
     "again"},
    {"library-slow", Effect::warn, slower_library, "slow",
     "On a large GEMM, a CPU library reaches under 40% of the rate of flopcheck's own kernel.",
     "upgrade the library, which may not know this CPU, and look for a variable that limits it, "
     "such as OPENBLAS_CORETYPE or MKL_ENABLE_INSTRUCTIONS"},
    {"default-device-slow", Effect::warn, poor_default, "slow",
     "The first platform's first device, or CUDA's ordinal 0, is a CPU or much slower than "
     "another. It is a `note` for an integrated GPU, or if only another backend has the better "
     "device.",
     "select the device in the program, or hide the others with CUDA_VISIBLE_DEVICES or "
     "OCL_ICD_VENDORS"},
};

}  // namespace

Topic speed_topic() {
  return {150, "Speed", speed_table};
}

}  // namespace flopcheck
