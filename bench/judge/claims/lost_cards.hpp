// The cards that a host had in its kept runs, against those that it has now.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Those of Facts::earlier_cards that neither the bus nor a driver shows, though nothing hides them.
// Each is named after its model.
std::vector<Card> lost_cards(const Run& run);

// The present cards, and the earlier ones that are hidden or lost. A loss that the run's findings
// show as ignored is forgotten.
std::vector<RememberedCard> cards_to_remember(const Run& run, const std::vector<Finding>& findings);

// Of a kept run.
std::vector<RememberedCard> cards_remembered_by(const StoredRun& run);

}  // namespace flopcheck
