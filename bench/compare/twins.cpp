#include "bench/compare/twins.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// Healthy cards of one model spread over a tenth, without a gap as wide as this.
constexpr double parting_gap = 0.06;
constexpr double widest_block = 0.18;

// A card's level is the median of its rows, each against the same row of its first twin.
std::vector<Likeness> speeds_among_twins(const std::vector<DeviceRun>& devices) {
  std::vector<Likeness> all;
  for (const DeviceRun& own : devices) {
    const auto first = std::ranges::find_if(devices, [&](const DeviceRun& other) {
      return &other == &own ||
             (!own.placeholder && own.runs_on == other.runs_on && own.verified == other.verified &&
              own.device.driver_version == other.device.driver_version &&
              are_twins(own.device, other.device));
    });
    const auto theirs = results_by_series(*first);
    Numbers shifts;
    for (const Result& row : own.results) {
      const Result* other = entry_or_empty(theirs, series_key(row));
      if (other != nullptr && row.outcome == Outcome::ok && other->outcome == Outcome::ok &&
          row.unit != Unit::microseconds && !row.rounds.empty() && !other->rounds.empty())
        shifts.push_back(std::log(median(round_rates(row)) / median(round_rates(*other))));
    }
    all.push_back({std::to_string(first - devices.begin()), shifts.empty() ? 0 : median(shifts)});
  }
  return all;
}

// What a finding's words say without the card's names, and without its own percentage.
std::string gist_of(std::string words, const Finding& finding, const Device& device) {
  for (const std::string& name : {finding.subject.name, device_label(device), device.pci_address}) {
    if (!name.empty()) words = replaced(words, name, "");
  }
  Strings kept = split(words, " ");
  std::erase_if(kept, [](const std::string& word) { return word.ends_with('%'); });
  return join(kept, " ");
}

// 0 for a card that has the usual speed of its twins. The others of one speed share a number.
std::vector<size_t> speed_classes(const std::vector<DeviceRun>& devices) {
  const std::vector<Likeness> speeds = speeds_among_twins(devices);
  std::vector<Block> blocks = blocks_of(speeds);
  std::ranges::stable_sort(blocks, std::greater(), [](const Block& block) { return block.size(); });
  std::vector<size_t> classes(devices.size());
  std::set<std::string> seen;
  for (const Block& block : blocks) {
    if (seen.insert(speeds[block.front()].key).second) continue;
    for (const size_t index : block) classes[index] = block.front() + 1;
  }
  return classes;
}

}  // namespace

std::vector<Block> blocks_of(const std::vector<Likeness>& items, bool each_alone) {
  Block order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](size_t index) { return std::tie(items[index].key, items[index].level); });
  std::vector<Block> blocks;
  const Likeness* last = nullptr;
  for (const size_t index : order) {
    const Likeness& item = items[index];
    if (each_alone || last == nullptr || last->key != item.key ||
        item.level - last->level > parting_gap ||
        item.level - items[blocks.back().front()].level > widest_block)
      blocks.emplace_back();
    blocks.back().push_back(index);
    last = &item;
  }
  for (Block& block : blocks) std::ranges::sort(block);
  std::ranges::sort(blocks);
  return blocks;
}

double speed_of_faster(Numbers speeds) {
  std::ranges::sort(speeds, std::greater());
  return speeds[(speeds.size() - 1) / 4];
}

std::vector<Twins> twins_in(const StoredRun& run, bool each_alone) {
  const std::vector<DeviceRun>& devices = run.measured.devices;
  std::vector<Likeness> items = speeds_among_twins(devices);
  for (size_t index = 0; index < devices.size(); ++index) {
    for (const Finding& finding : run.judgement.findings) {
      if (finding.severity != Severity::note && is_about(finding, devices[index].device))
        items[index].key += " " + finding.code;
    }
    if (has_fault(devices[index])) items[index].key += " fails";
  }
  std::vector<Twins> all;
  for (const Block& block : blocks_of(items, each_alone)) {
    Twins& twins = all.emplace_back();
    for (const size_t index : block) twins.push_back(&devices[index]);
  }
  return all;
}

std::string twins_text(const Twins& twins) {
  Strings names;
  for (const DeviceRun* twin : twins) names.push_back(short_name(twin->device));
  return ranges_of(names, names.size());
}

std::vector<Finding> findings_with_causes(const StoredRun& run) {
  const std::vector<DeviceRun>& devices = run.measured.devices;
  const std::vector<size_t> speed_class = speed_classes(devices);
  std::vector<Finding> findings = run.judgement.findings;
  for (Finding& finding : findings) {
    if (finding.subject.kind != Subject::device && finding.subject.kind != Subject::card) continue;
    const auto found = std::ranges::find_if(
        devices, [&](const DeviceRun& one) { return is_about(finding, one.device); });
    const Device device = found == devices.end() ? Device() : found->device;
    finding.card = found == devices.end() ? finding.subject.name : short_name(device);
    finding.cause =
        gist_of(finding.summary, finding, device) + "\n" + gist_of(finding.fix, finding, device);
    for (const Finding& symptom : finding.symptoms) finding.cause += " " + symptom.code;
    // A card that is much slower than the other slow ones must not hide among them.
    if (found != devices.end() &&
        (finding.claim == Claim::full_speed || finding.claim == Claim::as_before))
      finding.cause += fmt::format(" {}", speed_class[found - devices.begin()]);
  }
  return findings;
}

}  // namespace flopcheck
