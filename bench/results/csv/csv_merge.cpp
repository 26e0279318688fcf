#include "bench/results/csv/csv_merge.hpp"

#include <fmt/format.h>

#include <set>

#include "bench/results/reading/rows.hpp"

namespace flopcheck {
namespace {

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

enum class Line { note, header, row };

// Goes through a results file from its start. Files joined with cat have several headers, and each
// governs the rows below it.
class Lines {
 public:
  Lines(std::istream& input, const std::string& name)
      : decoded_(rewound(input)), reader_(decoded_, name), name_(name) {}

  std::optional<Line> next() {
    if (!reader_.next()) {
      if (header_.empty() && has_title_) refuse_foreign();
      return std::nullopt;
    }
    cells_ = reader_.texts();
    while (cells_.size() > header_.size() && trim(cells_.back()).empty()) cells_.pop_back();
    const bool fits = !header_.empty() && cells_.size() == header_.size();
    if (fits && record_ < cells_.size() && enum_named<Record>(trim(cells_[record_]))) {
      return Line::row;
    }
    if (is_note(reader_)) return Line::note;
    if (split_as_header(reader_) || is_short_header()) return take_header();
    if (fits) return Line::row;
    if (!header_.empty()) {
      reader_.refuse(fmt::format("the row has {} and the header {}", counted(cells_.size(), "cell"),
                                 header_.size()));
    }
    if (reader_.line() >= max_title_lines) refuse_foreign();
    has_title_ = true;
    return Line::note;
  }

  bool is_row_of(const std::string& run_id) const {
    return !run_id.empty() && run_id_ < cells_.size() && cells_[run_id_] == run_id;
  }
  std::string cell(Column column) const {
    const size_t place = place_in(header_, column);
    return place < cells_.size() ? cells_[place] : "";
  }
  const Strings& header() const { return header_; }
  const Strings& cells() const { return cells_; }
  std::string encoding_problem() const { return reader_.encoding_problem(); }
  bool has_commas() const { return reader_.delimiter() == ','; }

  // The line's own text, always with a line end.
  std::string text() const {
    const std::string_view record = reader_.record();
    return std::string(record) + (record.ends_with('\n') || record.ends_with('\r') ? "" : "\r\n");
  }

 private:
  static std::streambuf& rewound(std::istream& input) {
    input.clear();
    return *input.seekg(0).rdbuf();
  }

  [[noreturn]] void refuse_foreign() const {
    refuse_line(name_, 1, "this is not a flopcheck results file: it has no header of one");
  }

  static size_t place_in(const Strings& headings, Column column) {
    return std::ranges::find(headings, static_cast<size_t>(column), column_called) -
           headings.begin();
  }

  // A user may start a file with only these, and columns of their own.
  bool is_short_header() const {
    return std::max(place_in(cells_, Column::format_version), place_in(cells_, Column::record)) <
           cells_.size();
  }

  Line take_header() {
    header_ = reader_.texts();
    while (trim(header_.back()).empty()) header_.pop_back();
    record_ = place_in(header_, Column::record);
    run_id_ = place_in(header_, Column::run_id);
    if (record_ == header_.size()) reader_.refuse("the header lacks the column record");
    return Line::header;
  }

  DecodingBuffer decoded_;
  CsvReader reader_;
  std::string name_;
  Strings header_;
  Strings cells_;
  size_t record_ = 0;
  size_t run_id_ = 0;
  bool has_title_ = false;
};

// A file with another delimiter may have decimal commas, so our rows get a section of their own.
void append_section(Lines lines, const CsvTable& added, const TextSink& write) {
  while (const auto line = lines.next()) {
    if (line != Line::row || !lines.is_row_of(added.replaced_run_id)) write(lines.text());
  }
  if (lines.header() != added.columns || !lines.has_commas()) write(csv_record(added.columns));
  for (const Strings& cells : added.rows) write(csv_record(cells));
}

}  // namespace

bool holds_more_commands(std::istream& existing, size_t most) {
  Lines lines(existing, "");
  std::set<std::string> runs;
  size_t sides_as_is = 0;
  try {
    while (const auto line = lines.next()) {
      if (line != Line::row) continue;
      std::string id = lines.cell(Column::run_id);
      if (id.empty()) id = lines.cell(Column::timestamp);  // A spreadsheet may have lost the ids.
      if (!runs.insert(id + "\n" + lines.cell(Column::host)).second) continue;
      if (runs.size() == 1 && lines.cell(Column::label) == as_is_label) sides_as_is = 1;
      if (most == 0 || runs.size() > most + sides_as_is) return true;
    }
  } catch (const UsageError&) {
    return !lines.header().empty();
  }
  return false;
}

void merge_csv(std::istream& existing, const std::string& name, const CsvTable& added,
               const TextSink& write) {
  Columns columns;
  bool only_commas = true;
  Lines headers(existing, name);
  while (const auto line = headers.next()) {
    if (line != Line::header) continue;
    columns.place(headers.header());
    only_commas = only_commas && headers.has_commas();
  }
  if (!headers.encoding_problem().empty()) throw UsageError(headers.encoding_problem());
  if (!only_commas) return append_section(Lines(existing, name), added, write);
  const std::vector<size_t> added_places = columns.place(added.columns);

  std::vector<size_t> places;
  for (Lines lines(existing, name); const auto line = lines.next();) {
    if (line == Line::header) {
      if (places.empty()) write(csv_record(columns.names()));
      places = columns.place(lines.header());
    } else if (line == Line::note || !lines.is_row_of(added.replaced_run_id)) {
      write(line == Line::note ? lines.text() : columns.record(lines.cells(), places));
    }
  }
  if (places.empty()) write(csv_record(columns.names()));
  for (const Strings& cells : added.rows) write(columns.record(cells, added_places));
}

}  // namespace flopcheck
