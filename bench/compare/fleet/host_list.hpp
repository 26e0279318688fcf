// The list of hosts that `fleet --hosts` takes, in the forms in which people have one at hand.
#pragma once

#include <set>
#include <string>

#include "bench/base/text.hpp"

namespace flopcheck {

// "node1" and "node1.example.org" are one host, and "node1.a" and "node1.b" are two.
class KnownHosts {
 public:
  void add(const std::string& name);
  bool has(const std::string& name) const;
  // By exactly this name, whatever odd letters that has.
  bool is_named(const std::string& name) const { return whole_.contains(lower_case(name)); }

 private:
  std::set<std::string> whole_, shortened_;
};

// A word that may be no host's name would be reported as a missing host, so for such a word this
// throws a UsageError with its line. `known` are the hosts that have runs.
Strings parse_host_list(const std::string& text, const std::string& path, const KnownHosts& known);

}  // namespace flopcheck
