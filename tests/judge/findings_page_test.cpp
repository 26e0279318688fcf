// Generates docs/findings.md and each backend's findings.md from the rule tables, and holds the
// committed pages to that.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "bench/component/component.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/os/files.hpp"
#include "bench/programs/errors/explain.hpp"

namespace flopcheck {
namespace {

constexpr const char* findings_introduction = R"(# Findings

Look up the code that flopcheck printed in square brackets. A `fail` gives exit code 1. An
*inconclusive* finding is printed as a `warn`, and gives exit code 3. A `warn` or a `note` does not
change the exit code. A finding with a [claim](verdict.md) refutes it as a `fail`, and puts it in
doubt if it is inconclusive.

The tables give each finding's usual severity. A cause takes the worst severity of its symptoms, and
[some findings are lowered](doctor.md#severity). The last column lists the error messages for which
`flopcheck doctor --explain` names this cause. The page is generated from the rule tables.

The codes of each backend are in `backends/NAME/findings.md` in the source, and at the end of the
installed copy of this page.
)";

// For each key, the title of the first error that has it. Only its own page cites a secondary
// backend's errors, so that the other pages hold without that backend.
Strings error_titles(std::string_view keys, std::string_view page_of) {
  std::map<std::string, std::string> by_key;
  for (const Component& component : components()) {
    if (component.backend.is_secondary && component.name != page_of) continue;
    for (const auto table : component.errors) {
      for (const KnownError& error : table) {
        for (const std::string& key : split(error.keys, " ")) by_key.emplace(key, error.title);
      }
    }
  }
  Strings titles;
  for (const std::string& key : split(keys, " ")) titles.push_back(by_key.at(key));
  return titles;
}

std::string sections_of(std::vector<Topic> topics, std::string_view backend = "") {
  constexpr std::array effects = {"note", "warn", "*inconclusive*", "fail"};
  std::ranges::stable_sort(topics, {}, &Topic::order);
  std::string page;
  for (const Topic& topic : topics) {
    page += fmt::format(
        "\n## {}\n\n| Code | Severity | Claim | Meaning | Fix | Shows as "
        "|\n|---|---|---|---|---|---|\n",
        topic.title);
    for (const FindingKind& kind : topic.kinds) {
      Strings errors = error_titles(kind.errors, backend);
      for (std::string& title : errors) title = title.substr(0, title.find(','));
      page += fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", kind.code,
                          effects.at(static_cast<size_t>(kind.effect)),
                          kind.claim ? "`" + name_of(*kind.claim) + "`" : "",
                          replaced(std::string(kind.meaning), "*", "\\*"),
                          replaced(kind.fix.usual, "|", "\\|"), join(errors, "; "));
    }
  }
  return page;
}

void expect_page(const std::string& path, const std::string& page) {
  if (read_file(TEST_DATA "/../../" + path).value_or("") == page) return;
  const std::string fresh = testing::TempDir() + replaced(path, "/", "-");
  std::ofstream(fresh) << page;
  ADD_FAILURE() << path << " is out of date; copy " << fresh << " over it";
}

TEST(FindingsPage, IsWhatTheRuleTablesGive) {
  std::vector<Topic> shared;
  for (const Component& component : components()) {
    const std::string folder = "backends/" + std::string(component.name);
    if (is_folder(TEST_DATA "/../../" + folder)) {
      expect_page(folder + "/findings.md", sections_of(component.topics, component.name));
    } else {
      append(shared, component.topics);
    }
  }
  expect_page("docs/findings.md", findings_introduction + sections_of(shared));
}

TEST(FindingsPage, HasEachCodeOnce) {
  const Strings codes = finding_codes();
  EXPECT_EQ(std::set(codes.begin(), codes.end()).size(), codes.size());
}

}  // namespace
}  // namespace flopcheck
