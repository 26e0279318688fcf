#pragma once

#include "bench/model/claims.hpp"
#include "bench/model/device.hpp"
#include "bench/model/machine.hpp"

namespace flopcheck {

enum class Severity { note, warn, fail };

constexpr auto names_of(Severity /*any*/) {
  return std::array{"note", "warn", "fail"};
}

// What a finding is about.
struct Subject {
  enum Kind { run, host, backend, driver, device, card, program, fleet };

  Kind kind = run;
  std::string name = "run";  // As it is printed and stored: an id, a PCI address or a path.

  Subject() = default;
  Subject(Kind of_kind, std::string its_name) : kind(of_kind), name(std::move(its_name)) {}
  Subject(const Backend& one) : kind(backend), name(one.name) {}
  // The stand-in for a driver that listed no device gives that driver.
  Subject(const Device& one) : kind(one.id.ends_with(':') ? driver : device), name(one.id) {}
  Subject(const PciDevice& one) : kind(card), name(one.address) {}

  bool operator==(const Subject&) const = default;
};

using Subjects = std::vector<Subject>;

inline const Subject the_run;
inline const Subject the_host(Subject::host, "host");
inline const Subject the_fleet(Subject::fleet, "fleet");

inline Subject host_named(const std::string& name) {
  return {Subject::host, name};
}

inline Subject card_at(const std::string& address) {
  return {Subject::card, address};
}

inline Subject device_with_id(const std::string& id) {
  return {id.ends_with(':') ? Subject::driver : Subject::device, id};
}

struct Finding {
  std::string code;
  Severity severity = Severity::note;
  Subject subject;
  std::string summary;
  std::string evidence;
  std::string fix;
  bool inconclusive = false;      // It keeps the run from being called healthy: exit 3.
  bool ignored = false;           // By --ignore, which makes it a note.
  bool likely = false;            // The evidence fits this cause and does not prove it.
  std::vector<Finding> symptoms;  // The findings that this one is the cause of.
  std::optional<Claim> claim;     // The one that it speaks against, unless it is a note.
  // Findings with the same code and cause are printed once, with the names of their cards. These
  // two are not stored, and are empty for a finding that stands alone.
  std::string cause, card;
};

// Its subject is the device, or the device's card.
inline bool is_about(const Finding& finding, const Device& device) {
  return finding.subject == device ||
         (!device.pci_address.empty() && finding.subject == card_at(device.pci_address));
}

// What the finding does to its claim and to the verdict. A finding never proves a claim.
inline Standing standing_of(const Finding& finding) {
  return finding.severity == Severity::fail ? Standing::refuted
         : finding.inconclusive             ? Standing::doubted
                                            : Standing::untested;
}

}  // namespace flopcheck
