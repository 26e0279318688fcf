// Starts CUDA as a program would. It creates no context, so it takes nobody's GPU. The test
// library is compiled against NVIDIA's header, and so checks these declarations.
#include "backends/hardware_id.hpp"

#include "bench/children/protocol.hpp"
#include "bench/os/shared_library.hpp"
#include "bench/os/variables.hpp"
#include "bench/vendors/nvidia/stored.hpp"

namespace flopcheck {
namespace {

constexpr int attribute_compute_mode = 20;
constexpr int attribute_pci_bus = 33;
constexpr int attribute_pci_device = 34;
constexpr int attribute_pci_domain = 50;
constexpr int attribute_major = 75;
constexpr int attribute_minor = 76;

NvidiaGpu cuda_gpu(const OpenLibrary& cuda, int ordinal) {
  int device = 0;
  cuda.call("cuDeviceGet", &device, ordinal);
  const auto attribute = [&](int which) {
    int value = 0;
    cuda.call("cuDeviceGetAttribute", &value, which, device);
    return value;
  };
  std::array<char, 256> name{};
  cuda.call("cuDeviceGetName", name.data(), int{255}, device);
  Uuid uuid{};
  cuda.call("cuDeviceGetUuid", uuid.data(), device);
  return {.name = name.data(),
          .uuid = nvidia_uuid("GPU", uuid),
          .address = pci_address(attribute(attribute_pci_domain), attribute(attribute_pci_bus),
                                 attribute(attribute_pci_device), 0),
          .architecture = 10 * attribute(attribute_major) + attribute(attribute_minor),
          .compute_mode = attribute(attribute_compute_mode)};
}

NvidiaStart start_cuda(const std::string& library, bool unmasked) {
  const ScopedVariables mask({}, unmasked ? Strings{"CUDA_VISIBLE_DEVICES"} : Strings());
  const OpenLibrary cuda(library);
  NvidiaStart start{{.load_error = cuda.error()}};
  if (!start.load_error.empty()) return start;
  start.status = cuda.call("cuInit", 0U);
  cuda.call("cuDriverGetVersion", &start.api_version);
  int count = 0;
  if (start.status == 0) cuda.call("cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) start.gpus.push_back(cuda_gpu(cuda, ordinal));
  return start;
}

}  // namespace

Reply cuda_check(const std::string& op, const RawJson& request) {
  if (op != "cuda") return std::nullopt;
  return to_stored(start_cuda(request.at("library"), request.at("unmasked")));
}

}  // namespace flopcheck
