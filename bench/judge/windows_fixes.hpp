// What to do on Windows, for the findings and errors whose usual fix is Linux's.
#pragma once

#include "bench/judge/catalog.hpp"
#include "bench/programs/errors/diagnosis.hpp"

namespace flopcheck {

std::string_view fix_of(const FindingKind& kind, System system);

// With its symptoms. A fix that a rule has made for this case stays.
void give_windows_fix(Finding& finding);
// An error that only Linux gives keeps its fix: it comes from WSL or a container.
void give_windows_fix(FoundError& error);

}  // namespace flopcheck
