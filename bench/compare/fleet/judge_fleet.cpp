#include "bench/compare/fleet/fleet.hpp"

#include <fmt/format.h>

#include "bench/compare/fleet/stages.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/judge.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// Identical cards differ by up to about a tenth.
constexpr double default_group_loss = 0.1;
// One case is weaker evidence than a whole device, and weaker still without a CPU reference.
constexpr double case_loss = 0.25;
constexpr double drifting_case_loss = 0.45;
constexpr double reference_noise = 0.02;
// No device of the same model is this much faster than a healthy one.
constexpr double split_ratio = 1.3;
constexpr double stale_after_s = 7 * 86400;
// Some hosts are built with half or a quarter of the usual cards, so such a count is reported only
// if at most this share of the hosts has it.
constexpr double rare_share = 0.2;

struct GroupData {
  HardwareGroup group;
  std::map<std::string, GroupSeries> series;
  std::map<std::string, Numbers> rates;            // Raw, by series.
  std::vector<std::pair<size_t, Result>> untried;  // By member: too slow to try.
  SharedRevisions revisions;
  std::set<std::string> partial_hosts;  // A filter left some of their cards out.
};

std::string group_name(const StoredRun& run, const DeviceRun& device) {
  const Device& claims = device.device;
  const bool is_cpu = claims.type == DeviceType::cpu;
  const size_t units = is_cpu && run.measured.reference.threads > 0 ? run.measured.reference.threads
                                                                    : claims.compute_units;
  return model_id(claims) + (units == 0 ? "" : ", " + counted(units, is_cpu ? "thread" : "unit"));
}

// Of the cards that it lacks, some may be known to be lost or to give no result.
void add_lost_cards(FleetHost& host, size_t lacking) {
  size_t known = std::ranges::count_if(host.cards, [](const FleetCard& card) {
    return !card.is_cpu && (card.state >= CardState::lost || card.state == CardState::doubted);
  });
  for (; known < lacking; ++known) host.cards.push_back({.state = CardState::lost});
}

class FleetJudge {
 public:
  FleetJudge(const Archive& archive, const FleetPolicy& policy, std::vector<Finding> findings)
      : archive_(archive),
        policy_(policy),
        hosts_(archive.runs_by_host()),
        baseline_runs_(archive, policy.baseline, policy.threshold, hosts_.size()) {
    fleet_.findings = std::move(findings);
  }

  Fleet judge() {
    for (const auto& [name, runs] : hosts_) take_host(runs);
    for (auto& [name, data] : groups_) {
      judge_group(data);
      find_split(data.group);
      for (const auto& [finding, hosts] : baseline_runs_.judge(data.group))
        add(finding.inconclusive ? HostState::inconclusive : HostState::slow, finding, hosts);
      if (data.group.of_cards) count_cards(data);
      fleet_.groups.push_back(std::move(data.group));
    }
    std::ranges::stable_sort(fleet_.groups, std::greater(),
                             [](const HardwareGroup& group) { return group.devices.size(); });
    for (const auto& [finding, hosts] :
         judge_drivers(fleet_.groups, policy_.expected_drivers, drivers_)) {
      add(finding.severity == Severity::fail ? HostState::left_behind : HostState::other_driver,
          finding, hosts);
    }
    add_card_speeds(fleet_);
    find_stale();
    find_without_baseline();
    find_unjudged();
    find_missing();
    fleet_.verdict = conclude_findings(fleet_.findings, policy_.ignored_codes, tally_text(fleet_));
    return std::move(fleet_);
  }

 private:
  void add(HostState state, const Finding& finding, const Strings& hosts) {
    fleet_.findings.push_back(finding);
    for (const std::string& name : hosts) {
      FleetHost& host = fleet_.hosts[name];
      add_once(host.findings, finding.code);
      if (!contains(policy_.ignored_codes, finding.code)) host.state = std::max(host.state, state);
    }
  }

