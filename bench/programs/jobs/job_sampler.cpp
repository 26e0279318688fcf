#include "bench/programs/jobs/job_sampler.hpp"

#include "bench/children/protocol.hpp"
#include "bench/vendors/nvidia/stored.hpp"

namespace flopcheck {
namespace {

constexpr double usual_pause_s = 1;
constexpr double min_pause_s = 0.25;
// Of one core. A job with very many processes or files is looked at less often.
constexpr double max_sampling_share = 0.005;
// Of the time watched so far. What a job does after its last sample is never seen.
constexpr double max_unseen_share = 0.25;
// NVML takes some seconds to start on a node with many GPUs.
constexpr double nvml_timeout_s = 10;

// Some drivers give the id of the thread that started CUDA.
void map_threads_to_processes(JobSample& sample) {
  const auto name = [&](int& id) {
    const std::optional<int> process = process_of_thread(id);
    if (!process) sample.unknown_ids.insert(id);
    id = process.value_or(id);
  };
  for (CardUse& card : sample.nvidia) {
    if (card.holders) std::ranges::for_each(*card.holders, name);
    std::ranges::for_each(card.mps_clients, name);
    if (card.shares) std::ranges::for_each(*card.shares, name, &ProcessShare::pid);
  }
}

}  // namespace

double pause_after_sample_s(double watched_s, double cost_s) {
  return std::clamp(max_unseen_share * watched_s, min_pause_s,
                    std::max(usual_pause_s, cost_s / max_sampling_share));
}

JobSample JobSampler::sample() {
  const double start_cpu_s = process_cpu_s();
  JobSample sample = tree_.sample();
  // Ask NVML only if the job has NVIDIA's driver, since asking wakes a laptop's sleeping GPU.
  if (std::ranges::any_of(sample.processes, [](const JobProcess& process) {
        return process.has_libcuda || has_node(process, "/dev/nvidia");
      }))
    sample.nvidia = ask_nvml();
  map_threads_to_processes(sample);
  due_s_ = now_s() + pause_after_sample_s(now_s() - start_s_, process_cpu_s() - start_cpu_s);
  return sample;
}

std::vector<CardUse> JobSampler::ask_nvml() try {
  if (nvml_failed_) return {};
  Child& child = nvml_ ? *nvml_ : nvml_.emplace("flopcheck-scout");
  child.tell(json_line({{"op", "use"}}));
  return from_stored<std::vector<CardUse>>(
      RawJson::parse(child.answer(nvml_timeout_s)).at("reply"));
} catch (const std::exception&) {  // The job's use of the GPU is then unknown.
  nvml_failed_ = true;
  return {};
}

}  // namespace flopcheck
