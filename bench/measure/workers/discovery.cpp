#include "bench/measure/workers/discovery.hpp"

#include "bench/machine/host/own_names.hpp"
#include "bench/machine/rating.hpp"
#include "bench/os/host.hpp"

namespace flopcheck {
namespace {

PluginState state_after(Outcome outcome, bool loaded) {
  if (outcome == Outcome::exhausted) return PluginState::failed;
  if (outcome == Outcome::absent) return PluginState::no_runtime;
  // No driver has run yet, so a crash while loading means a damaged file.
  const bool machines_fault = loaded ? is_fault(outcome) : outcome == Outcome::error;
  return machines_fault ? PluginState::failed : PluginState::unloadable;
}

// A driver may offer 16-bit products on a chip without matrix units, and emulate them.
void settle_16_bit(const Backend& backend, DeviceClaims& device) {
  if (!matrix_units_of(device).exist.value_or(true)) {
    device.has_f16 = device.has_bf16 = false;
    device.why_no_16_bit = "its chip has no matrix units";
  } else if (!has_16_bit(device) && device.why_no_16_bit.empty()) {
    device.why_no_16_bit = "flopcheck has no 16-bit kernels for " + backend.name;
  }
}

void list_driver(const Backend& backend, Driver& driver, const WorkerOptions& options) {
  std::optional<WorkerClient> worker;
  try {
    worker.emplace(options).load(backend.plugin_path);
    for (const DeviceClaims& claims : worker->list_devices(driver.key)) {
      Device device;
      static_cast<DeviceClaims&>(device) = claims;
      settle_16_bit(backend, device);
      device.index_in_driver = static_cast<uint32_t>(driver.devices.size());
      driver.devices.push_back(device);
    }
    if (driver.devices.empty()) throw Failure(Outcome::absent, "the driver offers no device");
    // The file that registers a driver can have any name; the driver itself knows better.
    if (!driver.devices.front().driver.empty()) driver.name = driver.devices.front().driver;
  } catch (const Failure& failure) {
    if (failure.outcome() == Outcome::bad_setting) throw UsageError(failure.what());
    set_failure(driver, failure);
    // A driver that refuses a card may give its reason only on standard error.
    if (driver.outcome == Outcome::absent)
      driver.detail += printed_words(worker->process().output());
  }
}

}  // namespace

void load_backend(Backend& backend, const WorkerOptions& options) {
  if (backend.state != PluginState::not_asked) return;
  bool loaded = false;
  try {
    WorkerClient worker(options);
    const PluginFacts facts = worker.load(backend.plugin_path);
    if (facts.backend != backend.name) {
      throw Failure(Outcome::unsupported,
                    backend.plugin_path + " holds the backend '" + facts.backend + "'");
    }
    loaded = true;
    backend.offers = facts.offers;
    backend.drivers = worker.list_drivers();
    backend.state = PluginState::loaded;
  } catch (const Failure& failure) {
    backend.detail = failure.what();
    backend.failure = failure.code();
    backend.state = state_after(failure.outcome(), loaded);
  }
}

void list_devices(Backend& backend, const WorkerOptions& options,
                  const std::function<void(const std::string&)>& starting) {
  const Cleaner clean = own_cleaner();
  for (Driver& driver : backend.drivers) {
    starting(backend.name + " (" + driver.name + ")");
    list_driver(backend, driver, options);
    // Ids are made of these, and must be the same in a live run and in a file.
    driver.name = clean(driver.name);
    for (Device& device : driver.devices) {
      for (std::string* text : {&device.driver, &device.name, &device.hardware_id})
        *text = clean(*text);
    }
  }
  assign_ids(backend);
}

Availability check_availability(const Device& device, const WorkerOptions& options) {
  Availability now{.refusal = device.unsupported, .free_bytes = device.memory_bytes};
  if (device.uses_host_memory) now.free_bytes = std::min(now.free_bytes, free_memory_bytes());
  if (!now.refusal.empty()) return now;
  try {
    WorkerClient worker(options);
    worker.open(device);
    Properties state = worker.read_state();
    now.in_use = parse_count(state["other_processes"]) > 0;
    if (const auto free = parse_count(state["free_memory_bytes"]))
      now.free_bytes = std::min<uint64_t>(now.free_bytes, *free);
  } catch (const Failure& failure) {
    now.refusal = failure.what();
    // A driver that lists a device and declines to open it has given it to one process alone.
    now.in_use =
        failure.outcome() == Outcome::exhausted || failure.outcome() == Outcome::unsupported;
  }
  return now;
}

}  // namespace flopcheck
