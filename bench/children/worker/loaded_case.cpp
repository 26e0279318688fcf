#include "bench/children/worker/loaded_case.hpp"

#include <cmath>
#include <thread>

#include "bench/base/statistics.hpp"
#include "bench/children/worker/schedule_choice.hpp"
#include "bench/children/worker/stopwatch.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"
#include "bench/workloads/probes/probes.hpp"
#include "bench/workloads/revision.hpp"

namespace flopcheck {
namespace {

// Polling this rarely costs about a hundredth of a core.
constexpr std::chrono::milliseconds poll_interval{2};
// A sleep and a poll that find nothing to do take less CPU time than this.
constexpr double max_idle_poll_s = 2e-4;

}  // namespace

LoadedCase::LoadedCase(const Plugin& plugin, FlopcheckSession* session, const DeviceClaims& device,
                       Case what, const std::string& implementation, const std::string& schedule)
    : plugin_(plugin), session_(session), device_(device), what_(std::move(what)) {
  if (implementation != portable) {
    load_library(implementation);
  } else if (what_.precision != Precision::f32 && what_.precision != Precision::f64) {
    throw Failure(Outcome::unsupported,
                  "flopcheck has no " + name_of(what_.precision) + " kernels");
  } else if (what_.precision == Precision::f64 && !device.has_f64) {
    throw Failure(Outcome::unsupported, "the device or its plugin has no f64");
  } else if (schedule.empty()) {
    load_best_portable();
  } else {
    load_portable(parse_schedule(schedule));
  }
}

void LoadedCase::load_buffers(const Plan& plan) {
  steps_.clear();
  buffers_.reset();
  check_fit(plan, device_, free_memory_bytes());
  buffers_.emplace(plugin_, session_, plan);
  copies_ = plan.copy != Copy::none;
  if (is_probe(what_)) checker_ = probes::exact_checker(plan);
  preparation_.demand = demand_of(what_);
  if (plan.operations > 0) preparation_.demand.operations = plan.operations;
}

void LoadedCase::load_portable(const Schedule& schedule) {
  const Plan plan = workload_of(what_).portable_plan(what_.shape, schedule, device_);
  load_buffers(plan);
  for (const Launch& launch : plan.launches) {
    steps_.push_back(plugin_.prepare_kernel(session_, schedule, launch.kernel,
                                            buffers_->bind(launch.arguments), launch.groups));
  }
  preparation_.schedule = copies_ ? "" : trim(schedule.name + " " + plan.split);
  preparation_.kernel_rev = kernel_rev(workload_of(what_), schedule);
}

void LoadedCase::load_best_portable() {
  Failure refusal(Outcome::unsupported,
                  "no schedule fits the device's group size and local memory");
  for (const Schedule* schedule : schedules_to_try({plugin_, session_, device_}, what_)) {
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
  const Plan plan = workload.library_plan(what_, device_);
  load_buffers(plan);
  const Launch& call = plan.launches.at(0);
  const std::vector<FlopcheckArgument> arguments = buffers_->bind(call.arguments);
  const FlopcheckRoutine routine{
      .struct_size = sizeof routine,
      .library = library.c_str(),
      .operation = call.kernel.c_str(),
      .precision = names_of(what_.precision).at(static_cast<size_t>(what_.precision)),
      .arguments = arguments.data(),
      .argument_count = static_cast<uint32_t>(arguments.size())};
  FlopcheckStep* step = nullptr;
  const char* version = nullptr;
  plugin_.check(plugin_->prepare_routine(session_, &routine, &step, &version));
  steps_.emplace_back(step, plugin_->release_step);
  preparation_.kernel_rev = library + "-" + (version == nullptr ? "" : version);
}

void LoadedCase::compute_reference() {
  if (!is_probe(what_)) checker_ = workload_of(what_).reference(what_.shape, what_.precision);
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
  const OpenDevice device{plugin_, session_, device_};
  // The first reading also gets the library's start-up out of the way.
  if (device.read_sensors().empty()) return {};
  // If the device is done before the reading, that would describe an idle one.
  for (const uint32_t launches : {repeats, 3 * repeats}) {
    const double start_s = now_s();
    plugin_.submit(session_, steps(), launches);
    std::this_thread::sleep_for(std::chrono::duration<double>(start_s + after_s - now_s()));
    uint32_t done = 0;
    plugin_.check(plugin_->poll(session_, &done));
    Properties telemetry = device.read_sensors();
    plugin_.wait(session_);
    if (done == 0) return telemetry;
  }
  return {};
}

double LoadedCase::time_transfers() const {
  const Workload& workload = workload_of(what_);
  size_t inputs = 0;
  int64_t written = 0;
  int64_t read = 0;
  for (const BufferPlan& buffer : workload.library_plan(what_, device_).buffers) {
    if (buffer.role == Role::input && inputs++ < workload.streamed_inputs)
      written += buffer.elements;
    if (buffer.role == Role::output) read += buffer.elements;
  }
  // The first copy also maps the host's pages.
  return std::min(buffers_->time_copies(written, read), buffers_->time_copies(written, read));
}

Steps LoadedCase::steps() const {
  Steps steps;
  steps.reserve(steps_.size());
  for (const auto& step : steps_) steps.push_back(step.get());
  return steps;
}

double LoadedCase::poll_until_done() const {
  double polling_s = 0;
  for (uint32_t done = 0; done == 0;) {
    const double before_s = thread_cpu_s();
    plugin_.check(plugin_->poll(session_, &done));
    if (done == 0) std::this_thread::sleep_for(poll_interval);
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
    plugin_.submit(session_, steps(), repeats);
    if (sleeping) polling_s = poll_until_done();
    device_s = plugin_.wait(session_);
  }
  // A wait that returns early would otherwise give a right answer at an impossible rate.
  buffers_->touch_output();

  Sample sample = stopwatch.read();
  sample.repeats = repeats;
  sample.cpu_s = std::max(sample.cpu_s - polling_s, 0.0);
  if (std::isfinite(device_s)) sample.device_s = device_s;
  return sample;
}

}  // namespace flopcheck
