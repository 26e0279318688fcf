#include "bench/measure/workers/driver_checks.hpp"

#include "backends/opencl/doctor/intel_runtime.hpp"
#include "backends/opencl/doctor/listing.hpp"
#include "backends/vulkan/doctor/listing.hpp"
#include "backends/vulkan/manifests/drivers.hpp"
#include "backends/vulkan/manifests/layers.hpp"
#include "bench/children/protocol.hpp"
#include "bench/machine/driver_libraries.hpp"
#include "bench/os/clock.hpp"

namespace flopcheck {
namespace {

// Each holds a driver or two, of a few hundred megabytes.
constexpr size_t max_experiments = 12;
// For a driver check whose time ran out while we waited for another.
constexpr double last_wait_s = 0.2;
// A verdict does not wait longer for a large journal.
constexpr double max_log_wait_s = 3;

std::string cuda_request(const char* library, bool unmasked = false) {
  return json_line({{"op", "cuda"}, {"library", library}, {"unmasked", unmasked}});
}

std::string vulkan_request(const Properties& variables, const Strings& unset = {}) {
  return json_line({{"op", "vulkan"}, {"set", variables}, {"unset", unset}});
}

std::string plain_request(const char* op) {
  return json_line({{"op", op}});
}

// Starting CUDA on every GPU of a shared node is slow, so it is done only to answer a question.
bool mask_is_in_question(const Machine& machine) {
  const auto mask = machine.variables.find("CUDA_VISIBLE_DEVICES");
  if (mask == machine.variables.end() || machine.cuda.outcome != Outcome::ok ||
      !machine.cuda.load_error.empty()) {
    return false;
  }
  const std::vector<NvidiaGpu>& all = machine.nvml.gpus;
  return machine.cuda.gpus.size() < std::max<size_t>(split(mask->second, ",-").size(), 1) ||
         std::ranges::any_of(all, [&](const NvidiaGpu& gpu) { return gpu.name != all[0].name; });
}

}  // namespace

DriverChecks::Check::Check(const std::string& request, Attempt* its_attempt,
                           std::function<void(const std::string&)> take_reply)
    : process("flopcheck-scout"),
      attempt(its_attempt),
      take(std::move(take_reply)),
      start_s(now_s()) {
  process.tell(request);
}

template <typename Value>
void DriverChecks::send(const std::string& request, Value& into) {
  Attempt* attempt = nullptr;
  if constexpr (std::is_base_of_v<Attempt, Value>) attempt = &into;
  try {
    checks_.emplace_back(request, attempt, [&into](const std::string& line) {
      const RawJson answer = RawJson::parse(line, nullptr, false);
      if (!answer.contains("reply")) throw Failure(Outcome::error, "gave a garbled answer");
      into = from_stored<Value>(answer["reply"]);
    });
  } catch (const Failure& failure) {
    if (attempt != nullptr) *attempt = {true, failure.outcome(), failure.what()};
  }
}

DriverChecks::DriverChecks(Machine& machine, Reach reach, double timeout_s)
    : machine_(machine), reach_(reach), timeout_s_(timeout_s) {
  send(plain_request("affinity"), machine.affinity);
  if (reach.opencl) send_listing("", by_system(cpp_runtime, ""));
  if (reach.vulkan) send_vulkan_listings();
  if (!reach.cuda) return;
  send(cuda_request(cuda_library), machine.cuda);
  send(plain_request("nvml"), machine.nvml);
  const Library* driver = found_library(machine.libraries, cuda_library);
  const Library* unversioned = found_library(machine.libraries, "libcuda.so");
  if (unversioned != nullptr &&
      (driver == nullptr || driver->real_path != unversioned->real_path)) {
    send(cuda_request("libcuda.so"), machine.cuda_unversioned);
  }
}

void DriverChecks::send_listing(const std::string& driver, const std::string& beside) {
  send(json_line({{"op", "opencl"}, {"driver", driver}, {"beside", beside}}),
       listings_.emplace_back());
  // The reply repeats these, if there is one.
  listings_.back().driver = driver;
  listings_.back().beside = beside;
}

void DriverChecks::finish(const Inventory& inventory) {
  collect();
  // Starting CUDA may have created nodes.
  if (reach_.any()) send(plain_request("nodes"), machine_.nodes);
  if (reach_.cuda && mask_is_in_question(machine_)) {
    send(cuda_request(cuda_library, true), machine_.cuda_unmasked);
  }
  send_layer_experiments(inventory);
  for (const bool in_pairs : {false, true}) {
    send_experiments(inventory, in_pairs);
    collect();
  }
  for (const Driver* driver : opencl_drivers_named("intel-gpu", machine_, inventory)) {
    const auto icd = std::ranges::find(machine_.icds, driver->key, &Icd::key);
    if (driver->outcome == Outcome::absent && icd != machine_.icds.end())
      machine_.intel_runtime_version = read_intel_runtime_version(icd->real_path);
  }
}

void DriverChecks::read_kernel_log() {
  if (!reach_.any() || !has_card_to_log(machine_)) return;
  timeout_s_ = std::min(timeout_s_, max_log_wait_s);
  send(plain_request("log"), machine_.kernel_log);
  collect();
  // Only amdgpu tells of a hang or a reset without naming the card.
  const auto& pci = machine_.pci;
  if (!machine_.kernel_log || std::ranges::count(pci, "amdgpu", &PciDevice::driver) != 1) return;
  for (KernelEvent& event : *machine_.kernel_log) {
    if (event.address.empty() &&
        contains(std::array{EventKind::hang, EventKind::reset, EventKind::failed_reset},
                 event.kind))
      event.address = std::ranges::find(pci, "amdgpu", &PciDevice::driver)->address;
  }
}

// A driver that works alone and not in an ordinary program is tried beside the C++ runtime and, if
// that was not the cause, beside each other driver.
void DriverChecks::send_experiments(const Inventory& inventory, bool in_pairs) {
  // Its loader cannot be kept to one driver.
  if (this_system == System::windows) return;
  for (const Driver* driver : lost_drivers(machine_, inventory)) {
    if (!in_pairs) {
      send_listing(driver->key, cpp_runtime);
      continue;
    }
    if (spoiling_experiment(machine_, *driver) != nullptr) continue;
    for (const Icd& other : machine_.loader.loads) {
      if (checks_.size() < max_experiments && !registers(other, *driver, machine_)) {
        send_listing(driver->key, other.library);
      }
    }
  }
}

void DriverChecks::send_vulkan_listings() {
  VulkanFacts& vulkan = machine_.vulkan;
  const bool masked = std::ranges::any_of(vulkan_choosing_variables, [&](const std::string& name) {
    return machine_.variables.contains(name);
  });
  if (vulkan.loader.path.empty() || (vulkan.drivers.empty() && !masked)) return;
  send(vulkan_request({}), vulkan.ordinary);
  if (masked) send(vulkan_request({}, vulkan_choosing_variables), vulkan.unmasked);
}

void DriverChecks::send_layer_experiments(const Inventory& inventory) {
  VulkanFacts& vulkan = machine_.vulkan;
  if (vulkan.layers.empty() || !is_spoilt(vulkan.ordinary, inventory)) return;
  send(vulkan_request(layers_turned_off(vulkan.layers)), vulkan.without_layers);
  for (VulkanLayer& layer : vulkan.layers) {
    if (checks_.size() < max_experiments)
      send(vulkan_request(layers_turned_off(vulkan.layers, layer.name)), layer.alone);
  }
}

void DriverChecks::collect() {
  for (Check& check : checks_) {
    Attempt ignored;
    Attempt& attempt = check.attempt == nullptr ? ignored : *check.attempt;
    try {
      check.take(check.process.answer(std::max(check.start_s + timeout_s_ - now_s(), last_wait_s)));
    } catch (const Failure& failure) {
      attempt.outcome = failure.outcome();
      attempt.detail =
          (failure.outcome() == Outcome::timeout ? "gave no answer in time" : failure.what()) +
          printed_words(check.process.output());
    }
    attempt.tried = true;
  }
  for (const NvidiaStart* start : {&machine_.cuda, &machine_.nvml}) {
    const auto check = std::ranges::find(checks_, start, &Check::attempt);
    if (check != checks_.end() && !start->gpus.empty())
      holding_driver_.splice(holding_driver_.end(), checks_, check);
  }
  checks_.clear();
  machine_.listings.assign(listings_.begin(), listings_.end());
}

}  // namespace flopcheck
