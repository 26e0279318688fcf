// The page's tables, sections and findings. Every text that is passed here is escaped.
#pragma once

#include "bench/report/terminal.hpp"

namespace flopcheck {

inline constexpr size_t max_table_rows = 200;

// Clipped, and escaped.
std::string text_html(std::string_view text, size_t width = 400);

// Empty if there is no row.
std::string table_html(const Strings& heading, const std::vector<Strings>& rows);

// With these two, an empty `body` gives nothing.
std::string section_html(const std::string& title, const std::string& note,
                         const std::string& body);
std::string folded_html(const std::string& title, const std::string& body);

// Side by side, where the page is wide enough. Empty if there are none.
std::string figures_html(const std::string& figures);

// The first `most_open` faults and warnings, and then the other findings folded away.
std::string findings_html(const std::vector<Finding>& findings, size_t most_open);

}  // namespace flopcheck
