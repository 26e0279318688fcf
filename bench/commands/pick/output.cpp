#include "bench/commands/pick/ranking.hpp"

#include "bench/report/json_parts.hpp"

namespace flopcheck {
namespace {

// "cublas+cudnn"
std::string implementation_text(const Contender& one) {
  Strings names;
  for (const std::string& name : one.implementations) add_once(names, name);
  return join(names, "+");
}

std::string contender_row(const Strings& cells) {
  return fmt::format("  {}  {}  {}  {}  {}", left(cells[0], 5), left(cells[1], 14),
                     right(cells[2], 8), left(cells[3], 16), clip(cells[4], 47));
}

std::string ranking_summary(const Ranking& ranking) {
  std::string text;
  for (const Exclusion& one : ranking.excluded)
    text += wrap("left out: ", fmt::format("{}: {}", one.device_id, one.reason));
  for (const std::string& note : ranking.notes) text += wrap("note: ", note);
  const Strings& ids = ranking.winner_ids;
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
    text += palette.paint(one.picked ? Colour::green : Colour::plain,
                          contender_row({std::to_string(one.rank) + (tied ? " tie" : ""),
                                         implementation_text(one), number_text(one.rate.value),
                                         interval_text(one.rate, "-"), name})) +
            "\n";
  }
  // A GPU that no backend reaches is not in the table, and may be the one that the user wanted.
  for (const Finding& finding : ranking.problems) text += "\n" + finding_text(finding, palette);
  return text + "\n" + ranking_summary(ranking);
}

std::string ranking_json(const Ranking& ranking) {
  const auto contender_json = [](const Contender& one) {
    Json entry = {{"rank", one.rank},
                  {"picked", one.picked},
                  {"device_id", one.device.id},
                  {"device_name", one.device.name},
                  {"implementation", implementation_text(one)},
                  {"implementations", one.implementations},
                  {"doubts", one.doubts},
                  {"taken", one.is_taken()}};
    entry.update(estimate_json("value", one.rate));
    return entry;
  };
  const auto exclusion_json = [](const Exclusion& one) -> Json {
    return {{"device_id", one.device_id}, {"reason", one.reason}};
  };
  const Json document = {
      {"format_version", 1},
      {"tool_version", FLOPCHECK_VERSION},
      {"exit_code", static_cast<int>(ranking.exit_code)},
      {"winners", ranking.winner_ids},
      {"reason", ranking.reason},
      {"winner_in_16_bits",
       ranking.winner_in_16_bits.empty() ? Json() : Json(ranking.winner_in_16_bits)},
      {"notes", ranking.notes},
      {"cases", ranking.cases},
      {"with_transfers", ranking.with_transfers},
      {"ranking", array_of(ranking.contenders, contender_json)},
      {"excluded", array_of(ranking.excluded, exclusion_json)},
      {"findings", array_of(ranking.findings, finding_json)}};
  return text_of(document, 2) + "\n";
}

}  // namespace flopcheck
