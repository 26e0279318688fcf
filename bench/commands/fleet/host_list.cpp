#include "bench/commands/fleet/host_list.hpp"

#include <fmt/format.h>

#include <cctype>
#include <sstream>

namespace flopcheck {
namespace {

const Strings heading_words = split(
    "host hosts hostname hostnames name names node nodes nodename nodelist server servers machine "
    "machines fqdn",
    " ");
constexpr const char* separators = " \t,;";
constexpr const char* numerals = "0123456789";

struct ListLine {
  size_t number;
  std::string text;
};

struct Table {
  char delimiter;
  size_t column, columns;
};

bool has_digit(const std::string& text) {
  return text.find_first_of(numerals) != std::string::npos;
}

std::string without_digits(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return text;
}

// Without comments, rules, and the dashes of a YAML list.
std::vector<ListLine> lines_with_content(const std::string& text) {
  std::istringstream stream(
      replaced(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"), "\xC2\xA0", " "));
  std::vector<ListLine> lines;
  size_t number = 0;
  for (std::string line; std::getline(stream, line);) {
    ++number;
    line = trim(line.substr(0, line.find('#')));
    if (line.starts_with("- ") || line.starts_with("* ")) line = trim(line.substr(2));
    if (!line.starts_with(';') && line.find_first_not_of("-=., \t") != std::string::npos)
      lines.push_back({number, line});
  }
  return lines;
}

std::string unquoted(std::string word) {
  for (const char* quote :
       {"\"", "'", "\xE2\x80\x9C", "\xE2\x80\x9D", "\xE2\x80\x98", "\xE2\x80\x99"})
    word = replaced(word, quote, "");
  return trim(word);
}

// Of "user@host:22", the host.
std::string host_in(const std::string& word) {
  std::string name = unquoted(word);
  name.erase(0, name.rfind('@') + 1);
  const size_t colon = name.find(':');
  if (colon != std::string::npos && parse_count(name.substr(colon + 1))) name.resize(colon);
  if (name.ends_with('.')) name.pop_back();
  return name;
}

// A blank stands for any run of blanks. Other delimiters keep their empty cells.
Strings cells_of(const std::string& line, char delimiter) {
  if (delimiter == ' ') return split(line, " \t");
  Strings cells;
  std::istringstream stream(line + delimiter);
  for (std::string cell; std::getline(stream, cell, delimiter);) cells.push_back(cell);
  return cells;
}

class HostListReader {
 public:
  HostListReader(const std::string& text, const std::string& path, const KnownHosts& known)
      : lines_(lines_with_content(text)), path_(path), known_(known) {}

  Strings read() {
    std::erase_if(lines_, [&](const ListLine& line) { return is_total(line); });
    if (!lines_.empty() && !take_heading()) {
      refuse_unknown_heading();
      refuse_columns();
    }
    refuse_unknown_footer();
    Strings hosts;
    for (const ListLine& line : lines_) {
      for (const std::string& word : words_of(line)) hosts.push_back(name_in(word, line));
    }
    if (hosts.empty()) throw UsageError(path_ + ": it names no host");
    return hosts;
  }

 private:
  [[noreturn]] void refuse(const ListLine& line, const std::string& word,
                           const std::string& cause) const {
    throw UsageError(
        fmt::format("{}: line {}: '{}' {}; list plain names, as `scontrol show hostnames` and "
                    "`ansible all --list-hosts` do",
                    path_, line.number, valid_utf8(word.substr(0, 60)), cause));
  }

  bool is_known(const std::string& word) const {
    return known_.is_named(word) || known_.has(host_in(word));
  }

  bool has_known(const Strings& words) const {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_known(word); });
  }

  bool is_heading_word(const std::string& cell) const {
    return !is_known(cell) &&
           contains(heading_words, join(split(lower_case(unquoted(cell)), " _-"), ""));
  }

  // The row that a spreadsheet puts under a table.
  bool is_total(const ListLine& line) const {
    Strings words = split(lower_case(unquoted(line.text)), std::string(separators) + ":");
    const auto totals = std::erase_if(words, [&](const std::string& word) {
      return !is_known(word) && contains(split("total totals subtotal grand sum", " "), word);
    });
    return totals > 0 && std::ranges::all_of(words, [&](const std::string& word) {
             return !is_known(word) && (parse_number(word) || contains(heading_words, word));
           });
  }

  // Refuses what may be a row of totals in another language.
  void refuse_unknown_footer() const {
    if (!table_ || lines_.size() < 2) return;
    const auto is_like_word = [&](const ListLine& line) {
      const std::string name = unquoted(words_of(line).front());
      return !is_known(name) && !has_digit(name);
    };
    if (is_like_word(lines_.back()) && std::ranges::count_if(lines_, is_like_word) == 1 &&
        std::ranges::all_of(std::span(lines_).first(lines_.size() - 1), [&](const ListLine& line) {
          return has_digit(words_of(line).front());
        }))
      refuse(lines_.back(), words_of(lines_.back()).front(),
             "may be a row of totals, or a host that has no run; put # before totals, or such a "
             "host on an earlier line");
  }

  // "hosts (3):", "Host name", or the names of a table's columns.
  bool take_heading() {
    const std::string& first = lines_.front().text;
    const bool is_title = (first.ends_with(':') && !is_known(first.substr(0, first.size() - 1))) ||
                          is_heading_word(first);
    const size_t mark = first.find_first_of(",;\t");
    const char delimiter = mark == std::string::npos ? ' ' : first[mark];
    const Strings cells = cells_of(first, delimiter);
    if (!is_title) {
      if (has_known(cells)) return false;
      for (size_t column = 0; column < cells.size(); ++column) {
        if (!is_heading_word(cells[column])) continue;
        const Table table{delimiter, column, cells.size()};
        if (!table_ || known_in(table) > known_in(*table_)) table_ = table;
      }
      if (!table_) return false;
    }
    lines_.erase(lines_.begin());
    return true;
  }

  ptrdiff_t known_in(const Table& table) const {
    return std::ranges::count_if(lines_, [&](const ListLine& line) {
      const Strings cells = cells_of(line.text, table.delimiter);
      return table.column < cells.size() && is_known(cells[table.column]);
    });
  }

  void refuse_unknown_heading() const {
    const ListLine& first = lines_.front();
    const Strings words = split(first.text, separators);
    if (lines_.size() < 2 || is_known(first.text) || has_known(words)) return;
    const auto others = std::span(lines_).subspan(1);
    const auto is_one_word = [](const std::string& text) {
      return split(text, separators).size() == 1;
    };
    if (has_digit(first.text)
            ? words.size() > 1 && std::ranges::all_of(others, is_one_word, &ListLine::text)
            : words.size() > 1 || first.text != lower_case(first.text) ||
                  std::ranges::all_of(others, has_digit, &ListLine::text))
      refuse(first, first.text,
             "may be a heading, or a host that has no run; put # before a heading, or such a host "
             "on a later line");
  }

  // In "node1 rack1", "node2 rack1", one column has hosts and the other has none.
  void refuse_columns() const {
    std::vector<size_t> words_in_column, known_in_column;
    for (const ListLine& line : lines_) {
      const Strings words = words_of(line);
      words_in_column.resize(std::max(words_in_column.size(), words.size()));
      known_in_column.resize(words_in_column.size());
      for (size_t column = 0; column < words.size(); ++column) {
        ++words_in_column[column];
        known_in_column[column] += is_known(words[column]) ? 1 : 0;
      }
    }
    for (size_t column = 0; column < words_in_column.size(); ++column) {
      if (known_in_column[column] == 0 && words_in_column[column] == lines_.size() &&
          lines_.size() > 1 && std::ranges::max(known_in_column) > 0) {
        refuse(lines_.front(), words_of(lines_.front())[column],
               "is in a column that seems to hold no hosts");
      }
    }
  }

  Strings words_of(const ListLine& line) const {
    const std::string whole = unquoted(line.text);
    if (!table_) return known_.is_named(whole) ? Strings{whole} : split(line.text, separators);
    const Strings cells = cells_of(line.text, table_->delimiter);
    // A cell too many before the name would shift it.
    if ((table_->column > 0 && cells.size() != table_->columns) ||
        (table_->delimiter == ' ' && cells.size() > table_->columns))
      refuse(line, line.text, "does not have the heading's columns");
    // Under "Node names", a line of several hosts is no row of a table.
    const std::string name = without_domain(lower_case(host_in(cells[table_->column])));
    for (const std::string& cell : cells) {
      const std::string other = without_domain(lower_case(host_in(cell)));
      if (other != name && (is_known(cell) || without_digits(other) == without_digits(name)))
        refuse(line, cell, "seems to be a host, but is not in the column of hosts");
    }
    return {trim(cells[table_->column])};
  }

  std::string name_in(const std::string& word, const ListLine& line) const {
    if (known_.is_named(word)) return word;
    std::string name = host_in(word);
    if (known_.is_named(name)) return name;
    const auto fits = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter >= 0x80 ||
             contains(std::string_view("-_."), letter);
    };
    if (name.empty() || name.front() == '-' || !std::ranges::all_of(name, fits))
      refuse(line, word, "is no host's name");
    if (name.find_first_not_of(std::string(numerals) + ".") == std::string::npos)
      refuse(line, word, "is a number or an address, and runs are recorded by name");
    return name;
  }

  std::vector<ListLine> lines_;
  const std::string& path_;
  const KnownHosts& known_;
  std::optional<Table> table_;
};

}  // namespace

Strings parse_host_list(const std::string& text, const std::string& path, const KnownHosts& known) {
  return HostListReader(text, path, known).read();
}

}  // namespace flopcheck
