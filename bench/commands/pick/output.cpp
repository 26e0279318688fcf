#include "bench/commands/pick/ranking.hpp"

#include <cmath>

#include "bench/machine/identity.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/report/quantities.hpp"
#include "bench/report/table.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

// "cublas+cudnn"
std::string implementation_text(const Contender& one) {
  Strings names;
  for (const std::string& name : one.implementations) add_once(names, name);
  return join(names, "+");
}

std::string remark_of(const Contender& one) {
  return one.picked ? "winner" : !one.doubts.empty() ? "in doubt" : one.is_taken() ? "in use" : "";
}

// Identical cards with about the same speed.
TableRow contenders_row(const std::vector<Contender>& all, const Block& block, const Scale& scale) {
  const Contender& first = all[block.front()];
  const size_t last_rank = all[block.back()].rank;
  const bool tied = std::ranges::count(all, first.rank, &Contender::rank) > 1;
  Strings names;
  Numbers rates;
  for (const size_t index : block) {
    names.push_back(short_name(all[index].device));
    rates.push_back(all[index].rate.value);
  }
  sort_by_number(names);
  const auto [least, most] = std::ranges::minmax(rates);
  const auto interval = block.size() > 1 ? std::nullopt : first.rate.interval;
  return {{last_rank > first.rank ? fmt::format("{}-{}", first.rank, last_rank)
                                  : std::to_string(first.rank) + (tied ? " tie" : ""),
           ranges_of(names, names.size()), model_text(block.size(), first.device.name),
           implementation_text(first), scale.number(median(rates)),
           block.size() > 1 ? scale.number(least) + "-" + scale.number(most) : "",
           interval ? scale.number(interval->low) + "-" + scale.number(interval->high) : "",
           remark_of(first)},
          first.picked ? Colour::green : Colour::yellow};
}

std::string contenders_table(const std::vector<Contender>& all, bool verbose,
                             const Palette& palette) {
  std::vector<Likeness> items;
  double fastest = 0;
  for (const Contender& one : all) {
    items.push_back({join({model_id(one.device), implementation_text(one), remark_of(one)}, "\n"),
                     std::log(one.rate.value)});
    fastest = std::max(fastest, one.rate.value);
  }
  const Scale scale = scale_for(fastest, Unit::gflops);
  std::vector<TableRow> rows;
  for (const Block& block : blocks_of(items, verbose))
    rows.push_back(contenders_row(all, block, scale));
  return table_text({{"rank"},
                     {"device"},
                     {"model"},
                     {"kernels"},
                     {scale.name, true},
                     {"range", true},
                     {"95% interval", true},
                     {""}},
                    rows, palette);
}

std::string ranking_summary(const Ranking& ranking, bool verbose) {
  std::vector<Likeness> reasons;
  reasons.reserve(ranking.excluded.size());
  for (const Exclusion& one : ranking.excluded) reasons.push_back({one.reason});
  std::string text;
  for (const Block& block : blocks_of(reasons, verbose)) {
    Strings names;
    for (const size_t index : block) names.push_back(ranking.excluded[index].name);
    text += wrap("left out: ", ranges_of(names, names.size()) + ": " + reasons[block.front()].key);
  }
  for (const std::string& note : ranking.notes) text += wrap("note: ", note);
  const Strings& ids = ranking.winner_ids;
  if (ids.empty()) return text + wrap("NO WINNER: ", ranking.reason + ".");
  return text + wrap("why: ", ranking.reason) + "WINNER: " + printable(join(ids, ", ")) + "\n";
}

}  // namespace

std::string ranking_text(const Ranking& ranking, bool verbose, const Palette& palette) {
  // A GPU that no backend reaches is not in the table, and may be the one that the user wanted. So
  // the findings are shown too.
  return wrap("", "For " + join(ranking.cases, ", ") +
                      (ranking.with_transfers ? ", with transfers" : "")) +
         "\n" + contenders_table(ranking.contenders, verbose, palette) +
         findings_text(ranking.problems, verbose, palette) + "\n" +
         ranking_summary(ranking, verbose);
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
