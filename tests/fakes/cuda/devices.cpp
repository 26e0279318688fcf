// Initialisation, devices and contexts.
#include <fcntl.h>
#ifndef _WIN32
#include <sys/file.h>
#endif

#include <cstdio>

#include "bench/os/variables.hpp"
#include "tests/fakes/cuda/driver.hpp"

using namespace fake;

namespace {

std::map<int, CUctx_st> primary_contexts;

int architecture_of(CUdevice device) {
  const std::vector<int> all = architectures();
  require(device >= 0 && device < static_cast<int>(all.size()), CUDA_ERROR_INVALID_DEVICE);
  return all[device];
}

CUctx_st& primary(CUdevice device) {
  architecture_of(device);
  primary_contexts[device].device = device;
  return primary_contexts[device];
}

CUresult write_uuid(const char* name, CUuuid* uuid, CUdevice device, char first_byte) {
  return call(name, [&] {
    architecture_of(device);
    for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(0x11 * i);
    uuid->bytes[0] = first_byte;
    uuid->bytes[14] = static_cast<char>(batch());
    uuid->bytes[15] = static_cast<char>(device);
  });
}

// Without persistence mode, the driver starts anew whenever no other process has it open. Each such
// start adds a line to the file, and takes seconds, as a real one does.
void note_cold_start() {
#ifndef _WIN32
  const std::string path = flopcheck::environment_text("FAKE_CUDA_STARTS");
  if (path.empty()) return;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const bool cold = flock(file, LOCK_EX | LOCK_NB) == 0;
  flock(file, LOCK_SH);
  if (!cold) return;
  dprintf(file, "%d\n", getpid());
  sleep(2);
#endif
}

// The system's real cuBLAS cannot start on this driver, so it is hidden unless a test asks for one.
void hide_systems_cublas() {
  for (const std::string& folder :
       flopcheck::split(flopcheck::environment_text("LD_LIBRARY_PATH"), ":")) {
    if (!flopcheck::list_matching(folder, "*cublas*").empty()) return;
  }
  if (!flopcheck::environment_text("FLOPCHECK_CUBLAS").empty()) return;
  static const flopcheck::ScopedVariables hidden(
      flopcheck::Properties{{"FLOPCHECK_CUBLAS", "/none"}});
}

}  // namespace

CUresult cuInit(unsigned flags) {
  if (const int code = injected("cuInit")) return static_cast<CUresult>(code);
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  if (visible_cards().empty()) return CUDA_ERROR_NO_DEVICE;
  if (initialised_in == 0) {
    initialised_in = getpid();
    note_cold_start();
    hide_systems_cublas();
  }
  return initialised_in == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDriverGetVersion(int* version) {
  *version = static_cast<int>(setting("FAKE_CUDA_API", CUDA_VERSION));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return call(__func__, [&] { *count = static_cast<int>(visible_cards().size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, [&] {
    const std::vector<int> cards = visible_cards();
    require(ordinal >= 0 && ordinal < std::ssize(cards), CUDA_ERROR_INVALID_DEVICE);
    *device = primary(cards[ordinal]).device;
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return call(__func__, [&] {
    architecture_of(device);
    std::snprintf(name, length, "%s", card_name(device).c_str());
  });
}

// The first version gives the card's UUID, and the second that of a MIG instance if there is one.
#undef cuDeviceGetUuid
extern "C" __attribute__((visibility("default"))) CUresult cuDeviceGetUuid(CUuuid* uuid,
                                                                           CUdevice device) {
  return write_uuid(__func__, uuid, device, 0);
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return write_uuid(__func__, uuid, device, static_cast<char>(setting("FAKE_CUDA_MIG", 0)));
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return call(__func__, [&] {
    architecture_of(device);
    *bytes = static_cast<size_t>(setting("FAKE_CUDA_MEMORY_MIB", 1024)) << 20U;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call(__func__, [&] {
    const int architecture = architecture_of(device);
    // These clocks give the imagined speeds. A byte of memory takes as long as four operations.
    const double gflops = setting_for(device, "FAKE_CUDA_GFLOPS", 2);
    const double fitting_mhz = gflops * 1000 / (4 * (architecture > 80 ? 128 : 64) * 2);
    constexpr double bus_bits = 32;
    const std::map<CUdevice_attribute, double> known = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, architecture / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, architecture % 10},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, setting("FAKE_CUDA_THREADS", 1024)},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, setting("FAKE_CUDA_SHARED_BYTES", 49152)},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000 * setting("FAKE_CUDA_CLOCK_MHZ", fitting_mhz)},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, bus_bits},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, gflops / 4 * 1e6 / (2 * bus_bits / 8)},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
         setting("FAKE_CUDA_COHERENT", 0)},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, setting("FAKE_CUDA_MODE", 0)},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, setting("FAKE_CUDA_INTEGRATED", 0)},
        {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0},
        {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, pci_bus(device)},
        {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0},
        // TensorFlow asks for these before it looks for its libraries.
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 65536},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32}};
    require(known.contains(attribute));
    *value = static_cast<int>(known.at(attribute));
  });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return call(__func__, [&] {
    require((flags & ~unsigned{CU_CTX_FLAGS_MASK}) == 0);
    primary(device).flags = flags;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call(__func__, [&] {
    require(device != setting("FAKE_CUDA_BROKEN", -1), CUDA_ERROR_ECC_UNCORRECTABLE);
    const double mode = setting("FAKE_CUDA_MODE", 0);
    require(
        mode != int{CU_COMPUTEMODE_PROHIBITED} && (mode != int{CU_COMPUTEMODE_EXCLUSIVE_PROCESS} ||
                                                   setting_for(device, "FAKE_CUDA_OTHERS", 0) == 0),
        CUDA_ERROR_DEVICE_UNAVAILABLE);
    *context = &primary(device);
    ++(*context)->references;
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return call(__func__, [&] {
    CUctx_st& context = primary(device);
    require(context.references > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--context.references > 0) return;
    context = {.device = device, .flags = context.flags};
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, [&] { current = context; });
}

CUresult cuCtxSynchronize() {
  return call_in_context(__func__, [] {
    if (is_removed("cuCtxSynchronize")) return;
    await(current->busy_until_s);
    complete_all(current);
  });
}
