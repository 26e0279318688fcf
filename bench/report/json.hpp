// The JSON documents that --json prints, and the CSV's `extra` column.
#pragma once

#include <string>

#include "bench/model/run.hpp"

namespace flopcheck {

std::string run_json(const Run& run);
std::string devices_json(const Inventory& inventory, const std::vector<Finding>& findings);

std::string result_extra_json(const Run& run, const DeviceRun& device, const Result& result);
std::string run_extra_json(const Run& run);

}  // namespace flopcheck
