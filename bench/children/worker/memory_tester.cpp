#include "bench/children/worker/memory_tester.hpp"

#include "bench/os/clock.hpp"

namespace flopcheck {
namespace {

// One launch over it is short on any device. The fastest take 40 microseconds, so their writes are
// queued several at a time.
constexpr uint64_t chunk_bytes = 128 << 20;
constexpr double least_batch_s = 1e-3;
constexpr uint64_t least_tested_bytes = 1 << 20;
constexpr size_t max_bad_words = 16;
// Odd, so that a walking bit comes to every place, and large, so that random bits are new.
constexpr uint32_t shift_for_pass = 0x3779B1;

struct Pattern {
  int kind;  // As in kernels/common/checks.cl.
  int flipped_bits;
};

constexpr std::array<Pattern, memory_patterns_in_pass> memory_patterns = {
    {{0, 0}, {0, -1}, {1, 0}, {1, -1}, {2, 0}, {2, -1}}};

}  // namespace

MemoryTester::MemoryTester(const OpenDevice& device, Tally& tally, uint64_t bytes)
    : device_(device), tally_(tally) {
  while (test_.bytes < bytes) {
    const uint64_t size =
        std::min({bytes - test_.bytes, chunk_bytes, device.claims.max_buffer_bytes});
    try {
      Chunk chunk{device.allocate(size), test_.bytes, size};
      // Some drivers allocate at the first use.
      const uint32_t word = 0;
      device_.write(chunk.buffer.get(), 0, &word, sizeof word);
      chunks_.push_back(std::move(chunk));
    } catch (const Failure& failure) {
      if (failure.outcome() != Outcome::exhausted || (chunks_.empty() && size < least_tested_bytes))
        throw;
      // The rest stays free for the driver.
      bytes = chunks_.empty() ? size / 2 : 0;
      continue;
    }
    test_.bytes += size;
  }
  if (chunks_.empty()) throw Failure(Outcome::exhausted, "none of its memory is free");
}

// All chunks are written before any is read. That defeats the caches, and shows two addresses that
// lead to one cell.
const MemoryTest& MemoryTester::run(double seconds) {
  const double start_s = now_s();
  do {
    // The tally does not tell in which of several chunks a wrong word lies.
    const double chunk_s =
        test_.busy_s == 0 ? least_batch_s : test_.busy_s / test_.moved_bytes * chunk_bytes;
    const size_t count = comparing_
                             ? 1
                             : std::clamp<size_t>(static_cast<size_t>(least_batch_s / chunk_s), 1,
                                                  chunks_.size() - next_chunk_);
    launch_on(std::span(chunks_).subspan(next_chunk_, count));
    next_chunk_ += count;
    if (next_chunk_ < chunks_.size()) continue;
    next_chunk_ = 0;
    test_.patterns += comparing_ ? 1 : 0;
    comparing_ = !comparing_;
  } while (now_s() < start_s + seconds);
  return test_;
}

Held<FlopcheckStep> MemoryTester::step_for(const Chunk& chunk) {
  const auto [kind, flipped_bits] = memory_patterns.at(test_.patterns % memory_patterns.size());
  const uint64_t word = chunk.offset / sizeof(uint32_t);
  // Beyond 16 GiB the addresses start again, and so must start elsewhere.
  const auto address = static_cast<int32_t>(
      word + ((word >> 32U) + test_.patterns / memory_patterns.size()) * shift_for_pass);
  std::vector<FlopcheckArgument> arguments = {
      {nullptr, address}, {nullptr, kind}, {nullptr, flipped_bits}, {chunk.buffer.get(), 0}};
  if (comparing_) arguments.push_back(tally_.argument());
  return tally_.prepare(comparing_ ? "compare_pattern" : "write_pattern",
                        static_cast<int64_t>(chunk.bytes / sizeof(uint32_t)), arguments);
}

void MemoryTester::launch_on(std::span<const Chunk> chunks) {
  std::vector<Held<FlopcheckStep>> held;
  Steps steps;
  for (const Chunk& chunk : chunks) {
    steps.push_back(held.emplace_back(step_for(chunk)).get());
    test_.moved_bytes += static_cast<double>(chunk.bytes);
  }
  const double start_s = now_s();
  device_.submit(steps, 1);
  const double device_s = device_.wait();
  const double wall_s = now_s() - start_s;
  test_.wall_s += wall_s;
  test_.busy_s += device_s > 0 && device_s <= wall_s ? device_s : wall_s;
  if (comparing_) note(tally_.collect(1), chunks.front());
}

void MemoryTester::note(const Tally::Found& found, const Chunk& chunk) {
  std::vector<BadWord>& bad = test_.bad_words;
  for (const auto& [wrong_words, place, bits] : found.threads) {
    test_.wrong_words += wrong_words;
    const uint64_t offset = chunk.offset + place * sizeof(uint32_t);
    if (const auto known = std::ranges::find(bad, offset, &BadWord::offset); known != bad.end()) {
      known->bits |= bits;
    } else if (bad.size() < max_bad_words) {
      bad.push_back({offset, bits});
    }
  }
}

}  // namespace flopcheck
