#include "bench/commands/burn/burn_meter.hpp"

#include <fmt/format.h>

#include <thread>

#include "bench/commands/burn/burn.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

constexpr double steady_slice_s = 0.1;
// From the end of one turn to the end of the next. A longer time means that flopcheck was stopped,
// or that the device stalled.
constexpr double longest_turn_s = 2;
constexpr double reference_slice_s = 0.03;
constexpr size_t f32_load = 0;
// Of so many turns each load gets one, and the last, which draws the most power, also the rest.
constexpr size_t turns_in_cycle = 4;
// A chip warms by a degree or two in this time.
constexpr double reading_interval_s = 0.3;
// The memory test's time over that of the steady load: in its first pass, and from then on.
constexpr double first_memory_share = 0.5;
constexpr double later_memory_share = 0.1;
constexpr double max_memory_overtime_s = 60;
constexpr double tested_share_of_free = 0.9;
// Left free for the driver and the display, however much the loads have taken.
constexpr double spared_share_of_free = 0.05;
// A driver that does not say what is free might move other programs' buffers to the host.
constexpr double assumed_free_share = 0.75;
constexpr uint64_t tested_page_bytes = 4096;

}  // namespace

BurnMeter::BurnMeter(DeviceRun device, BurnSetting setting)
    : setting_(std::move(setting)), log_(std::move(device)), published_(log_.so_far()) {}

// After anything but a wrong answer or a lack of memory, the driver's state is suspect.
void BurnMeter::attempt(std::optional<size_t> load, const std::function<void()>& step) {
  std::optional<Failure> failure;
  try {
    step();
  } catch (const Failure& thrown) {
    failure = thrown;
  } catch (const UsageError& error) {  // No process could be started.
    failure.emplace(Outcome::unsupported, error.what());
  } catch (const std::exception& error) {
    failure = unusable_answer(error);
  }
  if (!failure) return;
  const Outcome outcome = failure->outcome();
  const std::string when =
      steady_s_ == 0 ? "" : fmt::format(", after {:.0f} s of the burn", elapsed_s_);
  log_.fail(load, {outcome, failure->what() + when, failure->code()});
  if (load) std::erase(loads_, *load);
  tests_memory_ = tests_memory_ && load;
  if (worker_ && (ends_load(outcome) || !worker_->process().alive())) worker_.reset();
}

double BurnMeter::free_bytes() {
  const Device& device = log_.device();
  if (device.uses_host_memory || log_.is_on_host())
    return static_cast<double>(std::min(device.memory_bytes, free_memory_bytes()));
  if (const double told = reading(worker_->read_state(), "free_memory_bytes"); told > 0)
    return told;
  const auto at_start = log_.before().free_bytes_at_start;
  return (at_start ? static_cast<double>(*at_start)
                   : setting_.free_bytes.value_or(assumed_free_share *
                                                  static_cast<double>(device.memory_bytes))) -
         loaded_bytes_;
}

void BurnMeter::prepare() {
  log_.add_load(smallest_case(), portable);
  // Only matrix units reach full power.
  const Case narrow{"gemm", smallest_case().shape, usual_16_bit(log_.device())};
  if (has_16_bit(log_.device()) && !log_.is_on_host()) log_.add_load(narrow, portable);
  if (contains(setting_.libraries, "cublas")) log_.add_load(narrow, "cublas");
  // A 16-bit load that ends its worker must not cost the rest of the burn.
  do {
    start_worker();
  } while (!worker_ && log_.row(f32_load).outcome == Outcome::ok);
  if (worker_) attempt(std::nullopt, [this] { add_memory_test(); });
  const Result& own = log_.row(f32_load);
  if (worker_ && !loads_.empty() && log_.is_on_host() && !is_native(log_.before(), own)) {
    const Paused paused(worker_->process());
    beside_ = reference_.emplace(reference_record_, setting_.worker.timeout_s)
                  .prepare(own.what, reference_slice_s);
  }
  publish();
}

// With the loads that have not failed.
void BurnMeter::start_worker() {
  loads_.clear();
  loaded_bytes_ = 0;
  std::vector<size_t> narrow;
  for (size_t load = f32_load + 1; load < log_.load_count(); ++load) {
    if (log_.row(load).outcome == Outcome::ok) narrow.push_back(load);
  }
  const bool for_16_bit = !narrow.empty() && is_own_16_bit(log_.row(narrow.front()));
  const size_t opener = for_16_bit ? narrow.front() : f32_load;
  attempt(opener, [&] { worker_.emplace(setting_.worker).open(log_.device(), {}, for_16_bit); });
  if (log_.row(opener).outcome != Outcome::ok) return worker_.reset();
  attempt(f32_load, [&] {
    log_.add_state(worker_->read_sensors());
    room_bytes_ = free_bytes();
    add_load(f32_load, burn_case(setting_.gflops, room_bytes_));
  });
  for (const size_t load : narrow) {
    if (worker_ && !loads_.empty()) add_16_bit_load(load);
  }
}

void BurnMeter::add_16_bit_load(size_t load) {
  Case what{"gemm", log_.row(f32_load).what.shape, log_.row(load).what.precision};
  attempt(load, [&] { add_load(load, what); });
  if (!worker_ || log_.row(load).outcome != Outcome::unsupported ||
      what.precision == Precision::f16)
    return;
  what.precision = Precision::f16;
  attempt(load, [&] { add_load(load, what); });
}

