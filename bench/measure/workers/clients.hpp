// The main program's handles on its children. Each call is one request with a
// deadline, and throws a Failure or Interrupted.
#pragma once

#include "bench/base/errors.hpp"
#include "bench/model/burn.hpp"
#include "bench/model/device.hpp"
#include "bench/os/process.hpp"
#include "bench/os/variables.hpp"
#include "bench/results/stored.hpp"

namespace flopcheck {

// A short timeout is meant for drivers, and must not cut off the harness's own work.
inline constexpr double min_own_timeout_s = 60;

struct WorkerOptions {
  double timeout_s = 60;
  // Printing on standard output corrupts the output of every program that uses the driver, so it
  // is a fault unless the user accepts it.
  bool may_print = false;
  Properties variables;  // Besides our own.
};

// For any other exception that is thrown while a worker's answer is read.
Failure unusable_answer(const std::exception& error);

// One of flopcheck's own programs. It throws a Failure where a Process throws a ProcessError.
class Child : public Process {
 public:
  // The child inherits the variables, which need to live only until it has started.
  explicit Child(const char* program, const ScopedVariables& variables = ScopedVariables({}));
  std::string answer(double timeout_s);
};

struct PluginFacts {
  std::string backend;
  Offers offers;
};

class WorkerClient {
 public:
  explicit WorkerClient(const WorkerOptions& options);

  PluginFacts load(const std::string& plugin_path);
  std::vector<Driver> list_drivers();
  std::vector<DeviceClaims> list_devices(const std::string& driver_key);

  // Loads the device's plugin too.
  // `programs` are what read_programs() gave in an earlier worker.
  // Only a worker that is opened `for_16_bit` can run our kernels in such a precision.
  void open(const Device& device, const Properties& programs = {}, bool for_16_bit = false);
  Properties read_programs();
  // `schedule` is a line of the table, or empty for the best one.
  Preparation prepare_unverified(const Case& what, const std::string& implementation,
                                 const std::string& schedule = "");
  // Also has the right answer computed, which measure() needs.
  Preparation prepare(const Case& what, const std::string& implementation,
                      const std::string& schedule = "");

  Sample warm_up(uint32_t repeats);
  Sample time_unverified(uint32_t repeats);
  // With `window_s`, this is so much work of the fallback test, and the worker sleeps meanwhile.
  Sample measure(uint32_t repeats, double window_s = 0, const std::vector<int>& cpus = {});
  Properties read_telemetry(uint32_t repeats, double after_s);
  // The telemetry of a device that we leave idle.
  Properties read_state();
  // The seconds that the prepared case's inputs and outputs take to copy. Overwrites the inputs.
  double time_transfers();
  CheckResult run_check(const std::string& name);
  Strings loaded_libraries();
  // Tests the buffer of the prepared memory probe, and overwrites it.
  void check_for_stuck_bits();

  // Some hundreds of launches of our own GEMM, each compared with a verified output.
  BurnSlice check_launches(const Case& what);

  // Replaces the earlier load with this number, if there is one.
  BurnLoad add_load(size_t load, const Case& what, const std::string& implementation);
  BurnSlice burn(size_t load, double seconds, bool reads_sensors);
  void add_memory_test(uint64_t bytes);
  MemoryTest test_memory(double seconds);
  // The kernel's sensors too, unlike read_state().
  Properties read_sensors();

  const Child& process() const { return process_; }

 private:
  // `extra_s` is added to the timeout, for work that is the harness's own.
  RawJson ask(const char* op, const char* doing, RawJson request, double extra_s = 0);

  WorkerOptions options_;
  double buffers_s_ = 0;  // The extra time for the prepared case's buffers.
  Child process_;
};

// Keeps some CPUs busy for as long as it lives.
class CpuLoad {
 public:
  CpuLoad();
  // Empty if the threads could not be started.
  const std::vector<int>& cpus() const { return cpus_; }

 private:
  Child process_;
  std::vector<int> cpus_;
};

}  // namespace flopcheck
