#include "backends/opencl/plugin/icd.hpp"

#include "backends/hardware_id.hpp"

namespace flopcheck::opencl {
namespace {

// Extension queries, by number: the OpenCL 1.2 headers of some distributions lack the names.
constexpr cl_device_info uuid_khr = 0x106A;
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info pci_bus_nv = 0x4008;
constexpr cl_device_info pci_slot_nv = 0x4009;
constexpr cl_device_info pci_domain_nv = 0x400A;
constexpr cl_device_info major_nv = 0x4000;
constexpr cl_device_info minor_nv = 0x4001;
constexpr cl_device_info topology_amd = 0x4037;
constexpr cl_device_info ip_version_intel = 0x4250;

// Mesa uses the kernel's own queues, and from Linux 6.19 amdgpu resets a card after this long.
constexpr uint32_t mesa_watchdog_ms = 2000;

template <typename Value>
std::optional<Value> query(const cl::Device& device, const char* extension, cl_device_info what) {
  Value value{};
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find(extension) == std::string::npos ||
      clGetDeviceInfo(device(), what, sizeof value, &value, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return value;
}

std::string pci_address_of(const cl::Device& device) {
  if (const auto at =
          query<std::array<cl_uint, 4>>(device, "cl_khr_pci_bus_info", pci_bus_info_khr)) {
    return pci_address((*at)[0], (*at)[1], (*at)[2], (*at)[3]);
  }
  const char* nvidia = "cl_nv_device_attribute_query";
  const auto bus = query<cl_uint>(device, nvidia, pci_bus_nv);
  const auto slot = query<cl_uint>(device, nvidia, pci_slot_nv);
  if (bus && slot) {
    return pci_address(query<cl_uint>(device, nvidia, pci_domain_nv).value_or(0), *bus, *slot >> 3U,
                       *slot & 7U);
  }
  // The union starts with its type, 1 for PCIe, and ends with bus, device and function.
  const auto amd =
      query<std::array<unsigned char, 24>>(device, "cl_amd_device_attribute_query", topology_amd);
  return amd && (*amd)[0] == 1 ? pci_address(0, (*amd)[21], (*amd)[22], (*amd)[23]) : "";
}

std::string architecture_of(const cl::Device& device, const std::string& name) {
  const char* nvidia = "cl_nv_device_attribute_query";
  if (const auto major = query<cl_uint>(device, nvidia, major_nv)) {
    return fmt::format("sm_{}{}", *major, query<cl_uint>(device, nvidia, minor_nv).value_or(0));
  }
  // Ten bits of architecture, then eight of release. Older drivers, such as 22.43, give only the
  // architecture, from bit 16, and that does not tell Arc from Tiger Lake.
  if (const auto ip = query<cl_uint>(device, "cl_intel_device_attribute_query", ip_version_intel)) {
    return *ip >> 22U == 0 ? "" : fmt::format("xe_{}.{}", *ip >> 22U, *ip >> 14U & 0xFFU);
  }
  // AMD's own driver gives it as the name: "gfx90a:sramecc+:xnack-".
  return name.starts_with("gfx") ? name.substr(0, name.find(':')) : "";
}

// A device that claims several types counts as the one that promises most.
uint32_t type_of(const cl::Device& device) {
  const cl_device_type claimed = device.getInfo<CL_DEVICE_TYPE>();
  if ((claimed & CL_DEVICE_TYPE_GPU) != 0) return FLOPCHECK_DEVICE_GPU;
  return (claimed & CL_DEVICE_TYPE_CPU) != 0 ? FLOPCHECK_DEVICE_CPU : FLOPCHECK_DEVICE_ACCELERATOR;
}

std::string why_unsupported(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return "it offers " + version + ", and flopcheck's kernels need OpenCL 1.2";
  }
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) {
    return "its driver has no compiler, and flopcheck's kernels come as source";
  }
  return "";
}

// Some drivers pad their strings, with blanks or with NULs.
std::string tidy(const std::string& text) {
  return trim(text.substr(0, text.find('\0')));
}

}  // namespace

kit::Device describe(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  kit::Device about;
  about.driver = driver_name(tidy(platform.getInfo<CL_PLATFORM_NAME>()));
  about.driver_version = tidy(device.getInfo<CL_DRIVER_VERSION>());
  about.name = tidy(device.getInfo<CL_DEVICE_NAME>());
  about.unsupported = why_unsupported(device);

  FlopcheckDevice& numbers = about.numbers;
  numbers.type = type_of(device);
  numbers.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  numbers.max_group_size =
      static_cast<uint32_t>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                     device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)));
  numbers.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  numbers.max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  numbers.local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  numbers.uses_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>();
  if (mentions(device.getInfo<CL_DEVICE_EXTENSIONS>(), "cl_khr_fp64"))
    numbers.features = FLOPCHECK_FEATURE_F64;

  if (numbers.type == FLOPCHECK_DEVICE_CPU) {
    about.hardware_id = "cpu";
    // A CPU driver with scalar registers (llvmpipe) vectorises across threads, as a GPU does.
    const cl_uint width = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
    numbers.vector_width = width >= 4 ? width : 0;
    return about;
  }
  if (about.driver == "rusticl" || about.driver == "clover") numbers.watchdog_ms = mesa_watchdog_ms;
  numbers.vendor_id = device.getInfo<CL_DEVICE_VENDOR_ID>();
  numbers.clock_khz = 1000 * device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
  about.architecture = architecture_of(device, about.name);
  about.pci_address = pci_address_of(device);
  const auto uuid = query<Uuid>(device, "cl_khr_device_uuid", uuid_khr);
  about.hardware_id =
      uuid && about.driver == "nvidia" ? nvidia_uuid("GPU", *uuid) : about.pci_address;
  return about;
}

}  // namespace flopcheck::opencl
