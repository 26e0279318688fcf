// Threads that each supervise their own workers. A worker ends with the thread that started it.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace flopcheck {

// Runs each task in a thread of its own, and `meanwhile` again and again in this one until all have
// ended. Then it throws what the first of them threw. False, with nothing run, if the system
// refuses that many threads.
bool run_at_once(
    const std::vector<std::function<void()>>& tasks,
    const std::function<void()>& meanwhile = [] {});

// Lets threads work together, or one alone, in the order in which they ask. So threads that have
// each waited to be alone go on together afterwards.
class Gate {
 public:
  enum class Way { together, alone };

  // One thread's place at the gate.
  class Pass {
   public:
    explicit Pass(Gate& gate) : gate_(gate) {}
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() { leave(); }

    // Leaves, and queues up again.
    void enter(Way way);

   private:
    void leave();

    Gate& gate_;
    bool inside_ = false;
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t tickets_ = 0;
  size_t admitted_ = 0;
  size_t inside_ = 0;
  Way way_ = Way::together;
};

}  // namespace flopcheck
