#include "backends/cuda/plugin/submission.hpp"

namespace flopcheck::cuda {
namespace {

// Enough launches to outlast the host's call even if each is empty.
constexpr uint32_t batch_repeats = 32;

}  // namespace

Submission::Submission(std::span<FlopcheckStep* const> steps, uint32_t repeats, CUstream stream)
    : repeats_(repeats), stream_(stream) {
  for (FlopcheckStep* step : steps) steps_.push_back(static_cast<Step*>(step));
  if (repeats < batch_repeats || !std::ranges::all_of(steps_, &Step::capturable)) return;
  Step& holder = *steps_.front();
  if (holder.replayed_steps != steps_) {
    holder.replay = capture();
    holder.replayed_steps = steps_;
  }
  replay_ = holder.replay.get();
}

void Submission::enqueue() const {
  const uint32_t batches = replay_ == nullptr ? 0 : repeats_ / batch_repeats;
  for (uint32_t batch = 0; batch < batches; ++batch) compute_api().launch_graph(replay_, stream_);
  enqueue_directly(repeats_ - batches * batch_repeats);
}

void Submission::enqueue_directly(uint32_t repeats) const {
  for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
    for (Step* step : steps_) step->enqueue();
  }
}

// Null if the driver or a library declines. A real fault will show again in the direct launches.
Replay Submission::capture() const {
  const ComputeApi& api = compute_api();
  const auto instantiate =
      api.library.find<PFN_cuGraphInstantiateWithFlags_v11040>("cuGraphInstantiateWithFlags");
  if (instantiate == nullptr ||
      api.begin_capture.unchecked(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) != CUDA_SUCCESS) {
    return {};
  }
  bool complete = true;
  try {
    enqueue_directly(batch_repeats);
  } catch (const kit::Failure&) {
    complete = false;
  }
  CUgraph captured = nullptr;
  if (api.end_capture.unchecked(stream_, &captured) != CUDA_SUCCESS) return {};
  const Graph graph(captured);
  CUgraphExec replay = nullptr;
  return Replay(complete && instantiate(&replay, graph.get(), 0) == CUDA_SUCCESS ? replay
                                                                                 : nullptr);
}

}  // namespace flopcheck::cuda
