#include "bench/worker/buffers.hpp"

#include <algorithm>
#include <bit>

#include "bench/facts/clock.hpp"

namespace flopcheck {
namespace {

constexpr int64_t copy_elements = 1 << 18;
// Large enough to hide a copy's overhead.
constexpr int64_t max_timed_copy_elements = 1 << 22;
constexpr uint32_t poison_bits = 0x7FC5A5A5;

bool all_poison(std::span<const float> values) {
  return std::ranges::all_of(
      values, [](float value) { return std::bit_cast<uint32_t>(value) == poison_bits; });
}

}  // namespace

Buffers::Buffers(const Plugin& plugin, FlopcheckSession* session, std::vector<BufferPlan> plans)
    : plugin_(plugin), plans_(std::move(plans)) {
  for (size_t index = 0; index < plans_.size(); ++index) {
    const BufferPlan& plan = plans_[index];
    FlopcheckBuffer* buffer = nullptr;
    plugin_.check(plugin_->allocate(session, padded_elements(plan) * sizeof(float), &buffer));
    held_.emplace_back(buffer, plugin_->release_buffer);
    if (plan.role == Role::input) write(index, plan.elements, plan.fill);
    if (plan.role == Role::output) outputs_.push_back(index);
  }
  // Some drivers allocate at the first use. Running out of memory belongs here, not in a launch.
  poison();
}

std::vector<FlopcheckArgument> Buffers::bind(const std::vector<Argument>& arguments) const {
  std::vector<FlopcheckArgument> bound;
  for (const auto& [is_buffer, value] : arguments) {
    if (is_buffer) {
      bound.push_back({held_.at(value).get(), guard_of(plans_.at(value)) * int64_t{sizeof(float)}});
    } else {
      bound.push_back({nullptr, value});
    }
  }
  return bound;
}

void Buffers::poison() const {
  for (size_t index = 0; index < plans_.size(); ++index) {
    if (plans_[index].role == Role::input) continue;
    write(index, padded_elements(plans_[index]), [](int64_t, std::span<float> values) {
      std::ranges::fill(values, std::bit_cast<float>(poison_bits));
    });
  }
}

void Buffers::touch_output() const {
  float value = 0;
  read(outputs_.at(0), 0, {&value, 1});
}

Verification Buffers::verify(const Checker& checker) const {
  bool untouched = true;
  Verification verification = checker([&](size_t output, int64_t offset, std::span<float> values) {
    read(outputs_.at(output), guard_elements + offset, values);
    untouched = untouched && all_poison(values);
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
  const auto largest = std::ranges::max_element(plans_, {}, &BufferPlan::elements);
  FlopcheckBuffer* buffer = held_[largest - plans_.begin()].get();
  std::vector<float> values(std::min(largest->elements, max_timed_copy_elements), 1);
  const auto bytes_at = [&](int64_t done, int64_t total) {
    return std::min(std::ssize(values), total - done) * sizeof(float);
  };
  const double start_s = now_s();
  for (int64_t done = 0; done < written; done += std::ssize(values)) {
    plugin_.check(plugin_->write(buffer, 0, values.data(), bytes_at(done, written)));
  }
  for (int64_t done = 0; done < read; done += std::ssize(values)) {
    plugin_.check(plugin_->read(buffer, 0, values.data(), bytes_at(done, read)));
  }
  return now_s() - start_s;
}

void Buffers::write(size_t index, int64_t elements, const Fill& fill) const {
  std::vector<float> values;
  for (int64_t offset = 0; offset < elements; offset += copy_elements) {
    values.resize(std::min(copy_elements, elements - offset));
    fill(offset, values);
    plugin_.check(plugin_->write(held_[index].get(), offset * sizeof(float), values.data(),
                                 values.size() * sizeof(float)));
  }
}

void Buffers::read(size_t index, int64_t offset, std::span<float> values) const {
  // A read that does nothing must not find an earlier, right answer in recycled host memory.
  std::ranges::fill(values, std::bit_cast<float>(poison_bits));
  plugin_.check(plugin_->read(held_[index].get(), offset * sizeof(float), values.data(),
                              values.size_bytes()));
}

bool Buffers::guards_intact(size_t index) const {
  std::vector<float> bands(2 * guard_elements);
  read(index, 0, std::span(bands).first(guard_elements));
  read(index, guard_elements + plans_[index].elements, std::span(bands).last(guard_elements));
  return all_poison(bands);
}

}  // namespace flopcheck
