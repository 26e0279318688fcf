// The errors of OpenCL and its drivers.
#include "bench/component/known_error.hpp"

namespace flopcheck {
namespace {

constexpr KnownError opencl_error_table[] = {
    {"cl-1001", "OpenCL error -1001, no platform",
     "platform not found|no opencl platform|number of platforms 0",
     "An OpenCL loader is installed, and no driver is registered with it.",
     Fix("install the GPU maker's OpenCL driver, which puts a .icd file into /etc/OpenCL/vendors",
         "install the driver from the GPU's maker, since Windows Update's copy may lack OpenCL"),
     "-1001"},
    {"cl-1", "OpenCL error -1, no device",
     "cl device not found|failed device not found|no opencl device",
     "No OpenCL driver for the GPU is registered, or the one that is has no device of the type "
     "that was asked for.",
     Fix("install the GPU maker's OpenCL driver, and check for its .icd file in "
         "/etc/OpenCL/vendors",
         "install the driver from the GPU's maker, since Windows Update's copy may lack OpenCL"),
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
};

}  // namespace

extern constexpr std::span<const KnownError> opencl_errors = opencl_error_table;

}  // namespace flopcheck
