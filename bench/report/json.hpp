// The JSON documents that --json prints, and the CSV's `extra` column.
#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

std::string run_json(const StoredRun& run, const Inventory& inventory,
                     const std::optional<Comparison>& comparison);
std::string comparison_json(const Comparison& comparison, const StoredRun& after);

std::string result_extra_json(const StoredRun& run, const DeviceRun& device, const Result& result);
std::string finding_extra_json(const Finding& finding);
std::string run_extra_json(const StoredRun& run);

}  // namespace flopcheck
