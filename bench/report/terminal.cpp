#include "bench/report/terminal.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "bench/judge/speed/rated_share.hpp"
#include "bench/machine/rating.hpp"

namespace flopcheck {
namespace {

// The longest case: three sizes of eight digits, and a precision.
constexpr size_t max_case_width = 36;
constexpr size_t min_case_width = 19;
// "100% memory", and the gap after it.
constexpr size_t roofline_width = 13;
constexpr size_t max_findings_printed = 60;

struct TableLayout {
  size_t case_width = min_case_width;
  bool roofline = false;
};

std::string table_row(const TableLayout& table, const Strings& cells) {
  return fmt::format("  {}  {}  {}  {}  {}  {}", left(cells[0], table.case_width),
                     left(cells[1], 14), right(cells[2], 8), right(cells[3], 6), right(cells[4], 7),
                     table.roofline ? left(cells[5], roofline_width) : "");
}

std::string roofline_text(const std::optional<Roofline>& roof) {
  return roof ? fmt::format("{:3.0f}% {}", std::min(100 * roof->share, 999.0), roof->bound)
              : "   -";
}

TableLayout layout_for(const StoredRun& run) {
  TableLayout table;
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results) {
      table.case_width = std::max(table.case_width, case_text(result.what).size());
      table.roofline = table.roofline || roofline_of(device, result);
    }
  }
  table.case_width = std::min(table.case_width, max_case_width - (table.roofline ? 8 : 0));
  return table;
}

std::string spread_text(const std::optional<Estimate>& estimate) {
  if (!estimate || !estimate->interval) return "-";
  const double percent =
      50 * (estimate->interval->high - estimate->interval->low) / estimate->value;
  return percent >= 100 ? ">99%" : fmt::format("{:.1f}%", percent);
}

std::string ratio_text(std::optional<double> ratio) {
  if (!ratio) return "-";
  return *ratio < 0.01 ? "<0.01x" : fmt::format("{:.{}f}x", *ratio, *ratio < 10 ? 2 : 0);
}

std::string result_line(const StoredRun& run, const DeviceRun& device, const Result& result,
                        const TableLayout& table, const Palette& palette) {
  const auto estimate = estimate_of(result);
  const std::string start =
      table_row(table, {device.placeholder ? "(all)" : case_text(result.what),
                        result.implementation, estimate ? number_text(estimate->value) : "-",
                        spread_text(estimate), ratio_text(ratio_to_cpu(run.measured, result)),
                        roofline_text(roofline_of(device, result))});
  const std::string status(info(result.outcome).status);
  const Colour colour = estimate                   ? Colour::green
                        : is_fault(result.outcome) ? Colour::red
                                                   : Colour::yellow;
  std::string line = start + palette.paint(colour, status) + "\n";
  // A fault is explained by its finding. Of a run of slow cases, only the first says why.
  const bool repeats =
      &result != device.results.data() && (&result - 1)->outcome == result.outcome &&
      (result.outcome == Outcome::too_slow || (&result - 1)->detail == result.detail);
  if (!estimate && !is_fault(result.outcome) && !repeats) {
    line += palette.paint(Colour::dim, wrap("    ", result.detail));
  }
  return line;
}

std::string device_heading(const DeviceRun& run, const Palette& palette) {
  const Device& device = run.device;
  if (run.placeholder)
    return palette.paint(Colour::bold, wrap("", device_label(device) + "  " + device.driver_key));
  const std::string place = place_text(run);
  const std::string tail =
      fmt::format("  [{}]  {}, ", clip(trim(device.driver + " " + device.driver_version), 34),
                  name_of(device.type));
  const size_t room = page_width - display_width(tail) - place.size();
  return palette.paint(Colour::bold, clip(device.handle + "  " + device.name, room)) + tail +
         palette.paint(fell_back(run) ? Colour::red : Colour::plain, place) + "\n";
}

