// The page's figures, as HTML. Each is empty if there is nothing to draw.
#pragma once

#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/history/history.hpp"

namespace flopcheck {

std::string throughput_chart(const DeviceRun& device);
std::string roofline_chart(const DeviceRun& device);
// Of the series of one device.
std::string comparison_chart(const Comparison& comparison, const std::string& device_id);
std::string history_chart(const DeviceHistory& device);
std::string group_chart(const HardwareGroup& group);

}  // namespace flopcheck
