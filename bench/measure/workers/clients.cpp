#include "bench/measure/workers/clients.hpp"

#include <cmath>

#include "bench/children/protocol.hpp"
#include "bench/measure/workers/installation.hpp"
#include "bench/os/system.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

constexpr const char* running = "running a kernel";
// Our own load makes a window four times as long, and a busy host many times longer again.
constexpr double max_window_stretch = 120;

// The time that a slow host needs to fill or check a case's buffers.
double buffer_handling_s(const Case& what) {
  constexpr double min_elements_per_s = 2e7;
  return std::floor(demand_of(what).bytes / sizeof(float) / min_elements_per_s);
}

Failure failure_of(const ProcessError& error) {
  if (error.kind == ProcessError::Kind::timeout) return {Outcome::timeout, error.what()};
  if (error.kind == ProcessError::Kind::crashed)
    return {Outcome::crashed, error.what(), {.signal = error.number}};
  return {Outcome::error, error.what(), {.error_number = error.number}};
}

// `doing` completes "the worker died while ...".
RawJson round_trip(Child& process, const RawJson& request, const WorkerOptions& options,
                   const char* doing) {
  const Output& output = process.output();
  RawJson answer;
  try {
    process.tell(json_line(request));
    answer = RawJson::parse(process.answer(options.timeout_s), nullptr, false);
  } catch (const Failure& failure) {
    throw Failure(
        failure.outcome(),
        std::string("the worker ") + failure.what() + " while " + doing + printed_words(output),
        failure.code());
  }
  if (answer.contains("outcome")) {
    throw Failure(outcome_named(answer.value("outcome", "")), answer.value("detail", ""),
                  from_stored<FailureCode>(answer.value("code", RawJson::object())));
  }
  if (!answer.contains("reply")) {
    throw Failure(Outcome::error, std::string("the worker's answer was garbled while ") + doing);
  }
  if (!output.out.empty() && !options.may_print) {
    throw Failure(Outcome::printed, std::string("the driver printed on standard output while ") +
                                        doing + printed_words({output.out}));
  }
  return answer["reply"];
}

}  // namespace

Child::Child(const char* program, const ScopedVariables& /*variables*/) try
    : Process(parts_folder() + "/" + program + program_suffix) {
} catch (const ProcessError& error) {
  throw failure_of(error);
}

std::string Child::answer(double timeout_s) try {
  return await(timeout_s);
} catch (const ProcessError& error) {
  throw failure_of(error);
}

Failure unusable_answer(const std::exception& error) {
  return {Outcome::error,
          std::string("its answer could not be used: ") + error.what(),
          {.error_number = error_number_of(error)}};
}

WorkerClient::WorkerClient(const WorkerOptions& options)
    : options_(options), process_("flopcheck-worker", ScopedVariables(options.variables)) {}

RawJson WorkerClient::ask(const char* op, const char* doing, RawJson request, double extra_s) {
  request["op"] = op;
  return round_trip(process_, request, {options_.timeout_s + extra_s, options_.may_print}, doing);
}

PluginFacts WorkerClient::load(const std::string& plugin_path) {
  const RawJson reply = ask("load", "loading the plugin", {{"path", plugin_path}});
  return {reply.at("backend"), reply.at("offers")};
}

std::vector<Driver> WorkerClient::list_drivers() {
  std::vector<Driver> drivers;
  for (const RawJson& pair : ask("drivers", "looking for drivers", {}))
    drivers.push_back({.key = pair.at(0), .name = pair.at(1)});
  return drivers;
}

std::vector<DeviceClaims> WorkerClient::list_devices(const std::string& driver_key) {
  return from_stored<std::vector<DeviceClaims>>(
      ask("devices", "listing devices", {{"driver", driver_key}}));
}

