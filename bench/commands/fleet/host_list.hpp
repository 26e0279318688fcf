// The list of hosts that `fleet --hosts` takes, in the forms in which people have one at hand.
#pragma once

#include "bench/compare/fleet/fleet.hpp"

namespace flopcheck {

// A word that may be no host's name would be reported as a missing host, so for such a word this
// throws a UsageError with its line. `known` are the hosts that have runs.
Strings parse_host_list(const std::string& text, const std::string& path, const KnownHosts& known);

}  // namespace flopcheck
