#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace flopcheck::cpu {

// Runs numbered tasks on a fixed set of threads, the caller's among them. A thread starts on the
// same tasks in every job, so their data stays in its caches, and then helps the others, so a job
// never waits for a thread that the system has not scheduled.
class ThreadPool {
 public:
  using Task = std::function<void(uint32_t)>;

  explicit ThreadPool(unsigned threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  unsigned size() const { return static_cast<unsigned>(lanes_.size()); }

  // Calls task(0) to task(count - 1) and returns when all have finished. Tasks must not throw.
  void run(uint32_t count, const Task& task);
  // Runs one task on each thread, usually the task with that thread's number, and waits for them.
  void run_on_each(const Task& task);

 private:
  // One thread's unclaimed tasks: the next in the low half, the end in the high half.
  struct alignas(64) Lane {
    std::atomic<uint64_t> range{0};
  };

  void serve(unsigned lane);
  void drain(unsigned first_lane);
  void stop();

  std::vector<Lane> lanes_;
  const Task* task_ = nullptr;
  alignas(64) std::atomic<uint32_t> job_{0};
  alignas(64) std::atomic<uint32_t> unfinished_{0};
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> threads_;
};

}  // namespace flopcheck::cpu
