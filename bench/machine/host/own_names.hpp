#pragma once

#include "bench/base/privacy.hpp"

namespace flopcheck {

// Results are matched by their host, so only saved facts can do without its name.
enum class HostNames { kept, removed };

// With this process's user, home and secrets, and those of these variables too.
Cleaner own_cleaner(HostNames host_names = HostNames::kept, Properties variables = {});

}  // namespace flopcheck
