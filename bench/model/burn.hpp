// What a device did under sustained load.
#pragma once

#include "bench/model/kernel_event.hpp"
#include "bench/model/sample.hpp"

namespace flopcheck {

// The name of the suite, and the workload of the row that has the memory test.
inline const std::string burn_suite_name = "burn";
inline const std::string memory_test_name = "memory-test";

// The most time that the moment of checked load in an ordinary run may take.
inline constexpr double max_checking_s = 1;

// A GEMM whose every launch is checked.
struct BurnLoad {
  Preparation preparation;
  double error = 0;     // Of the output that the host verified.
  double launch_s = 0;  // With its check.
  double check_share = 0;
};

// Some of its launches in a row.
struct BurnSlice {
  Sample sample;
  uint64_t wrong_launches = 0;
  uint64_t wrong_elements = 0;
  double first_wrong_s = 0;  // From the slice's start.
  Properties telemetry;
};

struct BadWord {
  uint64_t offset = 0;  // In bytes, within the memory that is tested.
  uint32_t bits = 0;
};

// Random bits and their inverse come first, and together they show any stuck bit.
inline constexpr uint64_t least_memory_patterns = 2;
inline constexpr uint64_t memory_patterns_in_pass = 6;

struct MemoryTest {
  uint64_t bytes = 0;
  uint64_t patterns = 0;  // How many were written to all of it and read back.
  uint64_t wrong_words = 0;
  std::vector<BadWord> bad_words;  // The first few.
  double moved_bytes = 0;
  double wall_s = 0;  // Of its launches.
  double busy_s = 0;  // The same by the device's own clock, where that gave a time within it.
};

// One stretch of the burn. A value is 0 if there was no reading.
struct BurnPoint {
  double time_s = 0;  // Of its end.
  double gflops = 0;
  double library_gflops = 0;
  double clock_mhz = 0;  // Means.
  double power_w = 0;
  double temperature_c = 0;  // The highest.
  double wrong_launches = 0;
  double ecc_errors = 0;  // Uncorrected ones, since the driver was loaded.
  Strings throttle_reasons;
  double matrix_gflops = 0;
};

// Our own GEMM in f32 and in 16 bits, and a library's.
enum class Load { f32, matrix, library };

inline Load load_kind(const Case& what, const std::string& implementation) {
  return implementation != portable  ? Load::library
         : is_16_bit(what.precision) ? Load::matrix
                                     : Load::f32;
}

constexpr double BurnPoint::*speed_of_load(Load load) {
  return load == Load::f32      ? &BurnPoint::gflops
         : load == Load::matrix ? &BurnPoint::matrix_gflops
                                : &BurnPoint::library_gflops;
}

struct Burn {
  uint64_t launches = 0;
  uint64_t wrong_launches = 0;
  uint64_t wrong_elements = 0;
  std::optional<double> first_wrong_s;
  double check_share = 0;  // The largest among its loads.
  MemoryTest memory;
  std::vector<BurnPoint> points;  // Their number does not grow with the duration.

  // A results file does not keep the rest, from which the findings were made.
  uint64_t readings = 0;                      // Of the sensors, under steady load.
  std::map<std::string, uint64_t> throttled;  // How many of them gave each reason.
  Properties first_state, last_state;
  std::string overheated;  // The reading that reached its limit, in words.
  // The readings that were over the highest working temperature, and the last of them in words.
  uint64_t hot_readings = 0;
  std::string hot;
  std::vector<KernelEvent> new_events;
  bool heard_xids = false;  // NVML would have told of one.
  double paused_s = 0;      // In which it was stopped or stalled.
};

}  // namespace flopcheck
