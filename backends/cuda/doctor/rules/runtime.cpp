// Why a GPU that CUDA lists does not do the work.
#include "backends/cuda/doctor/cuda_errors.hpp"

#include "backends/cuda/doctor/facts.hpp"
#include "backends/cuda/doctor/state.hpp"
#include "bench/base/shell.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

// One diagnosis for all the devices that met this error.
Diagnoses from_error(const Run& run, int code, const std::string& summary) {
  const auto rows = rows_with_code(run, "cuda", code);
  if (rows.empty()) return {};
  return {cause_of(rows, rows.size() == 1 ? rows[0].device.device : cuda_subject, summary)};
}

Diagnoses start_unsteady(const Run& run) {
  const NvidiaStart& start = cuda_start(run);
  if (!is_fault(start.outcome) || devices_of(run.inventory, "cuda").empty()) return {};
  return {{.subject = cuda_subject,
           .summary = "CUDA started in one process and not in another",
           .evidence = cuda_start_text(start),
           .effect = unless(start.outcome == Outcome::crashed, Effect::inconclusive)}};
}

Diagnoses compute_mode(const DeviceRun& device, const Run& run) {
  const std::vector<NvidiaGpu>& gpus = cuda_start(run).gpus;
  const auto gpu = std::ranges::find(gpus, device.device.pci_address, &NvidiaGpu::address);
  if (device.verified || device.results.empty() || gpu == gpus.end()) return {};
  const bool prohibited = gpu->compute_mode == mode_prohibited;
  if (!prohibited && (gpu->compute_mode != mode_exclusive || has_fault(device))) return {};
  return {{.subject = device.device,
           .summary = device_label(device.device) + (prohibited ? " does not allow compute programs"
                                                                : " is in use by another process"),
           .evidence = (prohibited ? "its compute mode is prohibited; "
                                   : "its compute mode is exclusive; ") +
                       device.results.front().detail,
           .effect = unless(prohibited, Effect::inconclusive),
           .disables = {device.device}}};
}

Diagnoses calls_rejected(const Run& run) {
  std::string release = cuda_library_release(run);
  // Under Windows and WSL, only NVML tells.
  for (const Device& device : devices_of(run.inventory)) {
    if (release.empty() && device.backend == "cuda") release = device.driver_version;
  }
  Diagnoses found =
      from_error(run, cuda_invalid_value,
                 trim("driver " + release) + " lists its GPUs, but cannot run anything on them");
  // A driver that did other work rejects only something about that one case.
  for (const FailedRow& row : rows_with_code(run, "cuda", cuda_invalid_value)) {
    if (row.device.verified) return {};
  }
  for (Diagnosis& cause : found) cause.likely = true;
  return found;
}

Diagnoses ptx_rejected(const Run& run) {
  return from_error(run, cuda_invalid_ptx, "the driver cannot compile valid PTX");
}

Diagnoses jit_missing(const Run& run) {
  return from_error(run, cuda_jit_not_found, "the driver's PTX compiler is not installed");
}

Diagnoses jit_settings(const Run& run) {
  if (cuda_start(run).gpus.empty()) return {};
  const auto is_on = [&](const char* name) { return variable(run, name) == "1"; };
  Diagnoses found;
  const auto add = [&](const char* name, const char* summary, Effect effect) {
    found.push_back({cuda_subject, summary, settings(run, {name}).front(),
                     unset_command({name}, system_of(run.machine)), effect});
  };
  for (const char* name : {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"}) {
    if (is_on(name))
      add(name, "every CUDA program compiles its kernels again, which can take minutes",
          Effect::warn);
  }
  for (const char* name : {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
    if (is_on(name)) add(name, "programs that have only PTX for this GPU cannot run", Effect::warn);
  }
  // A framework's compiled kernels take several hundred megabytes.
  constexpr double small_cache_bytes = 256 << 20;
  const char* forgets = "what the driver compiles from PTX is not kept for the next start";
  const auto size = parse_number(variable(run, "CUDA_CACHE_MAXSIZE").value_or(""));
  if (is_on("CUDA_CACHE_DISABLE")) {
    add("CUDA_CACHE_DISABLE", forgets, Effect::note);
  } else if (size && *size < small_cache_bytes) {
    add("CUDA_CACHE_MAXSIZE", forgets, Effect::note);
  } else if (!cuda_facts(run).unwritable_jit_cache.empty()) {
    found.push_back(
        {cuda_subject, forgets, cuda_facts(run).unwritable_jit_cache + " cannot be written",
         "set CUDA_CACHE_PATH to a permanent folder that this user may write", Effect::note});
  }
  return found;
}

constexpr FindingKind cuda_runtime_table[] = {
    {"cuda-start-unsteady", Effect::fail, start_unsteady, "crash hang",
     "Starting CUDA crashed one process and worked in another. If it only hung, this is "
     "inconclusive.",
     Fix("run again; if it recurs, look for an Xid in the kernel log, and turn on persistence mode",
         "run again; if it recurs, look for the driver's errors in Event Viewer, under Windows "
         "Logs > System, and install the driver again")},
    {"cuda-compute-mode", Effect::fail, for_devices<compute_mode>, "46",
     "A GPU's compute mode is prohibited. If it is exclusive and another process has it, this is "
     "inconclusive.",
     Fix("wait or use another GPU, or run `nvidia-smi --compute-mode=0` as root",
         "wait or use another GPU, or run `nvidia-smi --compute-mode=0` as an administrator"),
     std::nullopt, Condition::busy},
    {"cuda-calls-rejected", Effect::fail, calls_rejected, "1",
     "The driver lists its GPUs and answers the first real call with \"invalid argument\".",
     Fix("reboot, in case the upgrade has not taken full effect; if it stays, go back to the "
         "previous driver release",
         "restart Windows; if it stays, go back to the previous driver, with Roll Back Driver in "
         "Device Manager")},
    {"cuda-ptx-rejected", Effect::fail, ptx_rejected, "218",
     "The driver rejects PTX that is valid for this GPU.",
     Fix("reinstall the driver, so that libnvidia-ptxjitcompiler has libcuda's version",
         "install NVIDIA's driver again, and choose a clean installation")},
    {"cuda-jit-missing", Effect::fail, jit_missing, "221",
     "The driver lacks its PTX compiler, so only programs with machine code for this GPU run.",
     Fix("install the driver's libnvidia-ptxjitcompiler.so.1, or pass it into the container",
         "install NVIDIA's driver again, and choose a clean installation")},
    {"cuda-jit-settings", Effect::warn, jit_settings, "223 slow-start",
     "A variable forces or forbids compiling PTX. A cache that is off, small or unwritable is a "
     "`note`.",
     "unset the variable, and give the cache a permanent, writable folder"},
    {"cuda-after-fork", Effect::note, nullptr, "3 fork",
     "A process that was forked after CUDA had started cannot use it. Only `--explain` names this, "
     "as it leaves no trace on the machine.",
     "start workers by spawn or exec, or fork before the first CUDA call"},
};

}  // namespace

extern constexpr Topic cuda_runtime_topic = {60, "CUDA calls", cuda_runtime_table};

}  // namespace flopcheck
