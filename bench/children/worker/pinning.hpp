// After an idle spell Linux often leaves two busy threads on one core for a whole slice. Pinning
// them cures that. It changes no driver setting and never widens a thread's affinity mask.
#pragma once

#include <functional>
#include <map>
#include <vector>

namespace flopcheck {

class Pinning {
 public:
  Pinning() = default;
  Pinning(const Pinning&) = delete;
  Pinning& operator=(const Pinning&) = delete;
  ~Pinning() { release(); }

  // Runs `work`, then gives each thread that was busy in it a CPU of its own. With CPUs to spare it
  // pins nothing: the system knows better than we do which of them are free.
  void follow(const std::function<void()>& work);

 private:
  void release();

  std::map<int, std::vector<int>> former_masks_;  // By thread id.
};

}  // namespace flopcheck