  // One finding that lists these hosts, unless there is none.
  void add_listing(HostState state, std::string_view code, const Subject& subject,
                   const std::string& summary, const Strings& hosts) {
    if (hosts.empty()) return;
    Finding finding = make_finding(code, subject, summary, some_of(hosts, 20));
    if (state == HostState::inconclusive) set_effect(finding, Effect::inconclusive);
    add(state, finding, hosts);
  }

  // One finding stands for all the faults of a host, or else for all its doubts.
  void sum_up(const std::string& host, std::vector<Finding> findings) {
    const bool faulty = has_failing_finding(findings);
    std::erase_if(findings, [&](const Finding& one) {
      return faulty ? one.severity != Severity::fail : !one.inconclusive;
    });
    if (findings.empty()) return;
    Strings said;
    for (const Finding& one : findings) said.push_back(one.summary + " [" + one.code + "]");
    fleet_.hosts[host].problem = findings.front().summary;
    Finding sum =
        make_finding(faulty ? "host-faulty" : "host-undecided", host_named(host),
                     host + (faulty ? " has a fault" : " could not be judged"), some_of(said, 3));
    if (!findings.front().fix.empty()) sum.fix = findings.front().fix;
    add(faulty ? HostState::faulty : HostState::inconclusive, sum, {host});
    for (const Finding& one : findings) add_once(fleet_.hosts[host].findings, one.code);
  }

  void take_host(const std::vector<size_t>& runs) {
    const StoredRun run = newest_run(archive_, runs);
    fleet_.hosts[run.host] = {HostState::healthy, run.id, run.timestamp};
    const Comparison comparison = baseline_runs_.compare(run, runs);
    if (!comparison.series.empty()) judged_.insert(run.host);
    if (comparison.before.empty()) without_baseline_.push_back(run.host);
    std::vector<Finding> findings = run.judgement.findings;
    append(findings, comparison.findings);
    const bool busy = std::ranges::any_of(run.measured.devices, is_disturbed);
    if (busy || contains(run.judgement.verdict.codes, "nothing-measured")) {
      findings.push_back(
          make_finding("host-undecided", host_named(run.host),
                       busy ? "another program was using its CPUs" : "nothing was measured", ""));
    }
    for (Finding& finding : findings) ignore(finding, policy_.ignored_codes);
    fleet_.hosts[run.host].cards = fleet_cards_of(run, findings);
    sum_up(run.host, findings);
    for (const DeviceRun& device : run.measured.devices) {
      add_once(drivers_.all, device.device.driver);
      if (device.device.type == DeviceType::gpu) add_once(drivers_.of_gpus, device.device.driver);
      if (!device.verified) continue;
      const auto ratio = comparison.device_ratios.find(device.device.id);
      take_device(run, device, ratio == comparison.device_ratios.end() ? nullptr : &ratio->second);
    }
  }

