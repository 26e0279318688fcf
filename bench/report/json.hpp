// The JSON documents that --json prints, and the CSV's `extra` column.
#pragma once

#include <string>

#include "bench/commands/pick/ranking.hpp"
#include "bench/compare/runs/comparison.hpp"
#include "bench/programs/errors/diagnosis.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

std::string run_json(const StoredRun& run, const Inventory& inventory,
                     const std::optional<Comparison>& comparison);
std::string comparison_json(const Comparison& comparison, const StoredRun& after);
std::string ranking_json(const Ranking& ranking);
// A run's document, with the programs and any explanation. There is an answer for each
// program.
std::string doctor_json(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation);
std::string devices_json(const Inventory& inventory, const std::vector<Finding>& findings);

std::string result_extra_json(const StoredRun& run, const DeviceRun& device, const Result& result);
std::string finding_extra_json(const Finding& finding);
std::string run_extra_json(const StoredRun& run);

}  // namespace flopcheck
