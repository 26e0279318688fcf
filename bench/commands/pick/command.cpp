#include "bench/commands/commands.hpp"

#include <cctype>

#include "bench/commands/pick/pick_options.hpp"
#include "bench/commands/progress.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/selection/card_lists.hpp"
#include "bench/machine/selection/selector.hpp"
#include "bench/measure/workers/discovery.hpp"
#include "bench/os/card_holds.hpp"
#include "bench/os/output_file.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/user_command.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// Choosing needs less precision than comparing, and someone is waiting for it.
constexpr int pick_rounds = 3;
constexpr int pick_slices = 3;
// How long to wait for another pick to choose, or to measure on a machine with exclusive cards.
constexpr double max_choosing_s = 5;
constexpr double max_measuring_s = 300;
constexpr size_t max_held_name_bytes = 100;

constexpr const char* held_exclusively = "another job holds it, and its compute mode is exclusive";

void print_notice(const std::string& notice) {
  std::fputs(("flopcheck: " + printable(notice) + "\n").c_str(), stderr);
}

// The name under which a card is held. It does not depend on the backend or on the visible cards.
std::string held_name(const Device& device, const Inventory& inventory) {
  std::string name = card_of(device, inventory);
  if (!starts_with_any(name, {"GPU-", "MIG-"}) && !device.pci_address.empty())
    name = device.pci_address;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name.substr(0, max_held_name_bytes);
}

class Picker {
 public:
  explicit Picker(const Arguments& arguments)
      : arguments_(arguments), job_(job_from(arguments)), examination_(arguments, pick_suite()) {
    if (arguments.has("--min-free-memory"))
      needed_bytes_ = parse_memory_size(arguments.text("--min-free-memory"));
  }

  Ranking rank() {
    if (arguments_.has("--from")) {
      judged_ = read_ranked_run(arguments_);
      fit_cases_to_file(arguments_, judged_, job_);
      apply_filters(examination_, judged_);
      if (job_.one_driver) {
        keeps_driver_started_ = gather_facts({.backends = examination_.filters.backends},
                                             examination_.options.worker, present_);
        take_turn_on_exclusive_cards();
      }
    } else {
      present_ = new_facts();
      examination_.adjust_targets = [this](std::vector<Target>& targets) {
        take_turn_on_exclusive_cards();
        std::erase_if(targets, [this](const Target& target) {
          if (is_held_exclusively(target.device)) held_ids_.push_back(target.device.id);
          return is_held_exclusively(target.device);
        });
        widen(targets);
      };
      Measurements measured;
      keeps_driver_started_ = examine(examination_, present_, measured);
      if (measured.signal != 0) throw Interrupted{measured.signal};
      drop_failed_libraries(measured);
      judged_ = judge(present_, measured, examination_.policy);
    }
    for (const Job::Work& work : job_.cases)
      needed_bytes_ = std::max(needed_bytes_, demand_of(work.what).bytes);
    job_.offer_of = [this](const DeviceRun& device) { return offer_of(device); };
    Ranking ranking = rank_devices(judged_, seen(), job_);
    ranking.notes = notes_;
    return choose_and_hold(std::move(ranking));
  }

  // The variables that select the winners. Notices about the other GPUs go to standard error.
  Properties variables_for(const Ranking& ranking) {
    keeps_driver_started_.reset();
    std::vector<Device> winners;
    for (const std::string& id : ranking.winner_ids) winners.push_back(present_device(id).value());
    const auto [variables, notices] =
        Selector(winners, {present_, judged_.measured, find_cards(present_)}, seen(),
                 examination_.filters.devices, busy_devices(ranking))
            .selection;
    std::ranges::for_each(notices, print_notice);
    return variables;
  }

 private:
  // A results file has no facts.
  Run seen() const {
    static const Facts none;
    return {arguments_.has("--from") ? none : present_, judged_.measured, judged_.judgement.cards};
  }

  // Under one lock, so that picks which start together see each other's choice.
  Ranking choose_and_hold(Ranking ranking) {
    for (const std::string& id : held_ids_)
      ranking.excluded.push_back({id, held_exclusively, true});
    if (arguments_.has("--from") && !job_.one_driver)
      return choose_winners(std::move(ranking), job_);
    const CardHolds& holds = holds_ ? *holds_ : holds_.emplace(max_choosing_s);
    const auto name_of_card = [&](const Contender& one) {
      return held_name(present_device(one.device.id).value_or(one.device), present_.inventory);
    };
    for (Contender& one : ranking.contenders)
      one.holders = one.on_cpu ? 0 : holds.holders(name_of_card(one));
    ranking = choose_winners(std::move(ranking), job_);
    for (const Contender& one : ranking.contenders) {
      if (!one.picked || one.on_cpu || arguments_.command.empty()) continue;
      if (const std::string problem = holds.hold(name_of_card(one)); !problem.empty())
        print_notice("another pick may choose " + one.device.id +
                     " too, since it cannot be held: " + problem);
    }
    holds_.reset();
    return ranking;
  }

  Suite pick_suite() const {
    Suite suite = custom_suite(cases_from(arguments_, default_pick_case));
    suite.rounds = pick_rounds;
    suite.slices = pick_slices;
    add_all_library_cases(suite);
    return suite;
  }

