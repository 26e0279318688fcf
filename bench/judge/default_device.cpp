#include "bench/judge/default_device.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

constexpr double min_share_of_best_device = 1.0 / 3;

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

}  // namespace

Diagnoses judge_default_device(const Run& run, const std::string& backend, const Device* first,
                               const std::string& evidence) {
  const Backend* own = find_backend(run.inventory, backend);
  const std::vector<Device> devices = own == nullptr ? std::vector<Device>() : devices_of(*own);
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

}  // namespace flopcheck
