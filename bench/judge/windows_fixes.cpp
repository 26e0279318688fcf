#include "bench/judge/windows_fixes.hpp"

#include <map>

namespace flopcheck {
namespace {

using Fixes = std::map<std::string_view, std::string_view>;

const Fixes fixes_by_code = {
    {"bad-memory",
     "undo any overclock of the memory, and check its cooling; if it recurs, replace the card, or "
     "for the CPU run Windows Memory Diagnostic"},
    {"no-work",
     "look for the driver's errors in Event Viewer, under Windows Logs > System, and try another "
     "version of the driver"},
    {"driver-crash",
     "read what it printed; if it recurs, install another version of the driver, or uninstall it "
     "if it is not needed"},
    {"driver-hang",
     "restart Windows, and look for the driver's errors in Event Viewer, under Windows Logs > "
     "System; if the driver is only slow, raise --timeout"},
    {"driver-error",
     "restart Windows if the driver was just upgraded; if it recurs, install another version of "
     "the driver, or uninstall it if it is not needed"},
    {"cpu-fallback",
     "install the driver from the GPU's maker, and remove whatever selects a software renderer, "
     "such as CLON12_WARP_IS_HARDWARE=1"},
    {"disk-full", "free some space on the drive that has your user folder"},
    {"worker-killed",
     "run again; if it recurs, see whether a virus scanner ends flopcheck's processes"},
    {"cuda-mps", "unset CUDA_MPS_PIPE_DIRECTORY; Windows has no Multi-Process Service"},
    {"gpu-memory-full",
     "run again when the GPU is free; nvidia-smi or Task Manager lists its programs"},
    {"cuda-devices-hidden",
     "run `Remove-Item Env:CUDA_VISIBLE_DEVICES`, and delete it from the account's environment "
     "variables; or set it to indices or UUIDs separated by commas"},
    {"cuda-start-unsteady",
     "run again; if it recurs, look for the driver's errors in Event Viewer, under Windows Logs > "
     "System, and install the driver again"},
    {"cuda-compute-mode",
     "wait or use another GPU, or run `nvidia-smi --compute-mode=0` as an administrator"},
    {"cuda-calls-rejected",
     "restart Windows; if it stays, go back to the previous driver, with Roll Back Driver in "
     "Device Manager"},
    {"cuda-ptx-rejected", "install NVIDIA's driver again, and choose a clean installation"},
    {"cuda-jit-missing", "install NVIDIA's driver again, and choose a clean installation"},
    {"opencl-driver-blocks-all", "uninstall that driver, or install it again"},
    {"opencl-drivers-clash",
     "uninstall the OpenCL drivers that you do not need, and install the newest of the others"},
    {"opencl-driver-vanishes", "install the driver again, which brings a newer OpenCL.dll"},
    {"system-library-too-old", "install the latest Visual C++ Redistributable"},
    {"cpu-affinity", "start the program without /affinity"},
    {"cpu-governor", "for steadier timings, choose the power mode Best performance"},
    {"heat-not-watched",
     "for an NVIDIA card, burn it through CUDA; watch another maker's with its own monitor"},
    {"gpu-unreached",
     "install the newest driver from the card's maker; if it stays, turn the machine off and on, "
     "and check the card's seating and power cables"},
    {"card-missing",
     "look for the card in Device Manager; turn the machine off and on, and check the card's "
     "seating and power cables"},
    {"speed-fell",
     "check the device's cooling and power, and that a laptop is plugged in; then run again"},
    {"program-symbol-missing", "take the folder with the older copy off PATH, or upgrade it"},
    {"program-stub-library", "delete that copy, so that the program gets the driver's own"},
    {"program-system-too-old",
     "install the latest Visual C++ Redistributable: `winget install "
     "Microsoft.VCRedist.2015+.x64`"},
    {"cuda-libraries-mixed", "keep one installation of it on PATH"},
    {"program-cudnn-too-old", "take the older cuDNN off PATH, or upgrade it"},
};

const Fixes fixes_by_title = {
    {"CUDA error 34, stub library",
     "install NVIDIA's driver, and delete any nvcuda.dll beside the program"},
    {"CUDA error 35, insufficient driver",
     "install NVIDIA's driver or upgrade it, or use a build for an older CUDA"},
    {"CUDA error 46, device unavailable",
     "stop that process or choose another GPU; `nvidia-smi -c DEFAULT`, run as an administrator, "
     "lets processes share it"},
    {"CUDA error 100, no device",
     "run `Remove-Item Env:CUDA_VISIBLE_DEVICES`, take a laptop out of eco mode, and look for the "
     "GPU in Device Manager"},
    {"CUDA error 214, uncorrectable ECC", "restart Windows; if it recurs, replace the card"},
    {"CUDA error 221, no PTX compiler",
     "install NVIDIA's driver again, and choose a clean installation"},
    {"CUDA error 223, compiling disabled",
     "run `Remove-Item Env:CUDA_DISABLE_PTX_JIT, Env:CUDA_DISABLE_JIT`"},
    {"CUDA error 304, a system call failed",
     "try it outside the sandbox or the service, and restart Windows"},
    {"CUDA error 801, not supported",
     "turn that feature off, for PyTorch with `Remove-Item Env:PYTORCH_CUDA_ALLOC_CONF`; Windows "
     "lacks some of CUDA's features, which WSL 2 may have"},
    {"cuBLAS or cuDNN refuses the operation",
     "check the sizes and data types that the program passes, and take any other copy of the "
     "library off PATH"},
    {"CUDA error 719, launch failed",
     "run it with CUDA_LAUNCH_BLOCKING=1 to find the first error, and look for nvlddmkm in Event "
     "Viewer, under Windows Logs > System"},
    {"CUDA error 702, launch timeout",
     "use shorter kernels or a smaller batch size; or raise TdrDelay, in seconds, under "
     "HKLM\\SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers, and restart Windows"},
    {"CUDA error 803, driver mismatch",
     "restart Windows; if it stays, install NVIDIA's driver again"},
    {"CUDA error 999, unknown",
     "restart Windows; if it stays, install NVIDIA's driver again, and look at the GPU in Device "
     "Manager"},
    {"a cuDNN or cuBLAS version mismatch",
     "take the other copy off PATH, or upgrade cuDNN and cuBLAS"},
    {"OpenCL error -1001, no platform",
     "install the driver from the GPU's maker, since Windows Update's copy may lack OpenCL"},
    {"OpenCL error -1, no device",
     "install the driver from the GPU's maker, since Windows Update's copy may lack OpenCL"},
    {"/dev/kfd cannot be opened",
     "install AMD's newest driver and its HIP SDK, and run `Remove-Item Env:HIP_VISIBLE_DEVICES`"},
    {"Vulkan finds no GPU",
     "install the driver from the GPU's maker, since Windows Update's copy may lack Vulkan"},
    {"SYCL finds no GPU", "install Intel's newest graphics driver"},
    {"libcuda cannot be loaded",
     "install NVIDIA's driver, which brings nvcuda.dll; for another maker's GPU, install a build "
     "for that"},
    {"TensorFlow lacks GPU libraries",
     "install the CUDA and cuDNN that this TensorFlow names, and add their bin folders to PATH; "
     "`flopcheck doctor --for ENVIRONMENT` gives the command"},
    {"cuDNN cannot be loaded",
     "install that major version of cuDNN and add its bin folder to PATH, or upgrade the program"},
    {"nvidia-smi cannot reach the driver",
     "look at the GPU in Device Manager, take a laptop out of eco mode, and install NVIDIA's "
     "driver again"},
    {"nvidia-smi finds no GPU",
     "look at the GPU in Device Manager, take a laptop out of eco mode, and install NVIDIA's "
     "driver again"},
    {"a GPU hung and was reset",
     "use a smaller batch size, upgrade the driver, and undo any overclock"},
    {"permission is denied", "run it as an administrator, and take a laptop out of eco mode"},
    {"profiling is for administrators",
     "profile as an administrator, or allow it to all users in NVIDIA's control panel"},
    {"a crash",
     "see whether a driver crashes in the findings below; if none does, run the program under a "
     "debugger"},
    {"a hang",
     "see the findings below, and look for the driver's errors in Event Viewer, under Windows Logs "
     "> System"},
    {"a device is listed twice",
     "delete the older entry under HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors"},
    {"unsteady timings", "stop the other work, and choose the power mode Best performance"},
    {"JAX has no CUDA plugin", "JAX has no GPU build for Windows itself; run it under WSL 2"},
    {"XLA cannot find the CUDA toolkit",
     "install the toolkit, and set XLA_FLAGS=--xla_gpu_cuda_data_dir= to its folder"},
    {"ONNX Runtime has no CUDA provider",
     "run `pip uninstall -y onnxruntime onnxruntime-gpu; pip install onnxruntime-gpu`"},
    {"Triton has no C compiler", "install Microsoft's C++ Build Tools, or name a compiler in CC"},
    {"the host compiler does not fit nvcc",
     "install an older Visual Studio and name its cl.exe with -ccbin, or install a newer toolkit"},
};

}  // namespace

std::string_view fix_of(const FindingKind& kind, System system) {
  const auto own = fixes_by_code.find(kind.code);
  return system == System::windows && own != fixes_by_code.end() ? own->second : kind.fix;
}

void give_windows_fix(Finding& finding) {
  const auto own = fixes_by_code.find(finding.code);
  if (own != fixes_by_code.end() && finding.fix == make_finding(finding.code, "", "", "").fix)
    finding.fix = own->second;
  for (Finding& symptom : finding.symptoms) give_windows_fix(symptom);
}

void give_windows_fix(FoundError& error) {
  if (const auto own = fixes_by_title.find(error.title); own != fixes_by_title.end())
    error.fix = own->second;
}

}  // namespace flopcheck
