// What `fleet` and `history` print.
#pragma once

#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/history/history.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

std::string fleet_text(const Fleet& fleet, const Palette& palette);
std::string fleet_json(const Fleet& fleet);

std::string history_text(const History& history, const Palette& palette);
std::string history_json(const History& history);

// "580.65 (9990), 570.12 (10)"
std::string versions_text(const HardwareGroup& group);
// "node1  cuda:nvidia:GPU-1  H100"
std::string history_heading(const DeviceHistory& device);
// "slower 0.85x"
std::string step_text(const HistoryStep& step);

}  // namespace flopcheck
