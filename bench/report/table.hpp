// A table for a terminal, with columns as wide as their cells.
#pragma once

#include "bench/report/layout.hpp"

namespace flopcheck {

struct TableColumn {
  std::string heading;
  bool is_number = false;
  bool may_go = false;  // If the page is too narrow.
};

struct TableRow {
  Strings cells;
  Colour colour = Colour::plain;  // Of the last cell.
  std::string remark;             // Printed under it.
};

// A column without a filled cell is left out. Empty if there is no row.
std::string table_text(const std::vector<TableColumn>& columns, const std::vector<TableRow>& rows,
                       const Palette& palette);

}  // namespace flopcheck
