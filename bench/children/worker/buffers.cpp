#include "bench/children/worker/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "bench/os/clock.hpp"

namespace flopcheck {
namespace {

constexpr int64_t copy_elements = 1 << 16;
constexpr int64_t tested_elements = 1 << 18;
// Large enough to hide a copy's overhead.
constexpr int64_t max_timed_copy_bytes = 1 << 24;
// A quiet NaN as a float, and twice over as a double.
constexpr uint32_t poison_bits = 0x7FFDA5A5;

bool all_poison(std::span<const uint32_t> words) {
  return std::ranges::all_of(words, [](uint32_t word) { return word == poison_bits; });
}

}  // namespace

Buffers::Buffers(const Plugin& plugin, FlopcheckSession* session, const Plan& plan)
    : plugin_(plugin), plan_(plan) {
  for (const BufferPlan& own : plan.buffers) {
    const size_t index = held_.size();
    held_.push_back(plugin_.allocate(session, padded_elements(own) * plan.real_bytes));
    if (own.role == Role::output) outputs_.push_back(index);
    for (int64_t at = 0; own.role == Role::input && at < own.elements; at += copy_elements)
      write(index, at, encode(own.fill, at, std::min(copy_elements, own.elements - at)));
  }
  if (plan.copy == Copy::to_device) {
    const BufferPlan& target = plan.buffers.at(0);
    host_.reserve(target.elements);
    for (int64_t at = 0; at < target.elements; at += copy_elements)
      append(host_, encode(target.fill, at, std::min(copy_elements, target.elements - at)));
  }
  // Some drivers allocate at the first use. Running out of memory belongs here, not in a launch.
  poison();
}

std::vector<FlopcheckArgument> Buffers::bind(const std::vector<Argument>& arguments) const {
  std::vector<FlopcheckArgument> bound;
  for (const auto& [is_buffer, value] : arguments) {
    if (is_buffer) {
      bound.push_back(
          {held_.at(value).get(), guard_of(plan_.buffers.at(value)) * plan_.real_bytes});
    } else {
      bound.push_back({nullptr, value});
    }
  }
  return bound;
}

void Buffers::poison() {
  if (plan_.copy == Copy::to_host) host_.assign(plan_.buffers.at(0).elements, poison_bits);
  for (size_t index = 0; index < held_.size(); ++index) {
    if (plan_.buffers[index].role == Role::input) continue;
    const int64_t count = padded_elements(plan_.buffers[index]);
    for (int64_t at = 0; at < count; at += copy_elements)
      write(index, at, poison_words(std::min(copy_elements, count - at)));
  }
}

void Buffers::copy() {
  if (plan_.copy == Copy::to_device) return write(0, guard_elements, host_);
  plugin_.check(plugin_->read(held_.at(0).get(), 0, host_.data(), std::span(host_).size_bytes()));
}

void Buffers::touch_output() const {
  if (!outputs_.empty()) read(outputs_[0], 0, 1);
}

Verification Buffers::verify(const Checker& checker) const {
  bool untouched = true;
  Verification verification = checker([&](size_t output, int64_t offset, std::span<double> values) {
    const Words words =
        plan_.copy == Copy::to_host
            ? Words(host_.begin() + offset, host_.begin() + offset + std::ssize(values))
            : read(outputs_.at(output), guard_elements + offset, std::ssize(values));
    // A driver that loses its copies too gives zeros, which are no case's answer.
    untouched = untouched && std::ranges::all_of(words, [](uint32_t word) {
                  return word == poison_bits || word == 0;
                });
    decode(words, values);
  });
  if (untouched) {
    return {Outcome::no_work, std::nullopt, "the launches reported success and wrote no output"};
  }
  if (verification.outcome == Outcome::ok &&
      !std::ranges::all_of(outputs_, [this](size_t index) { return guards_intact(index); })) {
    return {Outcome::wrong_result, verification.error, "memory beside the output was overwritten"};
  }
  return verification;
}

double Buffers::time_copies(int64_t written, int64_t read) const {
  const auto largest = std::ranges::max_element(plan_.buffers, {}, &BufferPlan::elements);
  FlopcheckBuffer* buffer = held_[largest - plan_.buffers.begin()].get();
  std::vector<char> bytes(std::min(largest->elements * plan_.real_bytes, max_timed_copy_bytes), 1);
  const auto in_pieces = [&](int64_t reals, const auto& copy) {
    for (int64_t left = reals * plan_.real_bytes; left > 0; left -= std::ssize(bytes))
      plugin_.check(copy(buffer, 0, bytes.data(), std::min(std::ssize(bytes), left)));
  };
  const double start_s = now_s();
  in_pieces(written, plugin_->write);
  in_pieces(read, plugin_->read);
  return now_s() - start_s;
}

void Buffers::require_free_bits() const {
  const int64_t count = plan_.buffers.at(0).elements;
  for (const uint32_t pattern : {0U, ~0U}) {
    // All of it is written first, so that no cache can answer for the memory.
    Words words;
    for (int64_t at = 0; at < count; at += tested_elements) {
      words.resize(std::min(tested_elements, count - at), pattern);
      write(0, at, words);
    }
    for (int64_t at = 0; at < count; at += tested_elements) {
      const Words got = read(0, at, std::min(tested_elements, count - at));
      const auto wrong = std::ranges::find_if(got, [&](uint32_t word) { return word != pattern; });
      if (wrong == got.end()) continue;
      throw Failure(Outcome::wrong_result,
                    fmt::format("byte {} of its buffer was given 0x{:08x}, and holds 0x{:08x}",
                                (at + (wrong - got.begin())) * plan_.real_bytes, pattern, *wrong));
    }
  }
}

FlopcheckArgument Buffers::output() const {
  return bind({{true, static_cast<int64_t>(outputs_.at(0))}}).front();
}

Buffers::Words Buffers::encode(const Fill& fill, int64_t offset, int64_t count) const {
  std::vector<double> values(count);
  fill(offset, values);
  Words words(count * plan_.real_bytes / sizeof(uint32_t));
  if (plan_.real_bytes == sizeof(double)) {
    std::memcpy(words.data(), values.data(), std::span(values).size_bytes());
  } else {
    std::ranges::transform(values, words.begin(), [](double value) {
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    });
  }
  return words;
}

void Buffers::decode(const Words& words, std::span<double> values) const {
  if (plan_.real_bytes == sizeof(double)) {
    std::memcpy(values.data(), words.data(), values.size_bytes());
  } else {
    std::ranges::transform(words, values.begin(),
                           [](uint32_t word) { return std::bit_cast<float>(word); });
  }
}

Buffers::Words Buffers::poison_words(int64_t count) const {
  Words words(count * plan_.real_bytes / sizeof(uint32_t), poison_bits);
  return words;
}

void Buffers::write(size_t index, int64_t offset, const Words& words) const {
  plugin_.check(plugin_->write(held_[index].get(), offset * plan_.real_bytes, words.data(),
                               std::span(words).size_bytes()));
}

Buffers::Words Buffers::read(size_t index, int64_t offset, int64_t count) const {
  // A read that does nothing must not find an earlier, right answer in recycled host memory.
  Words words = poison_words(count);
  plugin_.check(plugin_->read(held_[index].get(), offset * plan_.real_bytes, words.data(),
                              std::span(words).size_bytes()));
  return words;
}

bool Buffers::guards_intact(size_t index) const {
  return all_poison(read(index, 0, guard_elements)) &&
         all_poison(read(index, guard_elements + plan_.buffers[index].elements, guard_elements));
}

}  // namespace flopcheck
