// Generates docs/findings.md from the rule tables, and holds the committed page to that.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>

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
`flopcheck doctor --explain` names this cause. The page is generated from `bench/verdict/`.
)";

std::string findings_page() {
  constexpr std::array effects = {"note", "warn", "*inconclusive*", "fail"};
  std::string page = findings_introduction;
  for (const Topic& topic : finding_topics()) {
    page += fmt::format(
        "\n## {}\n\n| Code | Severity | Claim | Meaning | Fix | Shows as "
        "|\n|---|---|---|---|---|---|\n",
        topic.title);
    for (const FindingKind& kind : topic.kinds) {
      Strings errors = error_titles(kind.errors);
      for (std::string& title : errors) title = title.substr(0, title.find(','));
      page += fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", kind.code,
                          effects.at(static_cast<size_t>(kind.effect)),
                          kind.claim ? "`" + name_of(*kind.claim) + "`" : "",
                          replaced(std::string(kind.meaning), "*", "\\*"),
                          replaced(kind.fix, "|", "\\|"), join(errors, "; "));
    }
  }
  return page;
}

TEST(FindingsPage, IsWhatTheRuleTablesGive) {
  const std::string page = findings_page();
  if (read_file(TEST_DATA "/../../docs/findings.md") == page) return;
  const std::string fresh = testing::TempDir() + "findings.md";
  std::ofstream(fresh) << page;
  FAIL() << "docs/findings.md is out of date; copy " << fresh << " over it";
}

TEST(FindingsPage, HasEachCodeOnce) {
  const Strings codes = finding_codes();
  EXPECT_EQ(std::set(codes.begin(), codes.end()).size(), codes.size());
}

}  // namespace
}  // namespace flopcheck
