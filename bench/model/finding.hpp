#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "bench/base/names.hpp"
#include "bench/model/claims.hpp"

namespace flopcheck {

enum class Severity { note, warn, fail };

constexpr auto names_of(Severity /*any*/) {
  return std::array{"note", "warn", "fail"};
}

struct Finding {
  std::string code;
  Severity severity = Severity::note;
  std::string subject;  // A device id, a backend's name, a PCI address, a path, "host" or "run".
  std::string summary;
  std::string evidence;
  std::string fix;
  bool inconclusive = false;      // It keeps the run from being called healthy: exit 3.
  bool ignored = false;           // By --ignore, which makes it a note.
  bool likely = false;            // The evidence fits this cause and does not prove it.
  std::vector<Finding> symptoms;  // The findings that this one is the cause of.
  std::optional<Claim> claim;     // The one that it speaks against, unless it is a note.
};

// What it does to its claim, and to the verdict. A finding proves nothing.
inline Standing standing_of(const Finding& finding) {
  return finding.severity == Severity::fail ? Standing::refuted
         : finding.inconclusive             ? Standing::doubted
                                            : Standing::untested;
}

}  // namespace flopcheck
