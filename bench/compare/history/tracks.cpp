#include "bench/compare/history/tracks.hpp"

#include <cmath>

#include "bench/judge/speed/fall.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

uint32_t place_of(Strings& known, const std::string& text) {
  if (!known.empty() && known.back() == text) return known.size() - 1;
  add_once(known, text);
  return std::ranges::find(known, text) - known.begin();
}

Track& track_for(DeviceTracks& device, const Result& result) {
  if (const auto found = device.places.find(series_key(result)); found != device.places.end())
    return device.tracks[found->second];
  device.places.emplace(series_key(result), device.tracks.size());
  return device.tracks.emplace_back(Track{result.what, result.implementation});
}

// A GPU's row has fallen since the track's last point, by no more than its wait for a CPU explains.
// Any other row of a busy host counts, so that a host that is always busy has a history too.
bool waited_for_cpu(const Speed& speed, const Track& track) {
  if (track.points.empty() || track.points.back().failed) return false;
  const double ratio = std::exp(speed.level - track.points.back().speed.level);
  return ratio < fallen_ratio && waiting_explains(speed, ratio);
}

void add_points(const StoredRun& run, const DeviceRun& device, DeviceTracks& tracks) {
  const auto sighting = static_cast<uint32_t>(tracks.sightings.size() - 1);
  const bool disturbed = is_disturbed(device);
  for (const Result& result : device.results) {
    if (is_fault(result.outcome) || (result.outcome == Outcome::ok && fell_back(device))) {
      track_for(tracks, result).points.push_back({.sighting = sighting, .failed = true});
      continue;
    }
    if (result.predicted_rate && !disturbed) {
      Track& track = track_for(tracks, result);
      if (has_collapsed(result, track.last_value))
        track.points.push_back({.sighting = sighting, .failed = true});
    }
    if (result.outcome != Outcome::ok) continue;
    const Speed speed = speed_of(device, result);
    if (computes_on_cpu(device) ? speed.disturbed || (disturbed && is_probe(result.what))
                                : waited_for_cpu(speed, track_for(tracks, result)))
      continue;
    const bool own = result.implementation == portable;
    const std::string& revision =
        own ? tracks.revisions.of(run, result) : result.preparation.kernel_rev;
    Track& track = track_for(tracks, result);
    track.unit = result.unit;
    const bool drifts = drifts_with_host(run, device, speed);
    track.last_value = median(round_rates(result));
    const std::string basis =
        join({own ? revision : "", basis_of(result, speed), name_of(result.unit)}, "\n");
    track.points.push_back({sighting, place_of(track.bases, basis),
                            place_of(track.revisions, own ? "" : revision), false, drifts, speed,
                            track.last_value});
  }
}

// Dividing by the CPU reference hides a host that became slower as a whole, so it has a track of
// its own.
void add_reference_point(const StoredRun& run, DeviceTracks& tracks) {
  tracks.tracks.resize(1,
                       Track{{"control", {}, Precision::none}, portable, Unit::gflops, {}, {""}});
  Track& track = tracks.tracks.front();
  const double rate = median(run.measured.reference.rates);
  const auto sighting = static_cast<uint32_t>(tracks.sightings.size() - 1);
  const uint32_t basis = place_of(track.bases, run.measured.reference.revision);
  track.points.push_back({sighting, basis, 0, false, true, {std::log(rate)}, rate});
}

}  // namespace

std::vector<DeviceTracks> tracks_of(const Archive& archive, std::span<const size_t> runs,
                                    Match match) {
  std::map<std::pair<std::string, std::string>, DeviceTracks> all;
  const auto sight = [&](const std::string& host, const std::string& id, const std::string& name,
                         Sighting sighting) -> DeviceTracks& {
    DeviceTracks& tracks = all.try_emplace({host, id}, DeviceTracks{host, id}).first->second;
    tracks.name = name;
    tracks.sightings.push_back(sighting);
    return tracks;
  };
  for (const size_t index : runs) {
    const StoredRun run = archive.run(index);
    const bool by_model = match == Match::model;
    const Strings keys = device_keys_of(run.measured, by_model);
    for (size_t place = 0; place < run.measured.devices.size(); ++place) {
      const DeviceRun& device = run.measured.devices[place];
      if (device.placeholder) continue;
      DeviceTracks& tracks =
          sight(by_model ? "" : run.host, keys[place], device.device.name, {index, place});
      tracks.short_name = by_model ? keys[place] : short_name(device.device);
      add_points(run, device, tracks);
    }
    if (by_model || run.measured.reference.rates.empty() ||
        std::ranges::any_of(run.measured.devices, is_disturbed))
      continue;
    DeviceTracks& host = sight(run.host, "host", "the CPU reference", {index, 0});
    host.is_reference = true;
    add_reference_point(run, host);
  }
  std::vector<DeviceTracks> devices;
  devices.reserve(all.size());
  // A card that is gone keeps its id, if a later card has taken its short name.
  std::map<std::pair<std::string, std::string>, size_t> last_runs;
  for (const auto& [key, own] : all) {
    size_t& last = last_runs[{own.host, own.short_name}];
    last = std::max(last, own.sightings.back().run);
  }
  for (auto& [key, own] : all) {
    if (own.sightings.back().run < last_runs[{own.host, own.short_name}]) own.short_name = own.id;
    devices.push_back(std::move(own));
  }
  std::stable_partition(devices.begin(), devices.end(),
                        [](const DeviceTracks& one) { return !one.is_reference; });
  return devices;
}

}  // namespace flopcheck
