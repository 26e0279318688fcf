// The suites: which cases a run measures, and how much time it gives them.
#pragma once

#include <limits>

#include "bench/model/burn.hpp"

namespace flopcheck {

struct SuiteCase {
  Case what;
  bool off_host_only = false;  // Sized for a data-centre GPU, and skipped where runs_on is host.
};

// Long enough to span many scheduler ticks, and for a GPU's launches to hide their overhead.
inline constexpr double usual_slice_s = 0.04;
// For measurements in which only a large loss counts.
inline constexpr double short_slice_s = usual_slice_s / 2;
// A shared CPU changes its speed within a usual slice. So a case on the host gets short slices, and
// meets the same noise as its reference.
inline constexpr double host_slice_s = 0.01;

struct Suite {
  std::string name;
  int rounds = 0;           // For every case.
  int slices = 0;           // For each case and round.
  double max_launch_s = 0;  // A case predicted to take longer for one launch is too_slow.
  std::vector<SuiteCase> cases;
  std::vector<Case> library_cases;  // Also measured with each backend's standard libraries.
  // For a device with 16-bit products, in the precision that it has. Its standard libraries get the
  // GEMMs too.
  std::vector<SuiteCase> matrix_cases;
  bool fits_matrix_cases = false;  // Each such GPU gets a probe and a GEMM in each precision.
  bool runs_checks = true;         // The plugins' own checks of their drivers.
  bool checks_launches = true;     // Each GPU briefly runs the burn's load.
  bool once_per_card = false;      // A card that several backends reach is measured by the first.
  bool places_cpus = true;         // Devices that say they are CPUs get the fallback test too.
  bool fits_probes = false;        // Each GPU gets FMA and memory probes of a suitable size.
  bool reads_every_case = true;    // Otherwise telemetry is read only during the largest.
  int host_slices_per_slice = 3;
  double gpu_slice_s = usual_slice_s;
  double matrix_slice_s = usual_slice_s;                   // For a GPU's 16-bit cases.
  int max_probe_rounds = std::numeric_limits<int>::max();  // On the CPU, where they count little.
  // For further rounds of a device's noisy cases, as a share of the time that `rounds` took.
  double spare_time = 0;
};

// Small enough for any device, so it is never too_slow. Every named suite starts with it.
Case smallest_case();

Strings suite_names();
// Throws a UsageError for an unknown name.
Suite suite_named(std::string_view name);
// The smallest suite that shows each device at work.
Suite doctor_suite();
// The check that precedes a burn.
Suite burn_suite();
// The user's own cases, each once.
Suite custom_suite(const std::vector<Case>& cases);

// Gives the standard libraries every case that is no probe.
void add_all_library_cases(Suite& suite);

// The GEMM that loads a device of this speed and this much free memory in a burn. It is deep, so
// that its output is small beside its work and cheap to check.
Case burn_case(double gflops, double free_bytes);

// For the brief load that every GPU gets in other runs: wide enough to fill it, and so short that a
// rare fault has hundreds of chances.
Case checked_case(double gflops);

// Nothing if the load's check is cheap enough, or no deeper product would do.
std::optional<Case> deeper_case(const Case& what, const BurnLoad& load, double free_bytes);

}  // namespace flopcheck
