// From what was proven and what was found to each card's claims, and from those to the verdict.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// What a live run's measurements of one device prove. `as_before` is left to a comparison.
Claims proofs_of(const DeviceRun& device, const Run& run);

// The finding or one of its symptoms names the card, or a row of the card cites it.
bool concerns(const Finding& finding, const Card& card, const StoredRun& run);

// Sets the claims of every card from its devices' proofs and the run's findings.
void settle_claims(StoredRun& run);

// The claims that a measured card can have and that stayed untested.
std::vector<Claim> untested_claims(const StoredRun& run);

// The one verdict of every command that judges. Anything refuted is a fault, and otherwise anything
// doubted is inconclusive. It applies --ignore first, and puts the worst finding first.
Verdict conclude_findings(std::vector<Finding>& findings, const Strings& ignored_codes,
                          const std::string& summary_if_healthy);

}  // namespace flopcheck
