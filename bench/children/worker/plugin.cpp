#include "bench/children/worker/plugin.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <cstring>

#include "bench/children/worker/stopwatch.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/os/shared_library.hpp"

namespace flopcheck {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// Later members are optional.
constexpr size_t required_table_bytes =
    offsetof(FlopcheckPlugin, read_telemetry) + sizeof FlopcheckPlugin::read_telemetry;

std::string text_of(const char* text) {
  return text == nullptr ? "" : text;
}

// Copies as much of a size-prefixed struct as both sides know.
template <typename Struct>
Struct known_part(const Struct* from) {
  Struct known{};
  std::memcpy(&known, from, std::min(from->struct_size, sizeof known));
  return known;
}

void collect_pair(void* pairs, const char* key, const char* value) {
  static_cast<Pairs*>(pairs)->emplace_back(text_of(key), text_of(value));
}

void collect_device(void* devices, const FlopcheckDevice* reported) {
  const FlopcheckDevice device = known_part(reported);
  const auto claim = [](const char* text) { return text_of(text).substr(0, max_claim_bytes); };
  const auto type = device.type == FLOPCHECK_DEVICE_GPU ? DeviceType::gpu : DeviceType::accelerator;
  const bool may_omit_units = device.type != FLOPCHECK_DEVICE_CPU && device.vector_width == 0;
  static_cast<std::vector<DeviceClaims>*>(devices)->push_back(
      {.driver = claim(device.driver),
       .driver_version = claim(device.driver_version),
       .name = claim(device.name),
       .type = device.type == FLOPCHECK_DEVICE_CPU ? DeviceType::cpu : type,
       .hardware_id = claim(device.hardware_id),
       .pci_address = claim(device.pci_address),
       .architecture = claim(device.architecture),
       .unsupported = claim(device.unsupported),
       .memory_bytes = device.memory_bytes,
       .max_buffer_bytes = device.max_buffer_bytes,
       .local_memory_bytes = device.local_memory_bytes,
       .compute_units = std::clamp(device.compute_units, may_omit_units ? 0U : 1U, 1024U),
       .max_group_size = device.max_group_size,
       .vector_width = device.vector_width,
       .uses_host_memory = device.uses_host_memory != 0,
       .vendor_id = device.vendor_id,
       .clock_khz = device.clock_khz,
       .has_f64 = (device.features & FLOPCHECK_FEATURE_F64) != 0,
       .memory_bytes_per_s = device.memory_bytes_per_s,
       .max_loop_steps = device.max_loop_steps,
       .watchdog_ms = device.watchdog_ms,
       .has_f16 = (device.features & FLOPCHECK_FEATURE_F16) != 0,
       .has_bf16 = (device.features & FLOPCHECK_FEATURE_BF16) != 0,
       .why_no_16_bit = claim(device.why_no_16_bit)});
}

// The result points into both arguments.
FlopcheckKernel kernel_of(const Schedule& schedule, const std::string& name) {
  return {.struct_size = sizeof(FlopcheckKernel),
          .name = name.c_str(),
          .schedule = schedule.name.c_str(),
          .parameters = schedule.parameters.c_str(),
          .source = schedule.source,
          .group_size = schedule.traits->group_size(schedule)};
}

template <typename... Pointers>
bool all_set(Pointers... pointers) {
  return (... && (pointers != nullptr));
}

}  // namespace

Plugin::Plugin(const std::string& path) {
  const OpenLibrary library(path);
  if (const std::string& reason = library.error(); !reason.empty()) {
    if (mentions(reason, path)) throw Failure(Outcome::unsupported, reason);
    const bool installed = reason.find("No such file") == std::string::npos;
    throw Failure(installed ? Outcome::error : Outcome::absent, reason);
  }
  const auto entry =
      reinterpret_cast<decltype(&flopcheck_plugin)>(library.find("flopcheck_plugin"));
  const FlopcheckPlugin* table = entry == nullptr ? nullptr : entry();
  if (table == nullptr) throw Failure(Outcome::unsupported, path + " is not a flopcheck plugin");
  table_ = known_part(table);
  if (table_.abi_version != FLOPCHECK_ABI_VERSION) {
    throw Failure(Outcome::unsupported,
                  fmt::format("{} has ABI version {}, and this flopcheck reads version {}", path,
                              table_.abi_version, FLOPCHECK_ABI_VERSION));
  }
  const FlopcheckPlugin& t = table_;
  if (t.struct_size < required_table_bytes ||
      !all_set(t.backend, t.libraries, t.last_error, t.list_drivers, t.list_devices, t.open,
               t.close, t.allocate, t.release_buffer, t.write, t.read, t.prepare_kernel,
               t.prepare_routine, t.release_step, t.submit, t.poll, t.wait, t.read_telemetry)) {
    throw Failure(Outcome::unsupported, path + " has an incomplete table of functions");
  }
}

