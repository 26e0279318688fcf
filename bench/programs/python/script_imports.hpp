// Which packages a Python script would import, from its text alone.
#pragma once

#include <string>

#include "bench/base/text.hpp"

namespace flopcheck {

// The top-level names that the script imports, itself or through its own modules. Installed
// packages in `sites` are followed too, but only for what they import unconditionally, and not if
// they are among `ends`. Empty if the file is no script.
Strings imported_packages(const std::string& script, const Strings& sites, const Strings& ends);

}  // namespace flopcheck
