// A card's memory errors, and the Multi-Process Service.
#include "backends/cuda/doctor/state.hpp"

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "backends/cuda/doctor/facts.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

Diagnoses mps_failure(const Run& run) {
  Diagnoses found = obstructed(run, "cuda-mps");
  for (const int code : {cuda_mps_connection_failed, cuda_mps_call_failed}) {
    const std::string summary = "CUDA cannot talk to the MPS server";
    const std::string setting = join(settings(run, {"CUDA_MPS_PIPE_DIRECTORY"}), "");
    const auto rows = rows_with_code(run, "cuda", code);
    if (cuda_start(run).status == code) return {stops_cuda(run, summary, setting)};
    if (!rows.empty()) found.push_back(cause_of(rows, cuda_subject, summary));
  }
  return found;
}

Diagnoses ecc_errors(const Run& run) {
  Diagnoses found;
  const auto rows = rows_with_code(run, "cuda", cuda_ecc_uncorrectable);
  for (const FailedRow& row : rows) {
    const Device& device = row.device.device;
    found.push_back(
        cause_of({row}, device, device_label(device) + " has an uncorrectable memory error"));
  }
  for (const NvidiaGpu& gpu : nvml_start(run).gpus) {
    const auto is_this_card = [&](const FailedRow& row) {
      return row.device.device.pci_address == gpu.address;
    };
    if (std::ranges::any_of(rows, is_this_card)) continue;
    const std::string card = "the GPU at " + gpu.address;
    const std::string count = "NVML counts " + counted(gpu.ecc_errors, "uncorrected error") +
                              " since the driver was loaded";
    if (gpu.remap_failed) {
      found.push_back({card_at(gpu.address), card + " could not replace a faulty row of its memory",
                       count, "replace the card"});
    } else if (gpu.remap_pending) {
      found.push_back({card_at(gpu.address),
                       card + " has faulty memory that it will replace at its next reset", count,
                       "", Effect::inconclusive});
    } else if (gpu.ecc_errors > 0) {
      found.push_back({card_at(gpu.address), card + " has had memory errors, and has recovered",
                       count, "", Effect::note});
    }
  }
  return found;
}

constexpr FindingKind cuda_mps_table[] = {
    {"cuda-mps", Effect::fail, mps_failure, "mps",
     "CUDA cannot reach the Multi-Process Service. If that is only busy, this is inconclusive.",
     Fix("see control.log and server.log in /var/log/nvidia-mps; check that "
         "CUDA_MPS_PIPE_DIRECTORY is the server's and that no other user holds it, or stop it with "
         "`echo quit | nvidia-cuda-mps-control`",
         "unset CUDA_MPS_PIPE_DIRECTORY; Windows has no Multi-Process Service"),
     std::nullopt, Condition::busy},
};

constexpr FindingKind cuda_memory_table[] = {
    {"gpu-memory-errors", Effect::fail, ecc_errors, "214",
     "A GPU's memory has uncorrectable errors. A pending repair is inconclusive, and errors that "
     "it has recovered from are a `note`.",
     "reset the GPU or reboot, and replace the card if it happens again", Claim::right},
};

}  // namespace

extern constexpr Topic cuda_mps_topic = {11, "CUDA's Multi-Process Service", cuda_mps_table};
extern constexpr Topic cuda_memory_topic = {131, "A GPU's memory", cuda_memory_table};

}  // namespace flopcheck
