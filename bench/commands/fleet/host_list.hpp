// The list of hosts that `fleet --hosts` takes, in the forms in which people have one at hand.
#pragma once

#include "bench/compare/fleet/fleet.hpp"

namespace flopcheck {

// Throws a UsageError for a word that may not be a host's name, because that would be reported as a
// missing host. `known` are the hosts that have runs.
Strings parse_host_list(const std::string& text, const std::string& path, const KnownHosts& known);

}  // namespace flopcheck
