// Sums up a device's slices and readings, in memory that does not grow with their number.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

class BurnLog {
 public:
  // The device's earlier rows stay.
  explicit BurnLog(DeviceRun device) : device_(std::move(device)) {}

  const Device& device() const { return device_.device; }
  const DeviceRun& before() const { return device_; }
  bool is_on_host() const { return computes_on_cpu(device_); }
  const Burn& burn() const { return burn_; }

  // Returns the load's index. Until `set_load`, only its case and implementation are known.
  size_t add_load(const Case& what, const std::string& implementation);
  void set_load(size_t load, const Case& what, const BurnLoad& about, bool together);
  size_t load_count() const { return loads_.size(); }
  const Result& row(size_t load) const { return loads_.at(load).row; }
  // Records the failure of a load, or of the memory test if `load` is empty.
  void fail(std::optional<size_t> load, const Failure& failure);

  // Only a steady slice counts for the speed.
  void add_slice(size_t load, const BurnSlice& slice, double start_s, bool steady);
  void add_reference(size_t load, const Reference& reference, double gflops,
                     std::optional<double> cpu_share);
  void add_state(const Properties& state);
  void set_memory(const MemoryTest& test) { burn_.memory = test; }
  void add_pause(double seconds) { burn_.paused_s += seconds; }
  void end_point(double time_s);

  DeviceRun so_far() const;

 private:
  struct Mean {
    double sum = 0, weight = 0;

    void add(double value, double its_weight = 1) {
      sum += value * its_weight;
      weight += its_weight;
    }
    double value() const { return weight > 0 ? sum / weight : 0; }
  };
  struct LoadRecord {
    Result row;
    uint64_t launches = 0, wrong_launches = 0, wrong_elements = 0;
    double first_wrong_s = 0;
    Mean gflops, reference_gflops, cpu_share;  // In the present point.
  };

  void add_readings(const Properties& readings);
  Result memory_row() const;

  DeviceRun device_;
  Burn burn_;
  std::vector<LoadRecord> loads_;
  std::optional<Failure> memory_failure_;
  BurnPoint point_;
  Mean clock_mhz_, power_w_;
};

}  // namespace flopcheck
