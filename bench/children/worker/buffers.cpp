#include "bench/children/worker/buffers.hpp"

#include <fmt/format.h>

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

bool all_poison(const Words& words) {
  return std::ranges::all_of(words, [](uint32_t word) { return word == poison_bits; });
}

size_t word_count(const BufferPlan& buffer, int64_t elements) {
  return divide_up(elements * buffer.type.bytes, sizeof(uint32_t));
}

// Up to copy_elements of the buffer's values.
Words piece_of(const BufferPlan& buffer, int64_t offset) {
  std::vector<double> values(std::min(copy_elements, buffer.elements - offset));
  buffer.fill(offset, values);
  return encode(values, buffer.type);
}

void decode(const Words& words, ElementType type, std::span<double> values) {
  if (type == element_f64) {
    std::memcpy(values.data(), words.data(), values.size_bytes());
  } else {
    std::ranges::transform(words, values.begin(),
                           [](uint32_t word) { return std::bit_cast<float>(word); });
  }
}

}  // namespace

Buffers::Buffers(const OpenDevice& device, const Plan& plan) : device_(device), plan_(plan) {
  for (const BufferPlan& buffer : plan.buffers) {
    const size_t index = held_.size();
    held_.push_back(
        device.allocate(word_count(buffer, padded_elements(buffer)) * sizeof(uint32_t)));
    if (buffer.role == Role::output) outputs_.push_back(index);
    for (int64_t at = 0; buffer.role == Role::input && at < buffer.elements; at += copy_elements)
      write(index, at, piece_of(buffer, at));
  }
  if (plan.copy == Copy::to_device) {
    const BufferPlan& target = plan.buffers.at(0);
    host_.reserve(target.elements);
    for (int64_t at = 0; at < target.elements; at += copy_elements)
      append(host_, piece_of(target, at));
  }
  // Some drivers allocate at the first use. Running out of memory belongs here, not in a launch.
  poison();
}

std::vector<FlopcheckArgument> Buffers::bind(const std::vector<Argument>& arguments) const {
  std::vector<FlopcheckArgument> bound;
  for (const auto& [is_buffer, value] : arguments) {
    if (is_buffer) {
      const BufferPlan& buffer = plan_.buffers.at(value);
      bound.push_back({held_.at(value).get(), guard_of(buffer) * buffer.type.bytes});
    } else {
      bound.push_back({nullptr, value});
    }
  }
  return bound;
}

void Buffers::poison() {
  if (plan_.copy == Copy::to_host) host_.assign(plan_.buffers.at(0).elements, poison_bits);
  for (size_t index = 0; index < held_.size(); ++index) {
    const BufferPlan& buffer = plan_.buffers[index];
    const int64_t count = buffer.role == Role::input ? 0 : padded_elements(buffer);
    for (int64_t at = 0; at < count; at += copy_elements)
      write(index, at, Words(word_count(buffer, std::min(copy_elements, count - at)), poison_bits));
  }
}

void Buffers::copy() {
  if (plan_.copy == Copy::to_device) return write(0, guard_elements, host_);
  device_.read(held_.at(0).get(), 0, host_.data(), std::span(host_).size_bytes());
}

void Buffers::touch_output() const {
  if (!outputs_.empty()) read(outputs_[0], 0, 1);
}

Verification Buffers::verify(const Checker& checker) const {
  bool untouched = true;
  Verification verification = checker([&](size_t output, int64_t offset, std::span<double> values) {
    const size_t index = plan_.copy == Copy::to_host ? 0 : outputs_.at(output);
    const Words words =
        plan_.copy == Copy::to_host
            ? Words(host_.begin() + offset, host_.begin() + offset + std::ssize(values))
            : read(index, guard_elements + offset, std::ssize(values));
    // A driver that loses its copies too gives zeros, which no case has as its answer.
    untouched = untouched && std::ranges::all_of(words, [](uint32_t word) {
                  return word == poison_bits || word == 0;
                });
    decode(words, plan_.buffers[index].type, values);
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

double Buffers::time_copies(size_t inputs) const {
  const auto bytes_of = [](const BufferPlan& one) { return one.elements * one.type.bytes; };
  int64_t to_write = 0;
  int64_t to_read = 0;
  size_t inputs_seen = 0;
  for (const BufferPlan& one : plan_.buffers) {
    if (one.role == Role::input && inputs_seen++ < inputs) to_write += bytes_of(one);
    if (one.role == Role::output) to_read += bytes_of(one);
  }
  const auto largest = std::ranges::max_element(plan_.buffers, {}, bytes_of);
  FlopcheckBuffer* buffer = held_[largest - plan_.buffers.begin()].get();
  const int64_t piece = std::min(bytes_of(*largest), max_timed_copy_bytes);
  std::vector<char> bytes(piece, 1);
  const double start_s = now_s();
  for (; to_write > 0; to_write -= piece)
    device_.write(buffer, 0, bytes.data(), std::min(piece, to_write));
  for (; to_read > 0; to_read -= piece)
    device_.read(buffer, 0, bytes.data(), std::min(piece, to_read));
  return now_s() - start_s;
}

void Buffers::check_for_stuck_bits() const {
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
                                (at + (wrong - got.begin())) * sizeof pattern, pattern, *wrong));
    }
  }
}

FlopcheckArgument Buffers::output() const {
  return bind({{true, static_cast<int64_t>(outputs_.at(0))}}).front();
}

void Buffers::write(size_t index, int64_t offset, const Words& words) const {
  device_.write(held_[index].get(), offset * plan_.buffers[index].type.bytes, words.data(),
                std::span(words).size_bytes());
}

Words Buffers::read(size_t index, int64_t offset, int64_t count) const {
  const BufferPlan& buffer = plan_.buffers[index];
  // A read that does nothing must not find an earlier, right answer in recycled host memory.
  Words words(word_count(buffer, count), poison_bits);
  device_.read(held_[index].get(), offset * buffer.type.bytes, words.data(),
               std::span(words).size_bytes());
  return words;
}

bool Buffers::guards_intact(size_t index) const {
  return all_poison(read(index, 0, guard_elements)) &&
         all_poison(read(index, guard_elements + plan_.buffers[index].elements, guard_elements));
}

}  // namespace flopcheck
