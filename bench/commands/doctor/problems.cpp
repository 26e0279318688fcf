#include "bench/commands/doctor/doctor.hpp"

namespace flopcheck {

Strings subjects_with_problems(const Facts& facts, const StoredRun& run) {
  Strings names;
  const auto add = [&](const Subject& subject) {
    append(names, {subject.name, subject.name.substr(0, subject.name.find(':'))});
    for (const Device& device : devices_of(facts.inventory)) {
      if (subject == device) names.push_back(device.pci_address);
    }
  };
  for (const Finding& finding : run.judgement.findings) {
    if (finding.severity == Severity::note) continue;
    add(finding.subject);
    for (const Finding& symptom : finding.symptoms) add(symptom.subject);
  }
  return names;
}

}  // namespace flopcheck
