// The JSON documents that --json prints, and the CSV's `extra` column.
#pragma once

#include <string>

#include "bench/model/diagnosis.hpp"
#include "bench/model/run.hpp"

namespace flopcheck {

std::string run_json(const Run& run);
// A run's document, with the programs and any explanation. There is a prospect for each program.
std::string doctor_json(const Run& run, const std::vector<Prospect>& prospects,
                        const std::optional<Explanation>& explanation);
std::string devices_json(const Inventory& inventory, const std::vector<Finding>& findings);

std::string result_extra_json(const Run& run, const DeviceRun& device, const Result& result);
std::string run_extra_json(const Run& run);

}  // namespace flopcheck
