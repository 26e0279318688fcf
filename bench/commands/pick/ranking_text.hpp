// What `pick` prints.
#pragma once

#include <string>

#include "bench/commands/pick/ranking.hpp"
#include "bench/model/sample.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

std::string ranking_text(const Ranking& ranking, const Palette& palette);

std::string ranking_json(const Ranking& ranking);

}  // namespace flopcheck
