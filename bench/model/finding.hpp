#pragma once

#include <array>
#include <string>
#include <string_view>

namespace flopcheck {

enum class Severity { note, warn, fail };

constexpr std::string_view severity_name(Severity severity) {
  constexpr std::array names = {"note", "warn", "fail"};
  return names.at(static_cast<size_t>(severity));
}

struct Finding {
  std::string code;
  Severity severity = Severity::note;
  std::string subject;  // A device id, a backend's name, "host" or "run".
  std::string summary;
  std::string evidence;
  std::string fix;
  bool inconclusive = false;  // It keeps the run from being called healthy: exit 3.
  bool ignored = false;       // By --ignore, which makes it a note.
};

}  // namespace flopcheck
