// Which of a comparison's cards and differences are shown as one.
#include "bench/report/comparison_text.hpp"

#include <cmath>

namespace flopcheck {
namespace {

// "1980", or "1395 to 1410".
std::string values_text(const Strings& values) {
  const auto [least, most] =
      std::ranges::minmax(values, {}, [](const std::string& value) { return parse_number(value); });
  return least == most ? least : least + " to " + most;
}

}  // namespace

std::vector<ChangedTwins> changed_twins(const Comparison& comparison, bool each_alone) {
  std::vector<ChangedTwins> cards;
  for (const SeriesChange& series : comparison.series) {
    if (cards.empty() || cards.back().ids.front() != series.device_id)
      cards.push_back({{series.device_id}, "", series.device_name});
    cards.back().series.push_back(&series);
  }
  std::vector<Likeness> items;
  for (const ChangedTwins& card : cards) {
    const std::string& id = card.ids.front();
    Strings key = split(id, ":");
    key.resize(2);  // The backend and the driver.
    key.push_back(card.model);
    Numbers levels;
    for (const SeriesChange* series : card.series) {
      if (series->ratio) levels.push_back(std::log(series->ratio->value));
      if (series->change >= Change::missing) add_once(key, name_of(series->change));
    }
    for (const Finding& finding : comparison.findings) {
      if (finding.subject.name == id) key.push_back(finding.code);
    }
    items.push_back({join(key, "\n"), levels.empty() ? 0 : median(levels)});
  }
  std::vector<ChangedTwins> all;
  for (const Block& block : blocks_of(items, each_alone)) {
    ChangedTwins& twins = all.emplace_back(ChangedTwins{.model = cards[block.front()].model});
    Strings names;
    for (const size_t index : block) {
      append(twins.ids, cards[index].ids);
      append(twins.series, cards[index].series);
      names.push_back(comparison.name_of_device(twins.ids.back()));
    }
    twins.names = ranges_of(names, names.size());
  }
  return all;
}

std::pair<size_t, double> urgency_of(const SeriesChange* series) {
  constexpr std::array order = {Change::broken, Change::slower, Change::missing,     Change::faster,
                                Change::same,   Change::added,  Change::inconclusive};
  const Change change = series->suspect ? Change::missing : series->change;
  const double ratio = series->ratio ? series->ratio->value : 1;
  return {std::ranges::find(order, change) - order.begin(),
          change == Change::faster ? -ratio : ratio};
}

bool ChangeRow::has_laggard() const {
  Numbers ratios;
  for (const SeriesChange* card : cards) {
    if (card->ratio) ratios.push_back(card->ratio->value);
  }
  const std::optional<Estimate>& own = worst().ratio;
  return own && worst().change == Change::slower &&
         own->value < far_behind * speed_of_faster(ratios);
}

std::vector<ChangeRow> change_rows(const ChangedTwins& twins) {
  std::vector<ChangeRow> rows;
  BySeries<size_t> places;
  for (const SeriesChange* series : twins.series) {
    const size_t place = places.try_emplace(series_key(*series), rows.size()).first->second;
    if (place == rows.size()) rows.emplace_back();
    rows[place].cards.push_back(series);
  }
  for (ChangeRow& row : rows) std::ranges::stable_sort(row.cards, {}, urgency_of);
  return rows;
}

std::vector<Difference> shared_differences(const Comparison& comparison, bool each_alone) {
  std::vector<Difference> own;
  std::vector<Likeness> items;
  Strings cards;
  for (Difference one : comparison.differences) {
    // A device's difference starts with its id.
    const auto named = std::ranges::find_if(comparison.short_names, [&](const auto& entry) {
      return one.what.starts_with(entry.first + " ");
    });
    const bool of_card = named != comparison.short_names.end();
    if (of_card) one.what.erase(0, named->first.size() + 1);
    cards.push_back(of_card ? named->second : "");
    // Clocks under load are never quite equal.
    const double before = parse_number(one.before).value_or(0);
    const double after = parse_number(one.after).value_or(0);
    const bool is_reading = of_card && before > 0 && after > 0 && !mentions(one.what, "version");
    items.push_back(
        {join({of_card ? "card" : "", one.what, is_reading ? "" : one.before + "\n" + one.after},
              "\n"),
         is_reading ? std::log(after / before) : 0});
    own.push_back(std::move(one));
  }
  std::vector<Difference> shared;
  for (const Block& block : blocks_of(items, each_alone)) {
    Strings names, before, after;
    for (const size_t index : block) {
      names.push_back(cards[index]);
      before.push_back(own[index].before);
      after.push_back(own[index].after);
    }
    shared.push_back({trim(ranges_of(names, names.size()) + " " + own[block.front()].what),
                      values_text(before), values_text(after)});
  }
  return shared;
}

}  // namespace flopcheck
