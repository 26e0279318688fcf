#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include "bench/commands/report/plot.hpp"

namespace flopcheck {
namespace {

constexpr int burn_plot_px = 170;
// A burn writes fewer. These keep the page small whatever the file holds.
constexpr size_t max_burn_points = 200;
constexpr size_t max_burn_events = 100;
constexpr size_t marks_on_curve = 3;

constexpr std::pair<double BurnPoint::*, const char*> sampled_things[] = {
    {&BurnPoint::gflops, "GFLOP/s"},
    {&BurnPoint::matrix_gflops, "GFLOP/s in 16 bits"},
    {&BurnPoint::library_gflops, "GFLOP/s with cuBLAS"},
    {&BurnPoint::clock_mhz, "Clock, MHz"},
    {&BurnPoint::power_w, "Power, W"},
    {&BurnPoint::temperature_c, "Temperature, C"},
    {&BurnPoint::ecc_errors, "Uncorrected ECC errors"}};

struct BurnCurve {
  std::string card;
  std::span<const BurnPoint> points;
};

// What happened in that stretch. A healthy card reaches its power cap in a burn.
std::string event_text(const BurnPoint& point) {
  Strings events = point.throttle_reasons;
  std::erase(events, "power-cap");
  if (point.wrong_launches > 0)
    events.insert(events.begin(), fmt::format("wrong launches: {:g}", point.wrong_launches));
  return join(events, ", ");
}

// The legend names what happened to a card, since a dashed line cannot say whose it is.
std::string legend_text(const BurnCurve& card) {
  const auto wrong = [](const BurnPoint& point) { return point.wrong_launches > 0; };
  const auto eventful = [](const BurnPoint& point) { return !event_text(point).empty(); };
  return card.card + (std::ranges::any_of(card.points, wrong)      ? " (wrong answers)"
                      : std::ranges::any_of(card.points, eventful) ? " (throttled)"
                                                                   : "");
}

void mark_events(const std::vector<BurnCurve>& cards, Plot& plot) {
  for (const BurnCurve& card : cards) {
    std::string last;
    size_t marked = 0;
    for (const BurnPoint& point : card.points) {
      const std::string event = event_text(point);
      if (!event.empty() && event != last && ++marked <= 1 + max_burn_events / cards.size()) {
        plot.line({point.time_s, plot.y().low}, {point.time_s, plot.y().high}, "marker",
                  clip(card.card + ": " + event, max_caption));
      }
      last = event;
    }
  }
}

std::string burn_chart(const std::vector<BurnCurve>& cards, double BurnPoint::*member,
                       const std::string& title) {
  std::vector<std::vector<PlotPoint>> curves;
  double end_s = 0, highest = 0;
  for (const BurnCurve& card : cards) {
    std::vector<PlotPoint>& curve = curves.emplace_back();
    for (const BurnPoint& point : card.points) {
      if (point.*member > 0) curve.emplace_back(point.time_s, point.*member);
      end_s = std::max(end_s, point.time_s);
      highest = std::max(highest, point.*member);
    }
  }
  if (highest == 0) return "";
  Plot plot(linear_axis("Seconds", 0, end_s), linear_axis(title, 0, highest), burn_plot_px);
  mark_events(cards, plot);
  for (size_t index = 0; index < cards.size(); ++index) {
    // A card has the same shape in every figure.
    plot.add_entry(index, legend_text(cards[index]));
    const std::vector<PlotPoint>& curve = curves[index];
    if (curve.empty()) continue;
    plot.entry_curve(index, curve);
    // The cards take turns, so that the marks of equal curves do not cover each other.
    for (size_t mark = 0; mark < marks_on_curve; ++mark) {
      const size_t turn = mark * cards.size() + index + 1;
      plot.entry_mark(index, curve[turn * (curve.size() - 1) / (marks_on_curve * cards.size())],
                      cards[index].card);
    }
  }
  return plot.figure(title, "");
}

}  // namespace

std::string burn_charts(const StoredRun& run) {
  std::vector<BurnCurve> cards;
  for (const DeviceRun& device : run.measured.devices) {
    if (!device.burn) continue;
    const std::span points(device.burn->points);
    cards.push_back({clip(short_name(device.device), max_caption / 2),
                     points.first(std::min(points.size(), max_burn_points))});
  }
  std::string figures;
  for (const auto& [member, title] : sampled_things) figures += burn_chart(cards, member, title);
  return figures;
}

}  // namespace flopcheck
