// How far a sample's times can be trusted.
#pragma once

#include "bench/model/sample.hpp"

namespace flopcheck {

// The device's time where the wall clock confirms it, else the wall time.
double trusted_seconds(const Sample& sample);

// As trusted_seconds, but without a wait for a CPU that a plausible clock shows to be no work. Good
// enough to choose the number of launches in a slice, and not for a rate.
double pacing_seconds(const Sample& sample);

// The share of the wall time in which other programs did not keep the worker from a CPU.
std::optional<double> unhindered_share(const Sample& sample);

// Only for a sample that was meant to be long. A short one that took long shows a busy host.
void observe(TimerCheck& check, const Sample& sample);

// Takes samples of at least `repeats` launches for as long as the check is open. A CPU's slices,
// and any whose pace was found on a busy host, may all be too short to be judged.
void conclude(TimerCheck& check, uint32_t repeats, const std::function<Sample(uint32_t)>& measure);

}  // namespace flopcheck
