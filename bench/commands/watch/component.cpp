// The findings about a job.
#include "bench/component/component.hpp"

namespace flopcheck {
namespace {

constexpr FindingKind job_table[] = {
    {"job-on-cpu", Effect::fail, nullptr, "",
     "A job computes on the CPU and has no GPU. It is a `note` if the machine has none, the job "
     "did not try to reach one, and --expect gpu was not given.",
     "check that the program asks for the GPU, with an option such as --device; if it is only "
     "preparing its data, watch it for longer"},
    {"job-gpu-idle", Effect::warn, nullptr, "",
     "A job holds a GPU and does not use it. It is inconclusive with --expect gpu, and if "
     "the job has left the GPU for the CPU.",
     "check that the model and its data are moved to the GPU; if the job is loading, saving or "
     "waiting for requests, watch it for longer"},
    {"job-partly-on-cpu", Effect::warn, nullptr, "",
     "A job uses its GPU, and computes on the CPU alone for a third of the time or more. If that "
     "is most of the time, it is inconclusive with --expect gpu.",
     "find the part of the program that runs on the CPU; if that is loading or saving, watch it "
     "for longer"},
    {"job-starved", Effect::warn, nullptr, "",
     "A job mostly waits for the workers of PyTorch's DataLoader.",
     "raise num_workers if there are free CPUs, prepare the data beforehand, or put it on a faster "
     "disk"},
    {"job-unknown", Effect::inconclusive, nullptr, "",
     "The evidence does not show where a job computes.",
     "watch it for longer, while it is at work"},
};

}  // namespace

Component watch_component() {
  return {.topics = {{1030, "Jobs", job_table}}};
}

}  // namespace flopcheck
