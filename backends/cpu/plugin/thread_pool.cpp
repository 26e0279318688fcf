#include "backends/cpu/plugin/thread_pool.hpp"

#include <latch>

#include "bench/os/clock.hpp"

namespace flopcheck::cpu {
namespace {

// Long enough to bridge the gap between two launches, and short beside a slice.
constexpr double spin_s = 300e-6;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

void await_change(const std::atomic<uint32_t>& value, uint32_t old) {
  const double give_up_s = now_s() + spin_s;
  for (unsigned spins = 1; value.load() == old; ++spins) {
    relax();
    if (spins % 64 == 0 && now_s() > give_up_s) value.wait(old);
  }
}

}  // namespace

ThreadPool::ThreadPool(unsigned threads) : lanes_(threads) {
  try {
    for (unsigned lane = 1; lane < threads; ++lane) {
      threads_.emplace_back(&ThreadPool::serve, this, lane);
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() {
  stop();
}

void ThreadPool::stop() {
  stopping_ = true;
  ++job_;
  job_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(uint32_t count, const Task& task) {
  if (count == 1) {
    task(0);
    return;
  }
  task_ = &task;
  unfinished_ = count;
  const auto start_of = [&](uint64_t lane) { return (lane * count + size() - 1) / size(); };
  for (unsigned lane = 0; lane < size(); ++lane) {
    lanes_[lane].range.store(start_of(lane + 1) << 32U | start_of(lane), std::memory_order_release);
  }
  ++job_;
  job_.notify_all();
  drain(0);
  for (uint32_t left = unfinished_; left != 0; left = unfinished_) await_change(unfinished_, left);
}

void ThreadPool::run_on_each(const Task& task) {
  // No thread is free to take another's task until each has taken its own.
  std::latch started(size());
  run(size(), [&](uint32_t lane) {
    started.arrive_and_wait();
    task(lane);
  });
}

void ThreadPool::serve(unsigned lane) {
  for (uint32_t seen = 0;;) {
    await_change(job_, seen);
    seen = job_;
    if (stopping_) return;
    drain(lane);
  }
}

// task_ is read only after a task has been claimed, and a job outlives its claimed tasks.
void ThreadPool::drain(unsigned first_lane) {
  for (unsigned offset = 0; offset < size(); ++offset) {
    std::atomic<uint64_t>& range = lanes_[(first_lane + offset) % size()].range;
    for (uint64_t seen = range; static_cast<uint32_t>(seen) < seen >> 32U; seen = range) {
      if (!range.compare_exchange_weak(seen, seen + 1)) continue;
      (*task_)(static_cast<uint32_t>(seen));
      if (--unfinished_ == 0) unfinished_.notify_all();
    }
  }
}

}  // namespace flopcheck::cpu