// Each unit has a heading of its own.
std::string device_table(const StoredRun& run, const DeviceRun& device, const TableLayout& table,
                         const Palette& palette) {
  std::map<Unit, std::string> parts;
  for (const Result& result : device.results) {
    parts[unit_of(result)] += result_line(run, device, result, table, palette);
  }
  std::string text;
  for (const auto& [unit, lines] : parts) {
    const Strings heading = {"case",   "implementation", name_of(unit),
                             "spread", "vs CPU",         "roofline"};
    text += palette.paint(Colour::dim, table_row(table, heading) + "status") + "\n" + lines;
  }
  return text;
}

std::string rounds_text(const StoredRun& run) {
  size_t most = 0;
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results) most = std::max(most, result.rounds.size());
  }
  return most > static_cast<size_t>(run.measured.rounds)
             ? fmt::format("{} to {} rounds", run.measured.rounds_done, most)
             : counted(run.measured.rounds_done, "round");
}

std::string baseline_text(const StoredRun& run) {
  Strings parts;
  for (const DeviceRun& device : run.measured.devices) {
    if (const auto loss = judgement_of(run, device).smallest_loss)
      parts.push_back(
          fmt::format("{:.0f}% on {}", std::ceil(100 * *loss), device_label(device.device)));
  }
  if (parts.empty()) return "";
  return "\n" + wrap("", "As a baseline, this run can show a loss of " + join(parts, ", ") + ".");
}

std::string burn_summary(const Burn& burn) {
  Strings sentences;
  if (burn.launches > 0) {
    sentences.push_back(fmt::format(
        "{} of {} launches {} wrong. Checking them took {:.1f}% of the time.", burn.wrong_launches,
        burn.launches, burn.wrong_launches == 1 ? "was" : "were", 100 * burn.check_share));
  }
  if (const MemoryTest& memory = burn.memory; memory.patterns > 0) {
    sentences.push_back(fmt::format(
        "{} of memory got {}, with {}.", size_text(static_cast<double>(memory.bytes)),
        counted(memory.patterns, "pattern"), counted(memory.wrong_words, "wrong word")));
  }
  BurnPoint highest;
  for (const BurnPoint& point : burn.points) {
    for (const auto member :
         {&BurnPoint::clock_mhz, &BurnPoint::power_w, &BurnPoint::temperature_c})
      highest.*member = std::max(highest.*member, point.*member);
  }
  if (const std::string sensors = sensors_text(highest); !sensors.empty())
    sentences.push_back("At most it had " + sensors + ".");
  return join(sentences, " ");
}

}  // namespace

std::string verdict_sentence(const Verdict& verdict, size_t width) {
  std::string word = verdict_word(verdict);
  for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
  const std::string answer = word + ": " + verdict_reason(verdict) + ".";
  const std::string advice = verdict.advice.empty() ? "" : " " + verdict.advice;
  const std::string head = answer + advice;
  Strings names;
  for (const NotTested& item : verdict.not_tested) names.push_back(item.what);
  const auto tail_of = [&](const std::string& list) {
    return names.empty() ? "" : " Not tested: " + list + ".";
  };
  const std::string long_tail = tail_of(join(not_tested_texts(verdict), "; "));
  const std::string short_tail = tail_of(join(names, ", "));
  const std::string told = verdict.codes.empty() ? head : head + " Why: " + verdict.summary + ".";
  const std::string brief =
      verdict.tally.empty() ? head : word + ": " + verdict.summary + "." + advice;
  Strings lines{told + long_tail, told + short_tail, head + long_tail, brief + long_tail,
                brief + short_tail};
  if (const Strings each = split(join(names, ","), ","); each.size() > 1)
    lines.push_back(brief + tail_of(fmt::format("{} and {} more", each[0], each.size() - 1)));
  // The codes and the advice are never cut, even if the line is then too long.
  const bool may_drop_reason = verdict.codes.empty() && !advice.empty();
  if (may_drop_reason) lines.push_back(word + ":" + advice + short_tail);
  if (!names.empty()) lines.push_back(brief + " Some parts were not tested.");
  lines.push_back(brief);
  for (const std::string& line : lines) {
    if (display_width(printable(line)) <= width) return printable(line);
  }
  if (may_drop_reason) return printable(word + ":" + advice);
  return verdict.codes.empty() ? clip(brief, width) : printable(brief);
}