  void take_device(const StoredRun& run, const DeviceRun& device, const DeviceRatio* to_baseline) {
    const Device& claims = device.device;
    const std::string name = group_name(run, device);
    GroupData& data =
        groups_
            .try_emplace(name, GroupData{{name, {}, claims.type != DeviceType::cpu, claims.name}})
            .first->second;
    const auto is_of_driver = [&](const std::string& id) { return has_same_driver(id, claims); };
    if (std::ranges::any_of(run.judgement.coverage.unmeasured_devices, is_of_driver))
      data.partial_hosts.insert(run.host);
    const size_t member = data.group.devices.size();
    FleetDevice& own = data.group.devices.emplace_back(
        FleetDevice{run.host, claims.id, claims.driver, claims.driver_version});
    own.claims = claims_of(run, device);
    own.name = short_name(claims);
    if (to_baseline != nullptr) own.to_baseline = to_baseline->value;
    if (to_baseline != nullptr && to_baseline->cleared)
      own.claims.raise(Claim::as_before, Standing::proven);
    ++devices_;
    // One cause gives one finding.
    if (is_disturbed(device) || is_faulted(run, device)) return;
    const auto take = [&](const std::string& basis, const GroupSeries& kind, const Level& speed,
                          double cpu_share = 1) {
      GroupSeries& series = data.series.try_emplace(kind.name + "\n" + basis, kind).first->second;
      series.fastest = std::max(series.fastest, speed.level);
      // A GPU's copy counts as if it had not waited for a CPU.
      series.members.emplace_back(member, Level{speed.level - std::log(cpu_share), speed.noise});
    };
    for (const Result& result : device.results) {
      if (result.predicted_rate) data.untried.emplace_back(member, result);
      if (result.outcome != Outcome::ok || result.unit == Unit::microseconds ||
          result.implementation == plugin_check)
        continue;
      const Speed speed = speed_of(device, result);
      const bool probe = is_probe(result.what);
      if (speed.disturbed && computes_on_cpu(device)) continue;
      const std::string series = series_name(result.what, result.implementation);
      data.rates[series].push_back(median(round_rates(result)));
      const bool drifts = probe || (drifts_with_host(run, device, speed) && !policy_.threshold);
      take((result.implementation == portable ? data.revisions.of(run, result) : "") + " " +
               basis_of(result, speed),
           {series, drifts ? drifting_case_loss : case_loss, !drifts}, speed, speed.cpu_share);
    }
    // The other series are divided by the CPU reference, which would hide a host whose CPU is slow.
    // So the reference is a series too.
    if (claims.type == DeviceType::cpu && !run.measured.reference.rates.empty() &&
        with_reference_.insert(run.host).second) {
      take(run.measured.reference.revision, {"the CPU reference", drifting_case_loss},
           {std::log(median(run.measured.reference.rates)), reference_noise});
    }
  }

  void judge_group(GroupData& data) {
    std::vector<FleetDevice>& devices = data.group.devices;
    auto judged = judge_within_group(std::exchange(data.series, {}), devices.size(),
                                     policy_.threshold.value_or(default_group_loss), devices_);
    for (auto& [name, rates] : data.rates) rates = {median(rates)};
    for (const auto& [member, result] : data.untried) {
      const std::string name = series_name(result.what, result.implementation);
      if (judged[member].slow || !data.rates.contains(name) ||
          !has_collapsed(result, data.rates[name][0]))
        continue;
      judged[member].slow = true;
      judged[member].slowest_case = result.predicted_rate.value_or(0) / data.rates[name][0];
      judged[member].evidence = name + " was too slow to try";
    }
    for (size_t member = 0; member < devices.size(); ++member) {
      FleetDevice& device = devices[member];
      device.to_group = judged[member].ratio;
      device.slow = judged[member].slow;
      device.slowest_case = judged[member].slowest_case;
      if (device.to_group) judged_.insert(device.host);
    }
    data.group.drivers = driver_speeds(data.group, policy_.threshold);
    add_slow_devices(data.group, judged);
  }

  // The slowest first, and those whose driver explains their loss last.
  void add_slow_devices(HardwareGroup& group, const std::vector<GroupResult>& judged) {
    std::vector<std::tuple<bool, double, size_t>> slow;
    for (size_t member = 0; member < group.devices.size(); ++member) {
      const FleetDevice& device = group.devices[member];
      if (device.slow)
        slow.emplace_back(is_slow_with_driver(device, group), device.to_group.value_or(0), member);
    }
    std::ranges::sort(slow);
    for (const auto& [with_driver, ratio, member] : slow) {
      FleetDevice& device = group.devices[member];
      device.claims.set(Claim::full_speed, Standing::refuted);
      Finding finding = make_finding(
          "slower-than-like", host_named(device.host),
          fmt::format("{}: {} is slower than identical devices", device.host, device.name),
          fmt::format("{}; among {} of {}; its driver is {}; its id is {}", judged[member].evidence,
                      group.devices.size(), group.name, device.driver_version, device.id));
      finding.card = with_driver ? device.host : device.name;
      if (with_driver)
        finding.fix =
            "most hosts on this version of the driver are as slow, so try another version";
      finding.cause = group.name + " " + (with_driver ? device.driver_version : device.host);
      add(HostState::slow, finding, {device.host});
    }
  }

