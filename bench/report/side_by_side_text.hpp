// The words of the side-by-side table, for Markdown and for the page.
#pragma once

#include "bench/compare/side_by_side.hpp"

namespace flopcheck {

// "node1", or "40 hosts"; empty if the hosts are not told apart.
std::string hosts_text(const SideColumn& column);
// "cuda:0 to cuda:7, cublas"
std::string kernels_text(const SideColumn& column);
// The hosts, the model, the cards, the driver and any fault.
Strings heading_parts(const SideColumn& column);

// "gemm:8x8x8", with a mark if its kernels differ.
std::string row_heading(const SideRow& row);

struct CellWords {
  std::string value;   // "40.1 TFLOP/s"
  std::string ratio;   // "0.85x" or "best"; empty if the table has one column.
  std::string remark;  // About cards that failed or are far behind.
  bool is_best = false;
};

CellWords cell_words(const SideBySide& table, const SideRow& row, size_t column);

// How to read it.
std::string side_by_side_note(const SideBySide& table);

std::string side_by_side_markdown(const SideBySide& table);

}  // namespace flopcheck
