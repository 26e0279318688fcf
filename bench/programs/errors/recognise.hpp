// Finds the known errors in a message, a traceback or a whole log.
#pragma once

#include <vector>

#include "bench/component/known_error.hpp"
#include "bench/programs/errors/diagnosis.hpp"

namespace flopcheck {

struct Recognised {
  const KnownError* error;
  FoundError found;
};

const std::vector<const KnownError*>& all_known_errors();

// Each error once, at its first line.
std::vector<Recognised> recognise_errors(std::string_view text, const Machine& machine = {});

}  // namespace flopcheck