void WorkerClient::open(const Device& device, const Properties& programs, bool for_16_bit) {
  load(device.plugin_path);
  ask("open", "opening the device",
      {{"driver", device.driver_key},
       {"index", device.index_in_driver},
       {"claims", to_stored<DeviceClaims>(device)},
       {"programs", programs},
       {"for_16_bit", for_16_bit}});
}

Properties WorkerClient::read_programs() {
  return ask("programs", "reading its compiled kernels", {});
}

Preparation WorkerClient::prepare_unverified(const Case& what, const std::string& implementation,
                                             const std::string& schedule) {
  buffers_s_ = buffer_handling_s(what);
  return ask(
      "prepare", "compiling kernels and copying inputs",
      {{"case", to_stored(what)}, {"implementation", implementation}, {"schedule", schedule}},
      buffers_s_);
}

Preparation WorkerClient::prepare(const Case& what, const std::string& implementation,
                                  const std::string& schedule) {
  Preparation preparation = prepare_unverified(what, implementation, schedule);
  try {
    ask("reference", "computing the right answer", {},
        std::max(min_own_timeout_s - options_.timeout_s, 0.0));
  } catch (const Failure& failure) {
    if (failure.outcome() != Outcome::timeout) throw;
    throw Failure(Outcome::too_slow,
                  "computing the right answer on the CPU takes longer than the timeout");
  }
  return preparation;
}

Sample WorkerClient::warm_up(uint32_t repeats) {
  return ask("warm_up", running, {{"repeats", repeats}});
}

Sample WorkerClient::time_unverified(uint32_t repeats) {
  return ask("time", running, {{"repeats", repeats}});
}

Sample WorkerClient::measure(uint32_t repeats, double window_s, const std::vector<int>& cpus) {
  return ask("measure", running, {{"repeats", repeats}, {"sleeping", window_s > 0}, {"cpus", cpus}},
             buffers_s_ + max_window_stretch * window_s);
}

Properties WorkerClient::read_telemetry(uint32_t repeats, double after_s) {
  return ask("telemetry", "reading telemetry", {{"repeats", repeats}, {"after_s", after_s}});
}

Properties WorkerClient::read_state() {
  return ask("state", "reading telemetry", {});
}

double WorkerClient::time_transfers() {
  return ask("transfers", "copying buffers", {}, buffers_s_);
}

CheckResult WorkerClient::run_check(const std::string& name) {
  return ask("check", "running a check", {{"name", name}});
}

Strings WorkerClient::loaded_libraries() {
  return ask("libraries", "listing its libraries", {});
}

void WorkerClient::check_for_stuck_bits() {
  ask("stuck_bits", "copying buffers", {}, buffers_s_);
}

BurnSlice WorkerClient::check_launches(const Case& what) {
  return ask("check_launches", running, {{"case", to_stored(what)}}, max_checking_s);
}

// The worker also computes the right answer, so it handles the buffers twice.
BurnLoad WorkerClient::add_load(size_t load, const Case& what, const std::string& implementation) {
  return ask("add_load", "preparing its load",
             {{"load", load}, {"case", to_stored(what)}, {"implementation", implementation}},
             2 * buffer_handling_s(what));
}

BurnSlice WorkerClient::burn(size_t load, double seconds, bool reads_sensors) {
  return ask("burn", running, {{"load", load}, {"seconds", seconds}, {"sensors", reads_sensors}});
}

void WorkerClient::add_memory_test(uint64_t bytes) {
  ask("add_memory", "allocating memory", {{"bytes", bytes}});
}

MemoryTest WorkerClient::test_memory(double seconds) {
  return ask("memory", "testing its memory", {{"seconds", seconds}});
}

Properties WorkerClient::read_sensors() {
  return ask("sensors", "reading telemetry", {});
}

CpuLoad::CpuLoad()
    : process_("flopcheck-control"),
      cpus_(round_trip(process_, {{"op", "load"}}, {min_own_timeout_s, true}, "occupying the CPUs")
                .get<std::vector<int>>()) {}

}  // namespace flopcheck
