#include "bench/commands/pick/ranking_text.hpp"

#include <fmt/format.h>

namespace flopcheck {
namespace {

std::string contender_row(const Strings& cells) {
  return fmt::format("  {}  {}  {}  {}  {}", left(cells[0], 5), left(cells[1], 14),
                     right(cells[2], 8), left(cells[3], 16), clip(cells[4], 47));
}

std::string ranking_summary(const Ranking& ranking) {
  std::string text;
  for (const Exclusion& one : ranking.excluded)
    text += wrap("left out: ", fmt::format("{}: {}", one.device_id, one.reason));
  Strings ids;
  for (const Device& device : winners_of(ranking)) ids.push_back(device.id);
  if (ids.empty()) return text + wrap("NO WINNER: ", ranking.reason + ".");
  return text + wrap("why: ", ranking.reason) + "WINNER: " + printable(join(ids, ", ")) + "\n";
}

}  // namespace

std::string ranking_text(const Ranking& ranking, const Palette& palette) {
  std::string text = wrap("", "For " + join(ranking.cases, ", ") +
                                  (ranking.with_transfers ? ", with transfers" : "")) +
                     "\n";
  if (!ranking.contenders.empty()) {
    text += palette.paint(Colour::dim, contender_row({"rank", "implementation", "GFLOP/s",
                                                      "95% interval", "device"})) +
            "\n";
  }
  for (const Contender& one : ranking.contenders) {
    const bool tied = std::ranges::count(ranking.contenders, one.rank, &Contender::rank) > 1;
    const std::string name = one.device.backend + ":" + one.device.driver + "  " + one.device.name;
    text += palette.paint(
                one.picked ? Colour::green : Colour::plain,
                contender_row({std::to_string(one.rank) + (tied ? " tie" : ""), one.implementation,
                               number_text(one.rate.value), interval_text(one.rate, "-"), name})) +
            "\n";
  }
  // A GPU that no backend reaches is not in the table, and may be the one that was hoped for.
  for (const Finding& finding : ranking.findings) {
    if (standing_of(finding) >= Standing::doubted) text += "\n" + finding_text(finding, palette);
  }
  return text + "\n" + ranking_summary(ranking);
}

}  // namespace flopcheck
