#pragma once

#include "backends/vulkan/doctor/state.hpp"

namespace flopcheck {

void read_vulkan(Facts& facts, const LibrarySearch& search);
void check_vulkan(DriverChecks& checks, Facts& facts, CheckStep step);
std::optional<std::vector<Icd>> drivers_for_program(const LibrarySearch& search);

}  // namespace flopcheck
