#include "bench/model/csv_merge.hpp"

#include <fmt/format.h>

#include <map>

#include "bench/model/csv_text.hpp"

namespace flopcheck {
namespace {

std::string column_key(const std::string& name) {
  return lower_case(trim(name));
}

bool is_header(const Strings& cells) {
  const auto has = [&](std::string_view column) {
    return std::ranges::any_of(cells, [&](const std::string& cell) {
      return cell.size() < 2 * column.size() && column_key(cell) == column;
    });
  };
  return has("format_version") && has("record");
}

class Columns {
 public:
  // Where each of a header's cells goes. A name that a header repeats is another column.
  std::vector<size_t> place(const Strings& header) {
    std::map<std::string, int> uses;
    std::vector<size_t> places;
    for (const std::string& name : header) {
      const std::string key = column_key(name);
      const auto [entry, is_new] = places_.try_emplace({key, uses[key]++}, names_.size());
      if (is_new) names_.push_back(name);
      places.push_back(entry->second);
    }
    return places;
  }

  std::string record(const Strings& cells, const std::vector<size_t>& places) const {
    Strings arranged(names_.size());
    for (size_t i = 0; i < cells.size(); ++i) arranged[places[i]] = cells[i];
    return csv_record(arranged);
  }

  const Strings& names() const { return names_; }

 private:
  std::map<std::pair<std::string, int>, size_t> places_;
  Strings names_;
};

// Files joined with cat have several headers, and each governs the rows below it.
template <typename Visit>
void for_each_row(std::istream& input, const std::string& name, Columns& columns,
                  const Visit& visit) {
  input.clear();
  input.seekg(0);
  CsvReader reader(*input.rdbuf(), name);
  std::vector<size_t> places;
  while (reader.next()) {
    const Strings cells = reader.texts();
    if (is_header(cells)) {
      places = columns.place(cells);
    } else if (places.empty()) {
      reader.refuse("this is not the comma-separated header of a flopcheck results file");
    } else if (cells.size() != places.size()) {
      reader.refuse(fmt::format("the row has {} and the header {}", counted(cells.size(), "cell"),
                                places.size()));
    } else {
      visit(cells, places);
    }
  }
}

}  // namespace

void merge_csv(std::istream& existing, const std::string& name, const CsvTable& added,
               const TextSink& write) {
  Columns columns;
  for_each_row(existing, name, columns, [](const Strings&, const std::vector<size_t>&) {});
  const std::vector<size_t> added_places = columns.place(added.columns);

  write(csv_record(columns.names()));
  for_each_row(existing, name, columns,
               [&](const Strings& cells, const std::vector<size_t>& places) {
                 write(columns.record(cells, places));
               });
  for (const Strings& cells : added.rows) write(columns.record(cells, added_places));
}

}  // namespace flopcheck
