// The errors of OpenCL, ROCm, Intel's runtimes and Vulkan.
#include "bench/component/known_error.hpp"

namespace flopcheck {
namespace {

constexpr KnownError other_api_error_table[] = {
    {"cl-1001", "OpenCL error -1001, no platform",
     "platform not found|no opencl platform|number of platforms 0",
     "An OpenCL loader is installed, and no driver is registered with it.",
     "install the GPU maker's OpenCL driver, which puts a .icd file into /etc/OpenCL/vendors",
     "-1001"},
    {"cl-1", "OpenCL error -1, no device",
     "cl device not found|failed device not found|no opencl device",
     "No OpenCL driver for the GPU is registered, or the one that is has no device of the type "
     "that was asked for.",
     "install the GPU maker's OpenCL driver, and check for its .icd file in /etc/OpenCL/vendors",
     "-1"},
    {"2", "OpenCL error -4, out of memory", "mem object allocation failure|cl invalid buffer size",
     memory_cause, memory_fix, "-4"},
    {"cl-5", "OpenCL errors -5 and -6, out of resources",
     "cl out of resources|cl out of host memory|failed: out of resources",
     "The device has too little free memory or too few registers for the launch. NVIDIA's driver "
     "also says this when a kernel reads out of bounds.",
     "use smaller buffers or a smaller work-group size, and check the kernel's indices", "-5 -6"},
    {"cl-11", "OpenCL error -11, a kernel does not build", "build program failure",
     "The driver's compiler refused the kernel: it uses something that this device lacks, or the "
     "driver's installation is incomplete.",
     "read the build log that follows the error; if no kernel builds, reinstall the driver", "-11"},
    {"cl-54", "OpenCL error -54, work-group size", "invalid work group size",
     "The work-group is larger than this device allows, or does not divide the global size.",
     "use a smaller work-group size, or let the driver choose one", "-54"},
    {"llvm-clash", "an LLVM option is registered twice",
     "registered more than once|inconsistency in registered commandline",
     "Two drivers or libraries in one process each bring their own LLVM.",
     "register only one of those OpenCL drivers, or install builds that share one LLVM"},
    {"unknown-cpu", "an unknown target CPU", "unknown target cpu",
     "The LLVM inside pocl is older than this CPU.", "install a newer pocl"},
    {"kfd", "/dev/kfd cannot be opened",
     "/dev/kfd|rock module is not loaded|no hip gpus are available|hip error no device|"
     "no rocm-capable device",
     "ROCm finds no GPU: /dev/kfd is missing or closed to this user, the amdgpu module is not "
     "loaded, or a variable hides the GPU.",
     "join the groups render and video; start a container with --device /dev/kfd --device "
     "/dev/dri; unset HIP_VISIBLE_DEVICES",
     "", Exactness::general},
    {"kfd", "ROCm is out of resources", "hsa status error out of resources",
     "As ROCm starts, this means that /dev/kfd is missing or closed to this user. Later on, the "
     "GPU's memory or its queues are used up.",
     "join the groups render and video, and give a container --device /dev/kfd --device /dev/dri; "
     "otherwise stop other programs on the GPU"},
    {"miopen", "MIOpen fails",
     "miopenstatusinternalerror|miopenstatusunknownerror|miopen error & database",
     "MIOpen cannot use its cache of kernels, or cannot compile one for this GPU.",
     "remove ~/.cache/miopen and ~/.config/miopen, or set MIOPEN_USER_DB_PATH to a local folder "
     "that you may write to"},
    {"amd-code", "ROCm has no code for the GPU",
     "hip & invalid device function|rocm & invalid device function|"
     "hip error no binary for gpu|hip & no kernel image|tensilelibrary|"
     "rocblas error & gpu arch|amdgpu is not supported|hsa status error invalid isa|"
     "no compatible code objects|hip error invalid image|unable to find code object",
     "This build, or its rocBLAS, has no kernels for the GPU's gfx target.",
     "install a build that includes that target; until then HSA_OVERRIDE_GFX_VERSION often works: "
     "10.3.0 for gfx103x, and 11.0.0 for gfx11xx"},
    {"atomics", "a slot without PCIe atomics", "pci rejects atomics|pcie atomic",
     "ROCm needs PCIe atomics for this card, and its slot or bridge has none.",
     "move the card to a slot that is wired to the CPU"},
    {"hsa-fault", "a memory fault under ROCm",
     "memory access fault by gpu|hsa status error memory|amdgpu & page fault",
     "GPU code used an invalid address. Code for another gfx target does that, as does a bug of "
     "the program or of the GPU's firmware.",
     "unset HSA_OVERRIDE_GFX_VERSION or correct it, hide an integrated GPU with "
     "HIP_VISIBLE_DEVICES, and upgrade the kernel and its firmware"},
    {"small-bar", "a small BAR", "small bar|resizable bar not detected",
     "Resizable BAR is off, so the CPU reaches only a part of the card's memory, and Intel's "
     "runtime may refuse the card.",
     "turn on Above 4G Decoding and Resizable BAR in the firmware"},
    {"sycl", "SYCL finds no GPU",
     "no device of requested type|ze result error uninitialized|xpu device count is zero|"
     "no xpu devices|pi error device not found|ur result error device not|"
     "can't initialize level zero",
     "SYCL sees no Intel GPU: the Level Zero driver is missing or too old for the card, /dev/dri "
     "is closed to this user, or ONEAPI_DEVICE_SELECTOR hides it.",
     "install Intel's compute runtime with Level Zero (libze-intel-gpu1), join the group render, "
     "and check with sycl-ls"},
    {"vulkan", "NVIDIA's Vulkan driver cannot start",
     "could not get vkcreateinstance|libglx_nvidia & cannot open",
     "The manifest of NVIDIA's Vulkan driver is there, and libraries or device files that the "
     "driver needs are not.",
     "in a container, add graphics to NVIDIA_DRIVER_CAPABILITIES and install libegl1 and libxext6; "
     "otherwise reinstall the driver"},
    {"vulkan", "Vulkan finds no GPU",
     "error incompatible driver|found no drivers|ggml_vulkan: no devices found|"
     "failed to detect any valid gpus|vkcreateinstance failed|lavapipe is not a conformant|"
     "vk & error initialization failed|cannot create vulkan instance",
     "No Vulkan driver for the GPU is installed or visible, so Vulkan fails or computes on the CPU "
     "with llvmpipe.",
     "install the GPU's Vulkan driver; in a container with an NVIDIA GPU, add graphics to "
     "NVIDIA_DRIVER_CAPABILITIES",
     "", Exactness::general},
    {"2", "Vulkan or Level Zero is out of memory",
     "out of device memory|error out of pool memory|vkallocatememory failed|"
     "device memory allocation of size & failed",
     memory_cause, memory_fix},
};

}  // namespace

std::span<const KnownError> other_api_errors() {
  return other_api_error_table;
}

}  // namespace flopcheck
