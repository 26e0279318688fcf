#include "bench/programs/errors/explain.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "bench/component/component.hpp"
#include "bench/vendors/nvidia/models.hpp"

namespace flopcheck {
namespace {

// A longer text is a log, in which a common word or a bare number proves nothing.
constexpr size_t max_typed_lines = 3;
// The parts of one phrase are no further apart, even on a line of megabytes.
constexpr size_t max_gap_letters = 300;
constexpr size_t max_line_bytes = 4096;

// A text reduced to its letters and digits, so that "CUDA_ERROR_NO_DEVICE" and "cudaErrorNoDevice"
// are the same, and a message is found even if a terminal has broken it across lines.
class Letters {
 public:
  explicit Letters(std::string_view text) {
    const char line_end = mentions(text.substr(0, text.size() - 1), "\n") ? '\n' : '\r';
    size_t number = 1;
    for (size_t start = 0; start < text.size();) {
      // A progress bar draws itself again after a carriage return, and an error may follow that.
      const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
      const std::string_view line = text.substr(start, end - start);
      const size_t own_number = number;
      if (end < text.size() && text[end] == line_end) ++number;
      start = end + 1;
      if (line.find_first_not_of('\0') == std::string_view::npos) continue;
      lines_.push_back(line);
      numbers_.push_back(own_number);
      starts_.push_back(letters_.size());
      for (const unsigned char letter : lines_.back()) {
        if (std::isalnum(letter) != 0) letters_ += static_cast<char>(std::tolower(letter));
      }
    }
  }

  const std::vector<std::string_view>& lines() const { return lines_; }
  // The line number that an editor would show.
  size_t number_of(size_t line) const { return numbers_.at(line); }

  // The lines on which the phrase starts.
  void find(const std::string& phrase, std::set<size_t>& found) const {
    Strings parts = split(replaced(phrase, "&&", ""), "&");
    for (std::string& part : parts) part = Letters(part).letters_;
    for (size_t at = letters_.find(parts[0]); at != std::string::npos;
         at = letters_.find(parts[0], at + 1)) {
      const auto next = std::ranges::upper_bound(starts_, at);
      const size_t end = next == starts_.end() ? letters_.size() : *next;
      const std::string_view rest =
          std::string_view(letters_).substr(at, std::min(end - at, max_gap_letters));
      size_t place = 0;
      for (size_t index = 1; index < parts.size() && place != std::string::npos; ++index)
        place = rest.find(parts[index], place + parts[index - 1].size());
      if (place != std::string::npos) found.insert(next - starts_.begin() - 1);
    }
  }

