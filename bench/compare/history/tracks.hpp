// An archive's rows, sorted into one track for each series.
#pragma once

#include "bench/compare/history/history.hpp"
#include "bench/judge/speed/speed.hpp"

namespace flopcheck {

struct Sighting {
  size_t run;  // In the archive.
  size_t device;
};

struct TrackPoint {
  uint32_t sighting;
  uint32_t basis;     // Only points of one basis measured the same work in the same way.
  uint32_t revision;  // Of a library.
  bool failed;
  bool drifts;  // It has no reference, so it follows the host's speed.
  Level speed;
  double value;
};

struct Track {
  Case what;
  std::string implementation;
  std::optional<Unit> unit;  // Nothing if it has only failed.
  Strings bases, revisions;
  std::vector<TrackPoint> points;
  double last_value = 0;
};

struct DeviceTracks {
  std::string host, id, name;
  bool is_reference = false;
  std::string short_name;
  std::vector<Sighting> sightings;
  std::vector<Track> tracks;
  BySeries<size_t> places;  // In `tracks`.
  SharedRevisions revisions;
};

// A row that another program slowed down gives no point, unless it failed.
std::vector<DeviceTracks> tracks_of(const Archive& archive, std::span<const size_t> runs,
                                    Match match);

// `sequences` is the number of tracks of all devices, which share the chance of a false step.
DeviceHistory find_device_steps(const Archive& archive, const DeviceTracks& device,
                                const HistoryPolicy& policy, size_t sequences);

}  // namespace flopcheck
