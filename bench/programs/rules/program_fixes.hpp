// Commands for this machine that mend a program. flopcheck prints them and never runs them. Each
// function gives a finding's fix, or nothing if it knows no command.
#pragma once

#include "bench/base/shell.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// The arguments are pip's, after any variables for the build.
std::string install_command(const Package& package, const Strings& arguments);
std::string uninstall_command(const Package& package, const Strings& names);
// The same versions again, whatever their records say.
std::string reinstall_command(const Package& package,
                              const std::vector<Distribution>& distributions);

// With the build for this machine's GPU and driver in its place.
std::string replace_build_fix(const Program& program, const Run& run);
// What to do about a part that is installed in another version.
enum class Present { keep, upgrade };
// Installs these files or parts of the CUDA toolkit for it.
std::string toolkit_parts_fix(const Program& program, const Strings& names, const Run& run,
                              Present present = Present::keep);

}  // namespace flopcheck
