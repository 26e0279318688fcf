// A run's table, the findings and the verdict, as text. With `verbose`, identical cards do not
// share their lines.
#pragma once

#include "bench/compare/twins.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// "flopcheck 0.2.0 on node1: quick suite, 1 round, 2.0 s", as a line.
std::string run_heading(const StoredRun& run);
// The tables of its devices.
std::string run_text(const StoredRun& run, bool verbose, const Palette& palette);

// "8 x NVIDIA H100"
std::string model_text(size_t cards, const std::string& name);

// "97% of its rated 66.9 TFLOP/s and ...", by the probes; empty if none ran or it has no rating.
std::string rated_shares_text(const DeviceRun& device);

// The one that is least likely to reach its rating.
const DeviceRun& slowest_of(const Twins& twins);

// "runs on the CPU"
std::string place_text(const DeviceRun& device);

// "1980 MHz, 690 W, 71 C"
std::string sensors_text(const BurnPoint& point);

struct SharedFinding {
  const Finding* finding;
  Strings other_cards;  // Those that have the same finding, for the same cause.
  // Their findings in which something else was seen, the most different first.
  std::vector<const Finding*> unlike;
};

std::vector<SharedFinding> shared_findings(const std::vector<Finding>& findings, bool verbose);

// Up to `most`, in their order. The codes take turns, so that a rare one is not left out.
std::vector<SharedFinding> first_of_each_code(const std::vector<SharedFinding>& all, size_t most);

std::string findings_text(const std::vector<Finding>& findings, bool verbose,
                          const Palette& palette);

// The findings, and then the verdict.
std::string conclusion_text(const std::vector<Finding>& findings, const Verdict& verdict,
                            bool verbose, const Palette& palette);
inline std::string conclusion_text(const StoredRun& run, bool verbose, const Palette& palette) {
  return conclusion_text(findings_with_causes(run), run.judgement.verdict, verbose, palette);
}

// "And 3 more groups, which --verbose lists."
std::string left_out_text(size_t count, std::string_view noun);

// "FAULT: driver-hang. Why: cuda:0 (nvidia) hangs. Not tested: opencl (no device)." It
// drops detail to fit `width`. Scripts read the codes between the colon and the first full stop.
std::string verdict_sentence(const Verdict& verdict, size_t width = std::string::npos);

}  // namespace flopcheck
