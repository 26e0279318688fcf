// A comparison, for people.
#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/component/component.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {

// Identical cards that changed in the same way.
struct ChangedTwins {
  Strings ids;
  std::string names;  // "cuda:0 to cuda:7"
  std::string model;
  std::vector<const SeriesChange*> series;
};

std::vector<ChangedTwins> changed_twins(const Comparison& comparison, bool each_alone = false);

// Lower is more worth seeing.
std::pair<size_t, double> urgency_of(const SeriesChange* series);

// One series on each card of a block, the most urgent first.
struct ChangeRow {
  std::vector<const SeriesChange*> cards;
  bool shown = true;

  const SeriesChange& worst() const { return *cards.front(); }
  // The worst card has lost far more than the others.
  bool has_laggard() const;
};

std::vector<ChangeRow> change_rows(const ChangedTwins& twins);

// Its differences, with each that several cards have as one.
std::vector<Difference> shared_differences(const Comparison& comparison, bool each_alone = false);

// Without the findings and the verdict, which are the later run's.
std::string comparison_text(const Comparison& comparison, bool verbose, const Palette& palette);

// With every series, the findings and the verdict.
std::string comparison_markdown(const Comparison& comparison, const StoredRun& after);

// These are for both forms.
std::string run_line(const RunLabel& run);
std::string baseline_line(const RunLabel& run, const Comparison& comparison);
std::string comparison_footnote(const Comparison& comparison);
// Each line as its label and its text.
Entries loaded_lines(const LoadedLibraries& loaded);
// The values that its ratio was made from, before and after.
std::pair<std::optional<double>, std::optional<double>> compared_values(const SeriesChange& series);

}  // namespace flopcheck
