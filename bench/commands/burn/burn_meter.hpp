// One device's part of a burn: its worker, and what it does next.
#pragma once

#include <mutex>

#include "bench/commands/burn/burn_log.hpp"
#include "bench/commands/burn/timetable.hpp"
#include "bench/measure/cpu_reference.hpp"

namespace flopcheck {

struct BurnSetting {
  WorkerOptions worker;
  Strings libraries;  // The libraries that the device's backend offers.
  double gflops = 0;
  std::optional<double> free_bytes;  // In the device's memory, if the kernel reports it.
  double host_bytes = 0;             // The most to test, if the device uses host memory.
  bool together = false;
};

// One thread makes all calls but so_far(). They throw only Interrupted.
class BurnMeter {
 public:
  BurnMeter(DeviceRun device, BurnSetting setting);

  void prepare();
  // Whether the device can still be loaded.
  bool is_live() const {
    return worker_ && (tests_memory_ || !loads_.empty()) && log_.burn().overheated.empty();
  }
  // One slice or pulse.
  void take_turn(const Timetable& timetable);
  // Notes a pause between its last turn and the end of the burn, and gives a turn to each load that
  // has had none.
  void end_turns(const Timetable& timetable);
  // Goes on until every bit has been tested, if the burn was too short for that.
  void finish_memory_test();
  // Also ends its processes.
  void finish();

  DeviceRun so_far() const;

 private:
  void attempt(std::optional<size_t> load, const std::function<void()>& step);
  double free_bytes();
  void start_worker();
  void add_16_bit_load(size_t load);
  void add_load(size_t load, Case what);
  void add_memory_test();
  void run_steady(double seconds);
  bool lacks_memory_patterns() const;
  void test_memory(double seconds);
  void publish();

  BurnSetting setting_;
  BurnLog log_;
  std::optional<WorkerClient> worker_;
  ReferenceRun reference_record_;
  std::optional<CpuReference> reference_;
  std::optional<Reference> beside_;
  std::vector<size_t> loads_;  // The loads that work. The last draws the most power.
  double room_bytes_ = 0;      // The free memory before the loads were added.
  double loaded_bytes_ = 0;
  size_t turns_ = 0;
  bool tests_memory_ = false;
  double memory_s_ = 0;
  double steady_s_ = 0;
  double elapsed_s_ = 0;
  double next_reading_s_ = 0;
  int point_ = 0;
  mutable std::mutex mutex_;
  DeviceRun published_;
};

}  // namespace flopcheck
