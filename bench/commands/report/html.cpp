#include "bench/commands/report/html.hpp"

#include <fmt/format.h>

namespace flopcheck {
namespace {

constexpr size_t max_findings_shown = 200;
constexpr size_t max_unlike_shown = 8;

// A command in backticks is set as code.
std::string advice_html(const std::string& text) {
  std::string html;
  bool in_code = false;
  for (const char letter : text_html(text)) {
    if (letter == '`') in_code = !in_code;
    html += letter != '`' ? std::string(1, letter) : in_code ? "<code>" : "</code>";
  }
  return in_code ? html + "</code>" : html;
}

std::string finding_html(const SharedFinding& shared) {
  const auto line = [](const std::string& label, const std::string& text) {
    return text.empty() ? ""
                        : fmt::format(R"(<p><span class="soft">{}:</span> {}</p>)",
                                      text_html(label), advice_html(text));
  };
  const Finding& finding = *shared.finding;
  std::string others = line("Also", ranges_of(shared.other_cards));
  for (const Finding* other :
       std::span(shared.unlike).first(std::min(shared.unlike.size(), max_unlike_shown)))
    others += line(other->card, other->evidence);
  return fmt::format(
      R"(<article class="{0}"><b>{0}</b> {1} <small>[{2}]</small>{3}{4}{5}</article>)"
      "\n",
      name_of(finding.severity), text_html(finding.summary), text_html(finding.code),
      line("Seen", finding.evidence), line("Fix", finding.fix), others);
}

}  // namespace

std::string text_html(std::string_view text, size_t width) {
  return escaped(clip(text, width));
}

std::string table_html(const Strings& heading, const std::vector<Strings>& rows) {
  if (rows.empty()) return "";
  std::string html = "<table><tr><th>" + join(heading, "</th><th>") + "</th></tr>\n";
  for (size_t index = 0; index < std::min(rows.size(), max_table_rows); ++index) {
    html += "<tr>";
    for (const std::string& cell : rows[index]) html += "<td>" + text_html(cell, 200) + "</td>";
    html += "</tr>\n";
  }
  return html + "</table>\n" +
         (rows.size() > max_table_rows
              ? fmt::format("<p>And {} more.</p>", rows.size() - max_table_rows)
              : "");
}

std::string section_html(const std::string& title, const std::string& note,
                         const std::string& body) {
  if (body.empty()) return "";
  return fmt::format("<section><h2>{}</h2>{}{}</section>\n", text_html(title),
                     note.empty() ? "" : R"(<p class="soft">)" + escaped(note) + "</p>", body);
}

std::string folded_html(const std::string& title, const std::string& body) {
  if (body.empty()) return "";
  return fmt::format("<details><summary>{}</summary>{}</details>\n", text_html(title), body);
}

std::string figures_html(const std::string& figures) {
  return figures.empty() ? "" : R"(<div class="figures">)" + figures + "</div>";
}

std::string findings_html(const std::vector<Finding>& findings, size_t most_open) {
  const std::vector<SharedFinding> all = shared_findings(findings, false);
  const std::vector<SharedFinding> shown = first_of_each_code(all, max_findings_shown);
  std::string open;
  std::string folded;
  size_t opened = 0;
  for (const SharedFinding& one : shown) {
    const bool opens = one.finding->severity != Severity::note && opened < most_open;
    opened += opens ? 1 : 0;
    (opens ? open : folded) += finding_html(one);
  }
  if (shown.size() < all.size())
    folded += fmt::format("<p>{} more like these are left out.</p>", all.size() - shown.size());
  if (folded.empty()) return open;
  const char* noun = all[opened].finding->severity == Severity::note ? "note"
                     : opened > 0                                    ? "more finding"
                                                                     : "finding";
  return open + folded_html(counted(all.size() - opened, noun), folded);
}

}  // namespace flopcheck