std::string place_text(const DeviceRun& device) {
  return device.runs_on == RunsOn::unknown ? "not known where it runs"
         : device.runs_on == RunsOn::host  ? "runs on the CPU"
                                           : "runs on the device";
}

std::string rated_shares_text(const DeviceRun& device) {
  Strings parts;
  if (const auto share = fma_share(device)) {
    parts.push_back(fmt::format("{:.0f}% of its rated {} GFLOP/s", 100 * *share,
                                number_text(rated_gflops(device.device).value_or(0))));
  }
  if (const auto share = memory_share(device)) {
    parts.push_back(fmt::format("{:.0f}% of its memory's {} GB/s", 100 * *share,
                                number_text(rated_memory_gb_s(device.device).value_or(0))));
  }
  const auto gain = matrix_gain(device);
  if (!gain) return join(parts, " and ");
  const std::string in_16_bits = fmt::format("{:.1f}x its f32 speed in 16 bits", *gain);
  return parts.empty() ? in_16_bits : join(parts, ", ") + " and " + in_16_bits;
}

std::string run_text(const StoredRun& run, const Palette& palette) {
  const std::string suite =
      run.measured.suite + (is_burn(run) ? "" : " suite, " + rounds_text(run));
  const std::string heading = fmt::format("flopcheck {} on {}: {}, {:.1f} s", FLOPCHECK_VERSION,
                                          clip(run.host, 40), suite, run.measured.duration_s);
  std::string text = clip(heading, page_width) + "\n";
  const TableLayout table = layout_for(run);
  for (const DeviceRun& device : run.measured.devices) {
    if (device.results.empty()) continue;
    text += "\n" + device_heading(device, palette);
    text += device_table(run, device, table, palette);
    if (const std::string shares = rated_shares_text(device); !shares.empty())
      text += wrap("  ", "It reaches " + shares + ".");
    if (device.burn && !burn_summary(*device.burn).empty())
      text += wrap("  ", burn_summary(*device.burn));
  }
  return text + baseline_text(run);
}

std::string findings_text(const std::vector<Finding>& findings, const Palette& palette) {
  std::string text;
  for (const Finding& finding : findings) text += "\n" + finding_text(finding, palette);
  return text;
}

std::string conclusion_text(const std::vector<Finding>& findings, const Verdict& verdict,
                            const Palette& palette) {
  const int code = verdict.exit_code;
  const Colour colour = code == exit_healthy ? Colour::green
                        : code == exit_fault ? Colour::red
                                             : Colour::yellow;
  Strings claims;
  for (const Claim claim : verdict.untested_claims) claims.push_back(name_of(claim));
  const std::string unproven = code == exit_healthy && !claims.empty()
                                   ? " Untested claims: " + join(claims, ", ") + "."
                                   : "";
  return findings_text(findings, palette) + "\n" +
         palette.paint(colour, verdict_sentence(verdict, page_width - unproven.size()) + unproven) +
         "\n";
}

std::string left_out_text(size_t count, std::string_view noun) {
  return "And " + counted(count, "more " + std::string(noun)) + ", which --json lists.\n";
}

std::string short_conclusion_text(std::vector<Finding> findings, const Verdict& verdict,
                                  const Palette& palette) {
  const size_t hidden = findings.size() - std::min(findings.size(), max_findings_printed);
  findings.resize(findings.size() - hidden);
  std::string text = conclusion_text(findings, verdict, palette);
  if (hidden > 0)
    text.insert(text.rfind('\n', text.size() - 2) + 1, left_out_text(hidden, "finding"));
  return text;
}

std::string sensors_text(const BurnPoint& point) {
  Strings parts;
  for (const auto& [value, unit] :
       {std::pair(point.clock_mhz, "MHz"), {point.power_w, "W"}, {point.temperature_c, "C"}}) {
    if (value > 0) parts.push_back(fmt::format("{:.0f} {}", value, unit));
  }
  return join(parts, ", ");
}

}  // namespace flopcheck
