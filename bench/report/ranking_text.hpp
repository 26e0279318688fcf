// What `pick` prints.
#pragma once

#include <string>

#include "bench/model/sample.hpp"
#include "bench/report/layout.hpp"
#include "bench/verdict/pick/ranking.hpp"

namespace flopcheck {

std::string ranking_text(const Ranking& ranking, const Palette& palette);

}  // namespace flopcheck
