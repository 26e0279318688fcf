// A fleet on one screen: its cards as a grid, its drivers, and the table of its hosts.
#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/commands/report/html.hpp"
#include "bench/commands/report/plot.hpp"

namespace flopcheck {
namespace {

// With these, the grid and the drivers fit a phone's first screen.
constexpr size_t max_outlying_hosts = 5;
constexpr size_t max_hosts_in_large_cells = 400;
constexpr size_t max_versions_drawn = 8;
constexpr size_t max_outliers_drawn = 30;
constexpr size_t max_host_width = 64;
constexpr size_t max_remark_width = 160;

// A class of style.css. The speeds get darker, or on a dark page lighter, as they fall. The others
// have a shape.
struct CellKind {
  char style;
  const char* meaning;
};

constexpr std::array<CellKind, 8> cell_kinds = {{{'a', "0.95x or more"},
                                                 {'b', "under 0.95x"},
                                                 {'c', "under 0.85x"},
                                                 {'s', "slow by itself"},
                                                 {'l', "lost"},
                                                 {'f', "faulty"},
                                                 {'d', "in doubt"},
                                                 {'n', "not compared"}}};

char cell_style(const FleetCard& card) {
  if (card.state == CardState::faulty) return 'f';
  if (card.state == CardState::lost) return 'l';
  if (card.state == CardState::slow) return 's';
  if (card.state == CardState::doubted) return 'd';
  if (!card.speed) return 'n';
  if (*card.speed < 0.85) return 'c';
  return *card.speed < 0.95 || card.state == CardState::slow_with_driver ? 'b' : 'a';
}

// Its cards. A CPU gets a cell only if it has a problem, or if there is no card.
std::string cell_styles(const FleetHost& host) {
  const bool has_cards = host.has_cards();
  std::string styles;
  for (const FleetCard& card : host.cards) {
    if (!card.is_cpu || !has_cards || card.state >= CardState::slow) styles += cell_style(card);
  }
  return !styles.empty()                    ? styles
         : host.state == HostState::faulty  ? "f"
         : host.state == HostState::missing ? "l"
                                            : "d";
}

std::string cells_html(const std::string& styles) {
  std::string html;
  for (const char style : styles) html += fmt::format("<i class={}></i>", style);
  return html;
}

std::string host_row(const NamedHost& host, const std::string& more) {
  return fmt::format("<tr><th>{}</th><td class=cells>{}</td>{}</tr>\n",
                     text_html(host.first, max_host_width), cells_html(cell_styles(host.second)),
                     more);
}

std::string lowest_text(const FleetHost& host) {
  const bool has_cards = host.has_cards();
  Numbers speeds;
  for (const FleetCard& card : host.cards) {
    if (card.speed && card.is_cpu != has_cards) speeds.push_back(*card.speed);
  }
  return speeds.empty() ? "" : fmt::format("{:.2f}x", std::ranges::min(speeds));
}

// A fleet that was upgraded as a whole has lost speed only against its own past.
std::optional<double> drawn_speed(const FleetDevice& device, bool against_past) {
  return against_past ? device.to_baseline : device.to_group;
}

// The box has the middle half of the devices, and the line nine in ten. Rings are slow devices.
void draw_version(const HardwareGroup& group, const DriverSpeed& version, bool against_past,
                  double row, Plot& plot) {
  Numbers speeds;
  std::vector<std::pair<double, const FleetDevice*>> devices;
  for (const FleetDevice& device : group.devices) {
    const auto speed = drawn_speed(device, against_past);
    if (!speed || device.driver_version != version.version) continue;
    speeds.push_back(*speed);
    devices.emplace_back(*speed, &device);
  }
  plot.label_row(row, clip(version.version, 15) + ", " + counted(version.hosts, "host"),
                 speeds.empty() ? ""
                                : fmt::format("{}{:.2f}x", version.is_slower() ? "slower: " : "",
                                              median(speeds)),
                 version.is_slower());
  if (speeds.empty()) return;
  const double low = quantile(speeds, 0.05), high = quantile(speeds, 0.95);
  plot.line({low, row + 0.75}, {high, row + 0.75}, "");
  plot.box({quantile(speeds, 0.25), row + 0.56}, {quantile(speeds, 0.75), row + 0.94},
           version.is_slower() ? "slower" : "");
  plot.line({median(speeds), row + 0.52}, {median(speeds), row + 0.98}, "");
  std::ranges::sort(devices);
  // The lowest is always drawn. Others are if they lie far outside the line.
  for (size_t index = 0; index < std::min(devices.size(), max_outliers_drawn); ++index) {
    const auto [speed, device] = devices[index];
    if (index > 0 && speed >= low - (high - low) / 2) break;
    plot.dot({speed, row + 0.75}, device->slow ? "slower ring" : "small",
             clip(fmt::format("{:.2f}x: {} {}", speed, device->host, device->name), max_caption));
  }
}

}  // namespace

std::string fleet_grid_html(const Fleet& fleet) {
  std::string columns, used, outliers, legend;
  for (const auto& [name, host] : fleet.hosts) {
    const std::string styles = cell_styles(host);
    used += styles;
    columns += fmt::format(R"(<span title="{}"{}>{}</span>)", text_html(name, max_host_width),
                           styles.find_first_of("slf") == std::string::npos ? "" : " class=odd",
                           cells_html(styles));
  }
  if (used.find_first_not_of('n') == std::string::npos) return "";
  for (const NamedHost* host : outlying_hosts(fleet, max_outlying_hosts, false))
    outliers +=
        host_row(*host, "<td>" + text_html(host_remark(host->second), max_remark_width) + "</td>");
  for (const auto& [style, meaning] : cell_kinds) {
    if (contains(used, style)) legend += fmt::format("<li>{}{}</li>", cells_html({style}), meaning);
  }
  return fmt::format(
      R"({}<div class="hosts{}">{}</div><ul class="legend cells">{}</ul>)"
      R"(<p class="soft"><small>Each column is a host. Speeds are against identical cards, or the card's own past if that is lower.</small></p>)",
      outliers.empty() ? "" : R"(<table class="outliers">)" + outliers + "</table>",
      fleet.hosts.size() > max_hosts_in_large_cells ? " dense" : "", columns, legend);
}

std::string driver_chart(const HardwareGroup& group) {
  std::vector<DriverSpeed> versions = group.drivers;
  std::ranges::stable_sort(versions, std::greater(), &DriverSpeed::is_slower);
  const bool against_past = versions.size() == 1 && versions.front().to_baseline &&
                            (versions.front().is_slower() || !versions.front().to_group);
  // A version that has the slowest device is kept too.
  const FleetDevice& slowest = *std::ranges::min_element(
      group.devices, {},
      [&](const FleetDevice& one) { return drawn_speed(one, against_past).value_or(HUGE_VAL); });
  for (size_t index = versions.size(); index-- > 0 && versions.size() > max_versions_drawn;) {
    if (versions[index].version != slowest.driver_version)
      versions.erase(versions.begin() + static_cast<std::ptrdiff_t>(index));
  }
  double high = 1.05;
  for (const FleetDevice& device : group.devices)
    high = std::max(high, std::min(drawn_speed(device, against_past).value_or(1), 2.0));
  Plot plot(linear_axis(against_past ? "Speed relative to each card's own past"
                                     : "Speed relative to the same hardware",
                        std::min(0.9, drawn_speed(slowest, against_past).value_or(1)), high),
            versions.size());
  for (size_t index = 0; index < versions.size(); ++index)
    draw_version(group, versions[index], against_past, static_cast<double>(index), plot);
  const size_t left_out = group.drivers.size() - versions.size();
  return plot.figure(
      fmt::format("{} ({})", model_text(group.devices.size(), group.model),
                  group.devices.front().driver),
      "A box has the middle half, and a ring is a slow device" +
          (left_out == 0 ? "" : "; " + counted(left_out, "faster version") + " left out"));
}

std::string hosts_table_html(const Fleet& fleet) {
  std::string html =
      R"(<div class="wide tall"><table class="all"><tr><th>Host</th><th>Cards</th><th>Slowest</th><th>State</th><th>Driver</th><th>Seen</th></tr>)";
  for (const NamedHost* named : hosts_worst_first(fleet)) {
    const FleetHost& host = named->second;
    html +=
        host_row(*named, fmt::format("<td>{}</td><td>{}</td><td>{}</td><td>{}</td>",
                                     lowest_text(host), replaced(name_of(host.state), "_", " "),
                                     text_html(join(host.driver_versions, ", "), max_host_width),
                                     text_html(host_remark(host), max_remark_width)));
  }
  return html + "</table></div>";
}

}  // namespace flopcheck
