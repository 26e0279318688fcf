// Every finding that flopcheck can make. A code, once released, keeps its meaning.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "bench/model/finding.hpp"
#include "bench/model/text.hpp"

namespace flopcheck {

enum class Effect { note, warn, inconclusive, fail };

struct FindingKind {
  std::string_view code;
  Effect effect;
  std::string_view meaning;
  std::string_view fix;
};

std::span<const FindingKind> finding_kinds();
Strings finding_codes();

// The kind gives the severity and the fix.
Finding make_finding(std::string_view code, std::string subject, std::string summary,
                     std::string evidence);

}  // namespace flopcheck
