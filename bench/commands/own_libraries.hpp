// `run --for` and `try --for`: a program's libraries, in place of the system's.
#pragma once

#include "bench/commands/examination.hpp"
#include "bench/programs/math_libraries.hpp"

namespace flopcheck {

// Empty without --for. Throws a UsageError, also if --implementation names one that is not loaded.
std::vector<MathLibrary> libraries_from(const Arguments& arguments, const Filters& filters);
Properties variables_of(const std::vector<MathLibrary>& libraries);
// Makes the target measure those that the program loads, and none that it does not.
void use_libraries(const std::vector<MathLibrary>& libraries, const Inventory& inventory,
                   const Filters& filters, Target& target);

}  // namespace flopcheck
