// From what was proven and what was found to each card's claims, and from those to the verdict.
// `present` also rests on the cards that the host had in its kept runs.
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

// Results files of release 0.1.0 have no claims, and passed much that was only warned of. This
// works out such a run's proofs and doubts from its rows and findings, and changes no other run.
void add_claims_to_old_run(StoredRun& run);

// Those of Facts::earlier_cards that neither the bus nor a driver shows, though nothing hides them.
// Each is named after its model.
std::vector<Card> lost_cards(const Run& run);

// The present cards, and the earlier ones that are hidden or lost. A loss that the run's findings
// show as ignored is forgotten.
std::vector<RememberedCard> cards_to_remember(const Run& run, const std::vector<Finding>& findings);

// Of a kept run.
std::vector<RememberedCard> cards_remembered_by(const StoredRun& run);

}  // namespace flopcheck
