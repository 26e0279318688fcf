#include "bench/measure/workers/clients.hpp"

#include <cmath>

#include "bench/children/protocol.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// Filling and checking buffers is our work too, and a slow host does at least this much of it.
constexpr double min_elements_per_s = 2e7;

// `doing` completes "the worker died while ...".
RawJson ask(Child& process, const RawJson& request, const WorkerOptions& options,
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

Failure unusable_answer(const std::exception& error) {
  return {Outcome::error,
          std::string("its answer could not be used: ") + error.what(),
          {.error_number = error_number_of(error)}};
}

WorkerClient::WorkerClient(const WorkerOptions& options)
    : options_(options),
      case_options_(options),
      process_("flopcheck-worker", ScopedVariables(options.variables)) {}

PluginFacts WorkerClient::load(const std::string& plugin_path) {
  const RawJson reply =
      ask(process_, {{"op", "load"}, {"path", plugin_path}}, options_, "loading the plugin");
  return {reply.at("backend"), reply.at("offers")};
}

std::vector<Driver> WorkerClient::list_drivers() {
  std::vector<Driver> drivers;
  for (const RawJson& pair : ask(process_, {{"op", "drivers"}}, options_, "looking for drivers")) {
    drivers.push_back({.key = pair.at(0), .name = pair.at(1)});
  }
  return drivers;
}

std::vector<DeviceClaims> WorkerClient::list_devices(const std::string& driver_key) {
  return from_stored<std::vector<DeviceClaims>>(
      ask(process_, {{"op", "devices"}, {"driver", driver_key}}, options_, "listing devices"));
}

void WorkerClient::open(const Device& device, const Properties& programs) {
  load(device.plugin_path);
  ask(process_,
      {{"op", "open"},
       {"driver", device.driver_key},
       {"index", device.index_in_driver},
       {"claims", to_stored<DeviceClaims>(device)},
       {"programs", programs}},
      options_, "opening the device");
}

Properties WorkerClient::read_programs() {
  return ask(process_, {{"op", "programs"}}, options_, "reading its compiled kernels");
}

Preparation WorkerClient::prepare_unverified(const Case& what, const std::string& implementation,
                                             const std::string& schedule) {
  const double elements = demand_of(what).bytes / sizeof(float);
  case_options_.timeout_s = options_.timeout_s + std::floor(elements / min_elements_per_s);
  return ask(process_,
             {{"op", "prepare"},
              {"case", to_stored(what)},
              {"implementation", implementation},
              {"schedule", schedule}},
             case_options_, "compiling kernels and copying inputs");
}

Preparation WorkerClient::prepare(const Case& what, const std::string& implementation,
                                  const std::string& schedule) {
  Preparation preparation = prepare_unverified(what, implementation, schedule);
  try {
    ask(process_, {{"op", "reference"}},
        {std::max(options_.timeout_s, min_own_timeout_s), options_.may_print},
        "computing the right answer");
  } catch (const Failure& failure) {
    if (failure.outcome() != Outcome::timeout) throw;
    throw Failure(Outcome::too_slow,
                  "computing the right answer on the CPU takes longer than --timeout");
  }
  return preparation;
}

Sample WorkerClient::warm_up(uint32_t repeats) {
  return ask(process_, {{"op", "warm_up"}, {"repeats", repeats}}, options_, "running a kernel");
}

Sample WorkerClient::time_unverified(uint32_t repeats) {
  return ask(process_, {{"op", "time"}, {"repeats", repeats}}, options_, "running a kernel");
}

Sample WorkerClient::measure(uint32_t repeats, bool sleeping, const std::vector<int>& cpus) {
  return ask(process_,
             {{"op", "measure"}, {"repeats", repeats}, {"sleeping", sleeping}, {"cpus", cpus}},
             case_options_, "running a kernel");
}

Properties WorkerClient::read_telemetry(uint32_t repeats, double after_s) {
  return ask(process_, {{"op", "telemetry"}, {"repeats", repeats}, {"after_s", after_s}}, options_,
             "reading telemetry");
}

Properties WorkerClient::read_state() {
  return ask(process_, {{"op", "state"}}, options_, "reading telemetry");
}

double WorkerClient::time_transfers() {
  return ask(process_, {{"op", "transfers"}}, case_options_, "copying buffers");
}

CheckResult WorkerClient::run_check(const std::string& name) {
  return ask(process_, {{"op", "check"}, {"name", name}}, options_, "running a check");
}

Strings WorkerClient::loaded_libraries() {
  return ask(process_, {{"op", "libraries"}}, options_, "listing its libraries");
}

void WorkerClient::check_for_stuck_bits() {
  ask(process_, {{"op", "stuck_bits"}}, case_options_, "copying buffers");
}

BurnSlice WorkerClient::check_launches(const Case& what) {
  return ask(process_, {{"op", "check_launches"}, {"case", to_stored(what)}},
             {options_.timeout_s + max_checking_s, options_.may_print}, "running a kernel");
}

BurnLoad WorkerClient::add_load(const Case& what, const std::string& implementation) {
  // It computes the right answer too.
  const double own_s = 2 * std::floor(demand_of(what).bytes / sizeof(float) / min_elements_per_s);
  return ask(process_,
             {{"op", "add_load"}, {"case", to_stored(what)}, {"implementation", implementation}},
             {options_.timeout_s + own_s, options_.may_print}, "preparing its load");
}

BurnSlice WorkerClient::burn(const std::string& implementation, double seconds,
                             bool reads_sensors) {
  return ask(process_,
             {{"op", "burn"},
              {"implementation", implementation},
              {"seconds", seconds},
              {"sensors", reads_sensors}},
             options_, "running a kernel");
}

void WorkerClient::add_memory_test(uint64_t bytes) {
  ask(process_, {{"op", "add_memory"}, {"bytes", bytes}}, options_, "allocating memory");
}

MemoryTest WorkerClient::test_memory(double seconds) {
  return ask(process_, {{"op", "memory"}, {"seconds", seconds}}, options_, "testing its memory");
}

Properties WorkerClient::read_sensors() {
  return ask(process_, {{"op", "sensors"}}, options_, "reading telemetry");
}

CpuLoad::CpuLoad()
    : process_("flopcheck-control"),
      cpus_(ask(process_, {{"op", "load"}}, {min_own_timeout_s, true}, "occupying the CPUs")
                .get<std::vector<int>>()) {}

}  // namespace flopcheck
