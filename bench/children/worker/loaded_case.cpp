#include "bench/children/worker/loaded_case.hpp"

#include <thread>

#include "bench/children/worker/stopwatch.hpp"
#include "bench/workloads/revision.hpp"
#include "bench/workloads/traits.hpp"

namespace flopcheck {
namespace {

// Polling this rarely costs about a hundredth of a core.
constexpr std::chrono::milliseconds poll_interval{2};
// A sleep and a poll that find nothing to do take less CPU time than this.
constexpr double max_idle_poll_s = 2e-4;

}  // namespace

LoadedCase::LoadedCase(const OpenDevice& device, Case what, const std::string& implementation,
                       const std::string& schedule)
    : device_(device), what_(std::move(what)) {
  if (implementation != portable) {
    load_library(implementation);
  } else if (!has_precision(device.claims, what_.precision)) {
    throw Failure(Outcome::unsupported, why_not_in(what_.precision, device.claims));
  } else if (schedule.empty()) {
    load_best_portable();
  } else {
    load_portable(parse_schedule(schedule));
  }
}

void LoadedCase::load_buffers(const Plan& plan) {
  steps_.clear();
  buffers_.reset();
  check_fit(plan, device_.claims, free_memory_bytes());
  buffers_.emplace(device_, plan);
  copies_ = plan.copy != Copy::none;
  if (is_probe(what_)) checker_ = exact_checker(plan.buffers.back());
  preparation_.demand = demand_of(what_);
  if (plan.operations > 0) preparation_.demand.operations = plan.operations;
}

void LoadedCase::load_portable(const Schedule& schedule) {
  const Plan plan = portable_plan(what_, schedule, device_.claims);
  load_buffers(plan);
  for (const Launch& launch : plan.launches) {
    steps_.push_back(device_.prepare_kernel(schedule, launch.kernel,
                                            buffers_->bind(launch.arguments), launch.groups));
  }
  preparation_.schedule = copies_ ? "" : trim(schedule.name + " " + plan.split);
  preparation_.kernel_rev = kernel_rev(workload_of(what_), schedule);
}

void LoadedCase::load_best_portable() {
  Failure refusal(Outcome::unsupported,
                  device_.claims.vector_width > 0 && what_.workload == "mma"
                      ? "mma probes the matrix units of a GPU"
                      : "no schedule fits the device's group size and local memory");
  for (const Schedule* schedule : schedules_to_try(device_, what_)) {
    try {
      load_portable(*schedule);
      return;
    } catch (const Failure& failure) {
      if (failure.outcome() != Outcome::unsupported || !buffers_) throw;
      refusal = failure;
    }
  }
  throw refusal;
}

void LoadedCase::load_library(const std::string& library) {
  const Workload& workload = workload_of(what_);
  if (workload.library_plan == nullptr)
    throw Failure(Outcome::unsupported,
                  "flopcheck has no " + what_.workload + " through " + library);
  const Plan plan = workload.library_plan(what_, device_.claims);
  load_buffers(plan);
  const Launch& call = plan.launches.at(0);
  const std::vector<FlopcheckArgument> arguments = buffers_->bind(call.arguments);
  const FlopcheckRoutine routine{.struct_size = sizeof routine,
                                 .library = library.c_str(),
                                 .operation = call.kernel.c_str(),
                                 .precision = info(what_.precision).name,
                                 .arguments = arguments.data(),
                                 .argument_count = static_cast<uint32_t>(arguments.size())};
  FlopcheckStep* step = nullptr;
  const char* version = nullptr;
  const Plugin& plugin = device_.plugin;
  plugin.check(plugin->prepare_routine(device_.session.get(), &routine, &step, &version));
  steps_.emplace_back(step, plugin->release_step);
  preparation_.kernel_rev = library + "-" + (version == nullptr ? "" : version);
}

void LoadedCase::compute_reference() {
  if (is_probe(what_)) return;
  checker_ = workload_of(what_).reference(what_.shape, what_.precision,
                                          rounding_of(device_.claims, what_.precision));
}

Sample LoadedCase::warm_up(uint32_t repeats) {
  Sample sample;
  pinning_.follow([&] { sample = run(repeats, false); });
  return sample;
}

Sample LoadedCase::measure(uint32_t repeats, bool sleeping, const std::vector<int>& cpus) {
  buffers_->poison();
  Sample sample;
  run_confined(cpus, [&] { sample = run(repeats, sleeping); });
  sample.verification = buffers_->verify(checker_);
  return sample;
}

Properties LoadedCase::read_telemetry(uint32_t repeats, double after_s) {
  // The first reading also gets the library's start-up out of the way.
  if (device_.read_sensors().empty()) return {};
  // If the device is done before the reading, that would describe an idle one.
  for (const uint32_t launches : {repeats, 3 * repeats}) {
    const double start_s = now_s();
    device_.submit(steps(), launches);
    std::this_thread::sleep_for(std::chrono::duration<double>(start_s + after_s - now_s()));
    const bool done = device_.is_done();
    Properties telemetry = device_.read_sensors();
    device_.wait();
    if (!done) return telemetry;
  }
  return {};
}

double LoadedCase::time_transfers() const {
  const size_t inputs = workload_of(what_).streamed_inputs;
  // The first copy also maps the host's pages.
  return std::min(buffers_->time_copies(inputs), buffers_->time_copies(inputs));
}

Steps LoadedCase::steps() const {
  Steps steps;
  steps.reserve(steps_.size());
  for (const auto& step : steps_) steps.push_back(step.get());
  return steps;
}

double LoadedCase::poll_until_done() const {
  double polling_s = 0;
  for (bool done = false; !done;) {
    const double before_s = thread_cpu_s();
    done = device_.is_done();
    if (!done) std::this_thread::sleep_for(poll_interval);
    if (const double used_s = thread_cpu_s() - before_s; used_s < max_idle_poll_s)
      polling_s += used_s;
  }
  return polling_s;
}

Sample LoadedCase::run(uint32_t repeats, bool sleeping) {
  const Stopwatch stopwatch;
  double device_s = NAN;
  double polling_s = 0;
  if (copies_) {
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) buffers_->copy();
  } else {
    device_.submit(steps(), repeats);
    if (sleeping) polling_s = poll_until_done();
    device_s = device_.wait();
  }
  // Otherwise a wait that returns early would give a right answer at an impossible rate.
  buffers_->touch_output();

  Sample sample = stopwatch.read();
  sample.repeats = repeats;
  sample.cpu_s = std::max(sample.cpu_s - polling_s, 0.0);
  if (std::isfinite(device_s)) sample.device_s = device_s;
  return sample;
}

}  // namespace flopcheck