 private:
  std::string letters_;
  std::vector<std::string_view> lines_;
  std::vector<size_t> starts_;
  std::vector<size_t> numbers_;
};

// PowerShell writes its logs in UTF-16.
std::string shown_line(std::string_view line) {
  return trim(replaced(line.substr(0, max_line_bytes), std::string_view("\0", 1), ""));
}

Strings words_of(std::string_view line) {
  Strings words = split(lower_case(shown_line(line)), " \t\r:=()[],;'\"#>");
  for (std::string& word : words) {
    if (word.ends_with('.')) word.pop_back();
  }
  return words;
}

// The numbers that stand alone or follow a word such as "error". In a log, the line must also
// name the API.
Strings error_numbers(std::string_view line, bool typed) {
  const Strings words = words_of(line);
  const auto has_word = [&](const Strings& prefixes) {
    return std::ranges::any_of(
        words, [&](const std::string& word) { return starts_with_any(word, prefixes); });
  };
  Strings leads = split("error err code returned returns gives failed", " ");
  if (has_word({"err", "fail", "cuinit"})) append(leads, {"status", "result"});
  const bool cuda = has_word({"cuda", "cuinit"});
  const bool opencl = has_word({"opencl", "clget", "clenqueue", "clcreate", "clbuild"});
  const bool foreign = has_word({"exit", "make", "http", "errno"});
  Strings numbers;
  for (size_t at = 0; at < words.size() && !foreign; ++at) {
    const bool led = (at > 0 && contains(leads, words[at - 1])) || words[at] == "-1001";
    if ((typed && words.size() == 1) ||
        (led && (typed || (words[at].starts_with('-') ? opencl : cuda))))
      numbers.push_back(words[at]);
  }
  return numbers;
}

using Hits = std::map<size_t, std::vector<const KnownError*>>;  // By line.

Hits hits_by_phrase(const Letters& letters) {
  Hits hits;
  for (const KnownError* error : all_known_errors()) {
    std::set<size_t> lines;
    for (const std::string& phrase :
         split(error->exactness == Exactness::vague ? "" : error->phrases, "|"))
      letters.find(phrase, lines);
    for (const size_t line : lines) hits[line].push_back(error);
  }
  return hits;
}

// A number counts only on a line with no known phrase, since any program may print that number.
void add_hits_by_number(const Letters& letters, bool typed, Hits& hits) {
  for (size_t line = 0; line < letters.lines().size(); ++line) {
    const Strings numbers =
        hits.contains(line) ? Strings() : error_numbers(letters.lines()[line], typed);
    for (const std::string& number : numbers) {
      for (const KnownError* error : all_known_errors()) {
        if (contains(split(error->numbers, " "), number)) hits[line].push_back(error);
      }
    }
  }
}

void add_vague_hits(const Letters& letters, Hits& hits) {
  for (size_t line = 0; line < letters.lines().size(); ++line) {
    const std::string words = " " + join(words_of(letters.lines()[line]), " ");
    for (const KnownError* error : all_known_errors()) {
      for (const std::string& phrase :
           split(error->exactness == Exactness::vague ? error->phrases : "", "|")) {
        if (mentions(words, " " + phrase)) hits[line].push_back(error);
      }
    }
  }
}

// "NVRM: Xid (PCI:0000:01:00): 31, pid=..."
void add_xid_meaning(FoundError& found) {
  const size_t address_end = found.line.find("): ", lower_case(found.line).find("xid"));
  if (address_end == std::string::npos) return;
  const Strings rest = split(found.line.substr(address_end + 2), " ,");
  const int64_t xid = rest.empty() ? 0 : parse_count(rest[0]).value_or(0);
  const auto [blame, words] = meaning_of_xid(static_cast<int>(std::min<int64_t>(xid, 9999)));
  if (blame == Blame::unknown) return;
  found.title = fmt::format("Xid {} in the kernel's log", xid);
  found.cause =
      fmt::format("The driver's code stands for: {}. {}", words,
                  blame == Blame::program
                      ? "That is nearly always a bug in the program, and seldom one in the driver."
                  : blame == Blame::either    ? "A program or the card may be at fault."
                  : blame == Blame::corrected ? "The hardware has dealt with it."
                                              : "That is a fault of the hardware or its firmware.");
  found.fix = blame == Blame::program ? "run the program under compute-sanitizer; if many programs "
                                        "get it, upgrade the driver and undo any overclock"
              : blame == Blame::corrected
                  ? "reset the GPU when it is idle; if it keeps coming, replace the card"
                  : "reset the GPU or reboot, and upgrade the driver; if it recurs, check the "
                    "power supply and the cooling, or replace the card";
}

}  // namespace

const std::vector<const KnownError*>& all_known_errors() {
  static const std::vector<const KnownError*> all = [] {
    std::vector<const KnownError*> errors;
    for (const Component& component : components()) {
      for (const auto table : component.errors) {
        for (const KnownError& error : table) errors.push_back(&error);
      }
    }
    return errors;
  }();
  return all;
}

std::vector<FoundError> recognise_errors(std::string_view text, const Machine& machine) {
  const Letters letters(text);
  const bool typed = letters.lines().size() <= max_typed_lines;
  Hits hits = hits_by_phrase(letters);
  add_hits_by_number(letters, typed && hits.empty(), hits);
  if (typed && hits.empty()) add_vague_hits(letters, hits);
  std::vector<FoundError> all;
  std::set<std::string> titles;
  for (const auto& [line, errors] : hits) {
    const Exactness best = std::ranges::max(errors, {}, &KnownError::exactness)->exactness;
    const std::string shown = shown_line(letters.lines()[line]);
    for (const KnownError* error : errors) {
      FoundError found{std::string(error->title),
                       letters.number_of(line),
                       shown,
                       std::string(error->cause),
                       std::string(error->fix.on(machine)),
                       error->keys};
      if (error->keys == "xid" && error->exactness == Exactness::general) add_xid_meaning(found);
      if (error->exactness == best && titles.insert(found.title).second) all.push_back(found);
    }
  }
  return all;
}

}  // namespace flopcheck
