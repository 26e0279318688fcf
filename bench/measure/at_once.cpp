#include "bench/measure/at_once.hpp"

#include <future>
#include <system_error>
#include <utility>

namespace flopcheck {
namespace {

constexpr std::chrono::milliseconds meanwhile_interval{250};

}  // namespace

bool run_at_once(const std::vector<std::function<void()>>& tasks,
                 const std::function<void()>& meanwhile) {
  std::promise<bool> all_started;
  const std::shared_future<bool> may_run = all_started.get_future();
  std::vector<std::future<void>> threads;
  threads.reserve(tasks.size());
  try {
    for (const auto& task : tasks) {
      threads.push_back(std::async(std::launch::async, [&task, may_run] {
        if (may_run.get()) task();
      }));
    }
  } catch (const std::system_error&) {
    all_started.set_value(false);
    return false;
  }
  all_started.set_value(true);
  for (const std::future<void>& thread : threads) {
    while (thread.wait_for(meanwhile_interval) == std::future_status::timeout) meanwhile();
  }
  for (std::future<void>& thread : threads) thread.get();
  return true;
}

void Gate::Pass::enter(Way way) {
  leave();
  std::unique_lock lock(gate_.mutex_);
  const size_t ticket = gate_.tickets_++;
  gate_.changed_.wait(lock, [&] {
    return gate_.admitted_ == ticket &&
           (gate_.inside_ == 0 || (way == Way::together && gate_.way_ == way));
  });
  ++gate_.admitted_;
  ++gate_.inside_;
  gate_.way_ = way;
  inside_ = true;
  gate_.changed_.notify_all();
}

void Gate::Pass::leave() {
  if (!std::exchange(inside_, false)) return;
  const std::scoped_lock lock(gate_.mutex_);
  --gate_.inside_;
  gate_.changed_.notify_all();
}

}  // namespace flopcheck
