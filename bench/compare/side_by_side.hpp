// Any set of results as one table: cases by kinds of device.
#pragma once

#include "bench/compare/runs/compare.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

// Identical cards under one driver, with our kernels or with one library.
struct SideColumn {
  Strings hosts;
  Device device;  // One of them.
  std::string implementation;
  Strings cards;     // Their short names; after their hosts' if there are several.
  Strings versions;  // Of the driver.
  Strings library_versions;
  Strings faults;  // The codes of those that the newest run still has.
  bool fell_back = false;
  Strings places;  // Each card's host and hardware, which are the same under any backend.
  std::string oldest, newest;  // The timestamps of the results that count.
};

struct SideCell {
  std::optional<double> value;  // The median card's.
  double to_best = 0;           // Of speeds, so that 1 is the best in any unit.
  size_t behind = 0;  // How many cards are far behind their twins. If any are, the rest is known.
  std::string slowest;
  double slowest_value = 0, faster_value = 0;
  std::map<std::string, Strings> failed;  // The cards without a value, by their status.
};

struct SideRow {
  Case what;
  Unit unit = Unit::gflops;
  Demand demand;
  double best = 0;
  bool kernels_differ = false;       // Our own, between releases.
  std::map<size_t, SideCell> cells;  // By column.
};

struct SideBySide {
  std::vector<SideColumn> columns;
  std::vector<SideRow> rows;
};

// The newest result of each series counts. Each of `hosts` is the runs of one, the oldest first.
// With `pooled`, all hosts share the column of a kind.
SideBySide side_by_side(const Archive& archive, const std::vector<std::vector<size_t>>& hosts,
                        Match match, bool pooled = false);

}  // namespace flopcheck