void Plugin::check(FlopcheckStatus status) const {
  if (status == FLOPCHECK_OK) return;
  Outcome outcome = Outcome::error;
  if (status == FLOPCHECK_UNSUPPORTED) outcome = Outcome::unsupported;
  if (status == FLOPCHECK_OUT_OF_MEMORY) outcome = Outcome::exhausted;
  if (status == FLOPCHECK_ABSENT) outcome = Outcome::absent;
  if (status == FLOPCHECK_BAD_SETTING) outcome = Outcome::bad_setting;
  if (status == FLOPCHECK_WRONG_RESULT) outcome = Outcome::wrong_result;
  throw last_failure(outcome);
}

Failure Plugin::last_failure(Outcome outcome, const std::string& prefix) const {
  const std::string detail = prefix + text_of(table_.last_error());
  const char* call = nullptr;
  FailureCode code;
  if (table_.last_error_code != nullptr)
    table_.last_error_code(&call, &code.code, &code.error_number);
  code.call = text_of(call);
  if (call != nullptr) code.api = table_.backend;
  return {outcome, detail, code};
}

Pairs Plugin::list_drivers() const {
  Pairs drivers;
  check(table_.list_drivers(collect_pair, &drivers));
  return drivers;
}

std::vector<DeviceClaims> Plugin::list_devices(const std::string& driver_key) const {
  std::vector<DeviceClaims> devices;
  check(table_.list_devices(driver_key.c_str(), collect_device, &devices));
  return devices;
}

Held<FlopcheckSession> Plugin::open(const std::string& driver_key, uint32_t index,
                                    bool for_16_bit) const {
  const auto opening =
      for_16_bit && table_.open_for_16_bit != nullptr ? table_.open_for_16_bit : table_.open;
  FlopcheckSession* session = nullptr;
  const FlopcheckStatus status = opening(driver_key.c_str(), index, &session);
  if (status == FLOPCHECK_ABSENT) throw last_failure(Outcome::error, "the device has vanished: ");
  check(status);
  return {session, table_.close};
}

Offers Plugin::offers() const {
  return {split(table_.libraries, " "), split(text_of(table_.standard_libraries), " "),
          table_.run_check == nullptr ? Strings() : split(text_of(table_.checks), " ")};
}

Held<FlopcheckBuffer> OpenDevice::allocate(uint64_t bytes) const {
  FlopcheckBuffer* buffer = nullptr;
  plugin.check(plugin->allocate(session.get(), bytes, &buffer));
  return {buffer, plugin->release_buffer};
}

Held<FlopcheckStep> OpenDevice::prepare_kernel(const Schedule& schedule, const std::string& name,
                                               const std::vector<FlopcheckArgument>& arguments,
                                               int64_t groups) const {
  FlopcheckKernel kernel = kernel_of(schedule, name);
  kernel.arguments = arguments.data();
  kernel.argument_count = static_cast<uint32_t>(arguments.size());
  kernel.group_count = static_cast<uint32_t>(groups);
  FlopcheckStep* step = nullptr;
  plugin.check(plugin->prepare_kernel(session.get(), &kernel, &step));
  return {step, plugin->release_step};
}

uint64_t OpenDevice::read_spills(const Schedule& schedule, const std::string& name) const {
  const FlopcheckKernel kernel = kernel_of(schedule, name);
  uint64_t amount = 0;
  if (plugin->read_spills != nullptr)
    plugin.check(plugin->read_spills(session.get(), &kernel, &amount));
  return amount;
}

void OpenDevice::submit(const Steps& steps, uint32_t repeats) const {
  plugin.check(
      plugin->submit(session.get(), steps.data(), static_cast<uint32_t>(steps.size()), repeats));
}

bool OpenDevice::is_done() const {
  uint32_t done = 0;
  plugin.check(plugin->poll(session.get(), &done));
  return done != 0;
}

double OpenDevice::wait() const {
  double device_s = NAN;
  plugin.check(plugin->wait(session.get(), &device_s));
  return device_s;
}

CheckResult OpenDevice::run_check(const std::string& name) const {
  double value = 0;
  const char* unit = nullptr;
  const Stopwatch stopwatch;
  plugin.check(plugin->run_check(session.get(), name.c_str(), &value, &unit));
  const Sample call = stopwatch.read();
  const auto known = enum_named<Unit>(text_of(unit));
  if (!known)
    throw Failure(Outcome::error, "the check gave the unknown unit '" + text_of(unit) + "'");
  return {value, *known, call};
}

Properties OpenDevice::read_telemetry() const {
  Pairs pairs;
  plugin.check(plugin->read_telemetry(session.get(), collect_pair, &pairs));
  return {pairs.begin(), pairs.end()};
}

Properties OpenDevice::read_programs() const {
  Pairs pairs;
  if (all_set(plugin->read_programs, plugin->reuse_program))
    plugin.check(plugin->read_programs(session.get(), collect_pair, &pairs));
  return {pairs.begin(), pairs.end()};
}

void OpenDevice::reuse_programs(const Properties& programs) const {
  for (const auto& [name, text] : programs)
    plugin.check(plugin->reuse_program(session.get(), name.c_str(), text.c_str()));
}

Properties OpenDevice::read_sensors() const {
  Properties readings = read_telemetry();
  readings.merge(read_pcie_path(claims.pci_address));
  readings.merge(read_gpu_sensors(claims.pci_address));
  return readings;
}

}  // namespace flopcheck