void BurnMeter::add_load(size_t load, Case what) {
  const std::string implementation = log_.row(load).implementation;
  log_.set_load(load, what, {}, setting_.together);
  BurnLoad about = worker_->add_load(load, what, implementation);
  while (const auto deeper = deeper_case(what, about, room_bytes_)) {
    what = *deeper;
    about = worker_->add_load(load, what, implementation);
  }
  log_.set_load(load, what, about, setting_.together);
  // With the verified output, and a library's narrow copies of its f32 inputs.
  loaded_bytes_ += 2 * demand_of({what.workload, what.shape}).bytes;
  loads_.push_back(load);
}

void BurnMeter::add_memory_test() {
  double bytes = std::min(tested_share_of_free * room_bytes_,
                          free_bytes() - spared_share_of_free * room_bytes_);
  if (log_.device().uses_host_memory || log_.is_on_host())
    bytes = std::min(bytes, setting_.host_bytes);
  worker_->add_memory_test(static_cast<uint64_t>(std::max(bytes, 0.0)) / tested_page_bytes *
                           tested_page_bytes);
  tests_memory_ = true;
}

void BurnMeter::take_turn(const Timetable& timetable) {
  const double start_s = now_s();
  const double last_end_s = std::exchange(elapsed_s_, timetable.elapsed_s(start_s));
  const double steady_left_s = std::min(timetable.steady_left_s(start_s), steady_slice_s);
  const double memory_share = log_.burn().memory.patterns < memory_patterns_in_pass
                                  ? first_memory_share
                                  : later_memory_share;
  if (loads_.empty() ||
      (tests_memory_ && steady_left_s > 0 && memory_s_ < memory_share * steady_s_)) {
    test_memory(steady_slice_s);
  } else if (steady_left_s > 0 || steady_s_ == 0) {
    run_steady(std::max(steady_left_s, 0.0));
  } else {
    const double pause_s = timetable.pause_left_s(start_s);
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_s));
    const size_t load = loads_.back();
    attempt(load, [&] {
      const double seconds = Timetable::pulse_s + std::min(pause_s, 0.0);
      log_.add_slice(load, worker_->burn(load, seconds, false), elapsed_s_ + std::max(pause_s, 0.0),
                     false);
    });
  }
  elapsed_s_ = timetable.elapsed_s(now_s());
  if (elapsed_s_ - last_end_s > longest_turn_s) log_.add_pause(elapsed_s_ - last_end_s);
  if (const int point = timetable.point_at(now_s()); std::exchange(point_, point) != point)
    log_.end_point(elapsed_s_);
  publish();
}

void BurnMeter::end_turns(const Timetable& timetable) {
  const double left_s = timetable.duration_s() - elapsed_s_;
  if (is_live() && left_s > longest_turn_s) log_.add_pause(left_s);
  while (is_live() && turns_ < loads_.size()) run_steady(0);
}

void BurnMeter::run_steady(double seconds) {
  const size_t load = loads_[std::min(turns_++ % turns_in_cycle, loads_.size() - 1)];
  const double start_s = now_s();
  // The clock depends on the load, so the sensors are always read under the same load.
  const bool reads = elapsed_s_ >= next_reading_s_ && load == loads_.back();
  if (reads) next_reading_s_ = elapsed_s_ + reading_interval_s;
  attempt(load,
          [&] { log_.add_slice(load, worker_->burn(load, seconds, reads), elapsed_s_, true); });
  steady_s_ += now_s() - start_s;
  if (!beside_ || !worker_) return;
  const Paused paused(worker_->process());
  if (const auto sample = reference_->slice())
    log_.add_reference(load, *beside_, reference_->rate_in(*sample),
                       reference_->cpu_share_in(*sample));
}

bool BurnMeter::lacks_memory_patterns() const {
  return tests_memory_ && log_.burn().memory.patterns < least_memory_patterns;
}

void BurnMeter::test_memory(double seconds) {
  const double start_s = now_s();
  attempt(std::nullopt, [&] { log_.set_memory(worker_->test_memory(seconds)); });
  memory_s_ += now_s() - start_s;
}

void BurnMeter::finish_memory_test() {
  const double end_s = now_s() + max_memory_overtime_s;
  while (is_live() && lacks_memory_patterns() && now_s() < end_s) test_memory(0);
  if (is_live() && lacks_memory_patterns())
    log_.fail(std::nullopt, {Outcome::too_slow, "the time was too short to test every bit"});
  // An error that the last launches caused counts too.
  if (is_live() && !loads_.empty())
    attempt(loads_.front(), [this] { log_.add_state(worker_->read_sensors()); });
}

void BurnMeter::finish() {
  if (steady_s_ + memory_s_ > 0) log_.end_point(elapsed_s_);
  worker_.reset();
  reference_.reset();
  publish();
}

void BurnMeter::publish() {
  DeviceRun device = log_.so_far();
  const std::scoped_lock lock(mutex_);
  published_ = std::move(device);
}

DeviceRun BurnMeter::so_far() const {
  const std::scoped_lock lock(mutex_);
  return published_;
}

}  // namespace flopcheck