  // Adds each backend's libraries unless one is named, and 16-bit work if that could matter.
  void widen(std::vector<Target>& targets) {
    for (Target& target : targets) {
      if (job_.implementations.empty())
        target.standard_libraries =
            find_backend(present_.inventory, target.device.backend)->offers.libraries;
      if (job_.shape_in_16_bits && targets.size() > 1 && target.device.type != DeviceType::cpu &&
          has_16_bit(target.device))
        examination_.options.suite.matrix_cases = {
            {{"gemm", *job_.shape_in_16_bits, Precision::bf16}}};
    }
  }

  // The job may bring its own copy of a library, so one that does not run says nothing about the
  // device. A wrong answer does.
  void drop_failed_libraries(Measurements& measured) {
    for (DeviceRun& device : measured.devices) {
      Strings named;
      std::erase_if(device.results, [&](const Result& row) {
        const bool failed = row.optional && row.implementation != plugin_check &&
                            row.outcome != Outcome::wrong_result &&
                            (is_fault(row.outcome) || is_blocked(row.outcome));
        if (failed && !contains(named, row.implementation)) {
          named.push_back(row.implementation);
          notes_.push_back(row.implementation + " failed on " + device.device.id +
                           ", and was left out: " + row.detail);
        }
        return failed;
      });
    }
  }

  std::optional<Device> present_device(const std::string& id) const {
    const std::vector<Device> devices = devices_of(present_.inventory);
    const auto found = std::ranges::find(devices, id, &Device::id);
    return found == devices.end() ? std::nullopt : std::optional(*found);
  }

  // The backend that first lists a card is the one that knows who else is using it.
  Availability availability_of(const Device& device) const {
    Availability now = check_availability(device, examination_.options.worker);
    for (const Device& other : devices_of(present_.inventory)) {
      if (other.id == device.id || !now.refusal.empty()) break;
      if (!same_card(other, device, present_.inventory)) continue;
      const Availability card = check_availability(other, examination_.options.worker);
      return {"", std::min(now.free_bytes, card.free_bytes), card.in_use};
    }
    return now;
  }

  bool has_mode(const Device& device, ComputeMode mode) const {
    return std::ranges::any_of(checked_cards(present_), [&](const CheckedCard& gpu) {
      return gpu.address == device.pci_address && gpu.mode == mode;
    });
  }

  // An exclusive card allows one process. Opening it would lock out another pick, or a job that
  // holds it and has not started CUDA yet.
  void take_turn_on_exclusive_cards() {
    if (contains(checked_cards(present_), ComputeMode::exclusive, &CheckedCard::mode))
      holds_.emplace(max_measuring_s);
  }

  bool is_held_exclusively(const Device& device) const {
    return holds_ && has_mode(device, ComputeMode::exclusive) &&
           holds_->holders(held_name(device, present_.inventory)) > 0;
  }

  Offer offer_of(const DeviceRun& ranked) const {
    Availability now{.free_bytes = ranked.device.memory_bytes};
    const bool asked_for_memory = arguments_.has("--min-free-memory");
    if (job_.one_driver || (asked_for_memory && !arguments_.has("--from"))) {
      const auto device = present_device(ranked.device.id);
      if (!device) return {"this process does not see it any more"};
      if (const std::string list = list_that_withholds(*device, present_); !list.empty())
        return {list + " leaves it out"};
      if (has_mode(*device, ComputeMode::prohibited)) return {"its compute mode is prohibited"};
      if (is_held_exclusively(*device)) return {held_exclusively, true};
      now = availability_of(*device);
    } else if (!asked_for_memory) {
      return {};
    }
    if (!now.refusal.empty() || static_cast<double>(now.free_bytes) >= needed_bytes_)
      return {now.refusal, now.in_use};
    return {"it has " + size_text(static_cast<double>(now.free_bytes)) + " free, and " +
                size_text(needed_bytes_) + " is needed",
            static_cast<double>(ranked.device.memory_bytes) >= needed_bytes_};
  }

  const Arguments& arguments_;
  Job job_;
  Examination examination_;
  double needed_bytes_ = 0;
  Facts present_;
  StoredRun judged_;
  std::optional<CardHolds> holds_;
  Strings notes_;
  Strings held_ids_;  // The ids of the devices that were not measured because a job holds them.
  std::unique_ptr<DriverChecks> keeps_driver_started_;
};

}  // namespace

int pick_command(const Arguments& arguments) {
  const Shell shell = shell_from(arguments);
  Picker picker(arguments);
  const Ranking ranking = picker.rank();
  if (caught_signal() != 0) throw Interrupted{caught_signal()};
  const bool has_winners = !ranking.winner_ids.empty();
  const bool terse = arguments.has("--id") || arguments.has("--env") || !arguments.command.empty();
  // Standard output then belongs to the shell or the command.
  if (terse && needs_warning(ranking)) {
    std::fputs(ranking_text(ranking, arguments.has("--verbose"), {}).c_str(), stderr);
  } else if (terse) {
    std::ranges::for_each(ranking.notes, print_notice);
  }

  if (!terse) {
    write_standard_output(
        arguments.has("--json")
            ? ranking_json(ranking)
            : ranking_text(ranking, arguments.has("--verbose"), output_palette()));
  } else if (arguments.has("--id")) {
    for (const std::string& id : ranking.winner_ids) write_standard_output(printable(id) + "\n");
  } else if (arguments.has("--env")) {
    std::string lines = has_winners ? "" : failing_line(shell);
    for (const auto& [name, value] : has_winners ? picker.variables_for(ranking) : Properties())
      lines += set_line(name, value, shell);
    write_standard_output(lines);
  } else if (has_winners) {
    become_command(arguments.command, picker.variables_for(ranking));
  }
  return ranking.exit_code;
}

}  // namespace flopcheck
