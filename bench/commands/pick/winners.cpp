#include "bench/commands/pick/ranking.hpp"

#include <fmt/format.h>

#include <span>

namespace flopcheck {
namespace {

using Queue = std::vector<Contender*>;

bool same_hardware(const Device& one, const Device& other) {
  return one.hardware_id == other.hardware_id ||
         (!one.pci_address.empty() && one.pci_address == other.pci_address &&
          one.backend + one.driver != other.backend + other.driver);
}

// Why the device is not free.
std::string taken_text(const Contender& one) {
  return one.holders > 0 ? "another job that `pick` started holds it"
                         : "another process is using it";
}

// The GPUs that are, or may be, faster than the CPU come first, and among them the least taken.
Queue in_order_of_choice(Ranking& ranking) {
  Queue queue;
  for (Contender& one : ranking.contenders) queue.push_back(&one);
  const auto end = std::max(
      std::ranges::find(queue, true, &Contender::on_cpu),
      std::find_if(queue.rbegin(), queue.rend(), std::mem_fn(&Contender::measured_busy)).base());
  std::ranges::stable_sort(queue.begin(), end, {}, [](const Contender* one) {
    return std::tuple(one->on_cpu, one->holders, one->in_use);
  });
  return queue;
}

// The first `job.count` separate devices, or as many as there are.
Queue team_from(std::span<Contender* const> queue, const Job& job) {
  Queue team;
  for (Contender* next : queue) {
    const Device& device = next->device;
    const auto clashes = [&](const Contender* member) {
      const Device& other = member->device;
      return same_hardware(device, other) ||
             (job.one_driver && (device.backend != other.backend || device.driver != other.driver));
    };
    if (team.size() < job.count && std::ranges::none_of(team, clashes)) team.push_back(next);
  }
  return team;
}

// If the winner is a CPU: the GPUs that were left out for being busy, and might have beaten it.
Strings busy_rivals_of(const Contender& winner, const Ranking& ranking) {
  Strings names;
  for (const Exclusion& one : ranking.excluded) {
    if (winner.on_cpu && one.busy && !(one.rate && *one.rate < winner.rate.value))
      add_once(names, one.name);
  }
  return names;
}

std::string why_it_won(const Contender& winner, const Ranking& ranking) {
  const std::vector<Contender>& all = ranking.contenders;
  const auto rival = std::ranges::find(all, false, &Contender::picked);
  if (all.size() == 1) return "it is the only device without a fault that can do the job";
  if (rival == all.end()) return "every device that can do the job is needed";
  const bool rival_is_ahead = &*rival < &winner;
  if (rival_is_ahead && rival->is_taken())
    return short_name(rival->device) + " ranks before it, but " + taken_text(*rival);
  if (rival_is_ahead && rival->on_cpu && !winner.on_cpu)
    return "the CPU measured faster, but other programs were using a GPU at the time";
  if (rival->rank < winner.rank) return "the faster drivers have too few devices for --count";
  if (rival->rank == winner.rank)
    return "it ties with " + short_name(rival->device) +
           (rival->doubts.empty() ? ", and its id sorts first" : ", which is in doubt");
  return fmt::format("it is {:.2f}x as fast as {}", winner.rate.value / rival->rate.value,
                     short_name(rival->device));
}

std::string drawbacks_of(const Contender& winner) {
  const std::string& name = short_name(winner.device);
  std::string text;
  if (!winner.doubts.empty()) text = "; but " + name + " is in doubt: " + join(winner.doubts, ", ");
  if (winner.is_taken())
    text += "; all suitable GPUs are taken, so the job shares " + name + ": " + taken_text(winner);
  return text;
}

// Smaller leads come and go with the shape.
constexpr double min_lead_in_16_bits = 1.25;

void note_winner_in_16_bits(const Contender& winner, Ranking& ranking) {
  const Contender* best = &winner;
  for (const Contender& one : ranking.contenders) {
    if (!one.picked && !one.is_taken() && one.gflops_in_16_bits > best->gflops_in_16_bits &&
        !one.case_in_16_bits.shape.empty())
      best = &one;
  }
  if (best->gflops_in_16_bits <= min_lead_in_16_bits * winner.gflops_in_16_bits) return;
  ranking.winner_in_16_bits = best->device.id;
  ranking.notes.push_back(
      fmt::format("this ranks by f32. For 16-bit work, as in most training and inference, {} is "
                  "{:.2f}x as fast as the winner. To rank by that, pass `--case {}`",
                  short_name(best->device), best->gflops_in_16_bits / winner.gflops_in_16_bits,
                  case_text(best->case_in_16_bits)));
}

}  // namespace

Ranking choose_winners(Ranking ranking, const Job& job) {
  const Queue queue = in_order_of_choice(ranking);
  for (size_t first = 0; first < queue.size(); ++first) {
    const Queue team = team_from(std::span(queue).subspan(first), job);
    if (team.size() < job.count) continue;
    if (const Strings busy = busy_rivals_of(*team.back(), ranking); !busy.empty()) {
      ranking.reason = "other programs are using " + ranges_of(busy) +
                       ". Wait for them, or pass --backend cpu to run on the CPU";
      return ranking;
    }
    for (Contender* member : team) member->picked = true;
    for (const Contender& one : ranking.contenders) {
      if (one.picked) ranking.winner_ids.push_back(one.device.id);
    }
    ranking.exit_code = exit_healthy;
    ranking.reason = why_it_won(*team.front(), ranking);
    for (const Contender* member : team) ranking.reason += drawbacks_of(*member);
    note_winner_in_16_bits(*team.back(), ranking);
    return ranking;
  }
  ranking.reason = ranking.contenders.empty()
                       ? "no healthy device can do the job"
                       : fmt::format("fewer than {} separate devices{} can do the job", job.count,
                                     job.one_driver ? " of one driver" : "");
  return ranking;
}

Strings busy_devices(const Ranking& ranking) {
  Strings ids;
  for (const Contender& one : ranking.contenders) {
    if (one.measured_busy || one.is_taken()) ids.push_back(one.device.id);
  }
  for (const Exclusion& one : ranking.excluded) {
    if (one.busy) ids.push_back(one.device_id);
  }
  return ids;
}

bool needs_warning(const Ranking& ranking) {
  return ranking.winner_ids.empty() || !ranking.problems.empty() || !ranking.excluded.empty() ||
         !busy_devices(ranking).empty();
}

}  // namespace flopcheck
