#include "bench/children/worker/tally.hpp"

namespace flopcheck {
namespace {

constexpr size_t header_words = size_t{2} * Tally::slots;
// Enough loads in flight to fill a GPU's memory bus.
constexpr int64_t check_groups_for_unit = 8;
// A group with fewer would take longer to start than to run.
constexpr int64_t least_words_for_group = 4096;

size_t most_threads_of(const std::vector<const Schedule*>& schedules) {
  size_t most = 1;
  for (const Schedule* schedule : schedules)
    most = std::max<size_t>(most, schedule->traits->group_size(*schedule));
  return most;
}

}  // namespace

Tally::Tally(const OpenDevice& device)
    : device_(device),
      schedules_(rank_schedules(device.claims, {4096, 4096, 4096}, Precision::f32)),
      most_groups_(check_groups_for_unit * units_to_fill(device.claims)),
      words_(header_words + 3 * most_groups_ * most_threads_of(schedules_)),
      buffer_(device.allocate(words_ * sizeof(uint32_t))) {
  clear(words_);
}

Held<FlopcheckStep> Tally::prepare(const std::string& kernel, int64_t words,
                                   const std::vector<FlopcheckArgument>& more) {
  const int64_t part = round_up(divide_up(words, most_groups_), least_words_for_group);
  std::vector<FlopcheckArgument> arguments = {{nullptr, words}, {nullptr, part}};
  append(arguments, more);
  for (; !schedules_.empty(); schedules_.erase(schedules_.begin())) {
    try {
      return device_.prepare_kernel(*schedules_.front(), kernel, arguments, divide_up(words, part));
    } catch (const Failure& failure) {
      if (failure.outcome() != Outcome::unsupported) throw;
    }
  }
  throw Failure(Outcome::unsupported, "its plugin cannot run the kernels that check the answers");
}

Tally::Found Tally::collect(int used) const {
  std::array<uint32_t, header_words> header{};
  device_.read(buffer_.get(), 0, header.data(), sizeof header);
  Found found;
  for (int slot = 0; slot < used; ++slot) {
    if (header.at(size_t{2} * slot) == 0)
      throw Failure(Outcome::no_work, "a launch reported success and did not run");
    if (header.at(size_t{2} * slot + 1) != 0) found.slots.push_back(slot);
  }
  if (!found.slots.empty()) {
    found.threads.resize((words_ - header_words) / 3);
    device_.read(buffer_.get(), sizeof header, found.threads.data(),
                 found.threads.size() * sizeof(ThreadFind));
    std::erase_if(found.threads, [](const ThreadFind& one) { return one.wrong_words == 0; });
  }
  clear(found.slots.empty() ? header_words : words_);
  return found;
}

void Tally::clear(size_t words) const {
  const std::vector<uint32_t> zeros(words);
  device_.write(buffer_.get(), 0, zeros.data(), words * sizeof(uint32_t));
}

}  // namespace flopcheck
