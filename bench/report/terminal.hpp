// A run's table, a comparison, the findings and the verdict, as text.
#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/report/layout.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// The table.
std::string run_text(const StoredRun& run, const Palette& palette);

// The findings, and then the verdict.
std::string conclusion_text(const std::vector<Finding>& findings, const Verdict& verdict,
                            const Palette& palette);
inline std::string conclusion_text(const StoredRun& run, const Palette& palette) {
  return conclusion_text(run.judgement.findings, run.judgement.verdict, palette);
}

// The same with only the first findings, for a fleet or a history.
std::string short_conclusion_text(std::vector<Finding> findings, const Verdict& verdict,
                                  const Palette& palette);
// "And 3 more groups, which --json lists."
std::string left_out_text(size_t count, std::string_view noun);

// "FAULT: driver-hang. Why: cuda:0 (nvidia) hangs. Not tested: opencl (no device)." It
// drops detail to fit `width`. Scripts read the codes between the colon and the first full stop.
std::string verdict_sentence(const Verdict& verdict, size_t width = std::string::npos);

// "97% of its rated 66908 GFLOP/s and ...", by the probes; empty if none ran or it has no rating.
std::string rated_shares_text(const DeviceRun& device);

// "runs on the CPU"
std::string place_text(const DeviceRun& device);

std::string findings_text(const std::vector<Finding>& findings, const Palette& palette);

// "1980 MHz, 690 W, 71 C"
std::string sensors_text(const BurnPoint& point);

// Without the findings and the verdict, which are the later run's.
std::string comparison_text(const Comparison& comparison, const Palette& palette);

// With the findings and the verdict.
std::string comparison_markdown(const Comparison& comparison, const StoredRun& after);

}  // namespace flopcheck