  void count_cards(const GroupData& data) {
    std::map<std::string, size_t> cards;  // By host.
    for (const FleetDevice& device : data.group.devices) {
      if (!data.partial_hosts.contains(device.host)) ++cards[device.host];
    }
    std::map<size_t, size_t> hosts;  // By their number of cards.
    for (const auto& entry : cards) ++hosts[entry.second];
    if (hosts.size() < 2) return;
    const auto [usual, usual_hosts] = *std::ranges::max_element(
        hosts, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
    const double few = std::max(rare_share * static_cast<double>(cards.size()), 1.0);
    for (const auto& [host, count] : cards) {
      const bool rare = usual_hosts > 1 && static_cast<double>(hosts[count]) <= few;
      if (count >= usual || (2 * count <= usual && !rare)) continue;
      add_lost_cards(fleet_.hosts[host], usual - count);
      if (fleet_.hosts[host].state == HostState::faulty) continue;
      add(HostState::inconclusive,
          make_finding("fewer-devices", host_named(host),
                       host + " has fewer cards than similar hosts",
                       fmt::format("{} of {}, where most have {}", count, data.group.name, usual)),
          {host});
    }
  }

  void find_stale() {
    Numbers times;
    for (const auto& [name, runs] : hosts_)
      times.push_back(static_cast<double>(archive_.time(runs.back())));
    const double limit = median(times) - stale_after_s;
    Strings stale;
    for (const auto& [name, runs] : hosts_) {
      if (static_cast<double>(archive_.time(runs.back())) < limit) stale.push_back(name);
    }
    add_listing(HostState::inconclusive, "run-stale", the_fleet,
                counted(stale.size(), "host") + " last ran long ago", stale);
  }

  void find_without_baseline() {
    if (policy_.baseline == nullptr) return;
    const bool all = without_baseline_.size() == hosts_.size();
    add_listing(all ? HostState::inconclusive : HostState::healthy, "no-baseline", the_fleet,
                "the baseline has no earlier run of " + counted(without_baseline_.size(), "host"),
                without_baseline_);
  }

  void find_split(const HardwareGroup& group) {
    Strings fast;
    for (const FleetDevice& device : group.devices) {
      if (device.to_group > split_ratio) fast.push_back(device.host);
    }
    if (fast.size() < std::max<size_t>(2, group.devices.size() / 50)) return;
    add(HostState::healthy,
        make_finding("group-split", the_fleet, "most of " + group.name + " may be slow",
                     fmt::format("these are over {}x as fast: {}", split_ratio, some_of(fast))),
        {});
  }

  void find_unjudged() {
    Strings alone;
    for (const auto& [name, host] : fleet_.hosts) {
      if (!judged_.contains(name) && !host.needs_attention()) alone.push_back(name);
    }
    add_listing(judged_.empty() ? HostState::inconclusive : HostState::healthy, "no-like-hardware",
                the_fleet, "the speed of " + counted(alone.size(), "host") + " is not judged",
                alone);
  }

  void find_missing() {
    const KnownHosts known(archive_);
    // Without --hosts, the baseline's hosts are expected.
    std::set<std::string> expected(policy_.expected_hosts.begin(), policy_.expected_hosts.end());
    if (expected.empty() && policy_.baseline != nullptr) {
      for (const auto& entry : policy_.baseline->runs_by_host()) expected.insert(entry.first);
    }
    Strings missing;
    for (const std::string& name : expected) {
      if (!known.has(name)) missing.push_back(name);
    }
    add_listing(HostState::missing, "host-missing", host_or_fleet(missing),
                "there is no run of " + counted(missing.size(), "host"), missing);
  }

  const Archive& archive_;
  const FleetPolicy& policy_;
  std::map<std::string, std::vector<size_t>> hosts_;
  FleetBaseline baseline_runs_;
  std::map<std::string, GroupData> groups_;
  std::set<std::string> judged_, with_reference_;
  FleetDrivers drivers_;
  Strings without_baseline_;
  size_t devices_ = 0;
  Fleet fleet_;
};

}  // namespace

Fleet judge_fleet(const Archive& archive, const FleetPolicy& policy,
                  std::vector<Finding> findings) {
  return FleetJudge(archive, policy, std::move(findings)).judge();
}

}  // namespace flopcheck
