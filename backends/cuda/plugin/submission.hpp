// Keeps the host's launch latency out of the time of short kernels. A launch costs the host a few
// microseconds, so a GPU that runs shorter kernels would idle between them. Replaying a graph of
// many launches leaves only the GPU's own gap.
#pragma once

#include "backends/cuda/plugin/handles.hpp"

namespace flopcheck::cuda {

class Submission {
 public:
  // Builds the graph if one is worth having and the first step does not hold it yet.
  Submission(std::span<FlopcheckStep* const> steps, uint32_t repeats, CUstream stream);

  void enqueue() const;

 private:
  void enqueue_directly(uint32_t repeats) const;
  Replay capture() const;

  std::vector<Step*> steps_;
  uint32_t repeats_;
  CUstream stream_;
  CUgraphExec replay_ = nullptr;
};

}  // namespace flopcheck::cuda
