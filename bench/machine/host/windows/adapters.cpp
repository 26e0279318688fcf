#include "bench/machine/host/windows/adapters.hpp"

#include <array>

#include "backends/hardware_id.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/os/files.hpp"
#include "bench/os/windows/registry.hpp"
// These need windows.h first.
#include <cfgmgr32.h>
#include <setupapi.h>

namespace flopcheck {
namespace {

class DeviceSet {
 public:
  explicit DeviceSet(const char* enumerator)
      : set_(SetupDiGetClassDevsA(nullptr, enumerator, nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT)) {
    for (SP_DEVINFO_DATA device{.cbSize = sizeof device};
         SetupDiEnumDeviceInfo(set_, devices.size(), &device) != 0;)
      devices.push_back(device);
  }
  DeviceSet(const DeviceSet&) = delete;
  DeviceSet& operator=(const DeviceSet&) = delete;
  ~DeviceSet() { SetupDiDestroyDeviceInfoList(set_); }

  // The entries of a list are joined by blanks.
  std::string text(SP_DEVINFO_DATA device, DWORD property) const {
    return join(split(bytes(device, property), std::string_view("\0", 1)), " ");
  }

  // Its address on the bus, or its id where Windows gives none.
  std::string address(SP_DEVINFO_DATA device) const {
    const auto bus = number(device, SPDRP_BUSNUMBER);
    const auto place = number(device, SPDRP_ADDRESS);
    // The bus number has the PCI domain above its lowest byte.
    if (bus && place) return pci_address(*bus >> 8U, *bus & 0xFFU, *place >> 16U, *place & 0xFFFFU);
    std::array<char, MAX_DEVICE_ID_LEN + 1> id{};
    SetupDiGetDeviceInstanceIdA(set_, &device, id.data(), MAX_DEVICE_ID_LEN, nullptr);
    return id.data();
  }

  std::string driver_path(SP_DEVINFO_DATA device) const {
    return R"(SYSTEM\CurrentControlSet\Control\Class\)" + text(device, SPDRP_DRIVER);
  }

  std::vector<SP_DEVINFO_DATA> devices;

 private:
  std::string bytes(SP_DEVINFO_DATA device, DWORD property) const {
    std::string value(4096, '\0');
    DWORD size = 0;
    const bool known = SetupDiGetDeviceRegistryPropertyA(set_, &device, property, nullptr,
                                                         reinterpret_cast<BYTE*>(value.data()),
                                                         value.size(), &size) != 0;
    return value.substr(0, known ? size : 0);
  }

  std::optional<DWORD> number(SP_DEVINFO_DATA device, DWORD property) const {
    const std::string value = bytes(device, property);
    DWORD result = 0;
    if (value.size() != sizeof result) return std::nullopt;
    value.copy(reinterpret_cast<char*>(&result), sizeof result);
    return result;
  }

  HDEVINFO set_;
};

// 0x10de for "ven_" in "pci\ven_10de&dev_2204".
uint32_t id_after(const std::string& ids, const std::string& mark) {
  const size_t at = ids.find(mark);
  return at == std::string::npos ? 0 : std::strtoul(&ids[at + mark.size()], nullptr, 16);
}

DEVINST parent_of(const SP_DEVINFO_DATA& device) {
  DEVINST parent = 0;
  return CM_Get_Parent(&parent, device.DevInst, 0) == CR_SUCCESS ? parent : 0;
}

uint32_t problem_of(const SP_DEVINFO_DATA& device) {
  ULONG status = 0;
  ULONG problem = 0;
  CM_Get_DevNode_Status(&status, &problem, device.DevInst, 0);
  return (status & DN_HAS_PROBLEM) != 0 ? problem : 0;
}

}  // namespace

std::vector<PresentAdapter> list_adapters() {
  const DeviceSet bus("PCI");
  const DeviceSet components("SWD");
  std::vector<PresentAdapter> adapters;
  for (const SP_DEVINFO_DATA& device : bus.devices) {
    // Without a driver a GPU is in no class of Windows', but it keeps its PCI class.
    const std::string ids = lower_case(bus.text(device, SPDRP_HARDWAREID) + " " +
                                       bus.text(device, SPDRP_COMPATIBLEIDS));
    if (!mentions(ids, "cc_03")) continue;
    const RegistryKey driver(bus.driver_path(device));
    PresentAdapter& one = adapters.emplace_back();
    one.device = {.address = bus.address(device),
                  .vendor_id = id_after(ids, "ven_"),
                  .device_id = id_after(ids, "dev_"),
                  .driver = bus.text(device, SPDRP_SERVICE)};
    one.adapter = {.address = one.device.address,
                   .name = bus.text(device, SPDRP_DEVICEDESC),
                   .provider = driver.text("ProviderName"),
                   .driver_version = driver.text("DriverVersion"),
                   .setup_file = driver.text("InfPath"),
                   .problem = problem_of(device)};
    one.keys = {bus.driver_path(device)};
    for (const SP_DEVINFO_DATA& bridge : bus.devices) {
      if (bridge.DevInst == parent_of(device)) one.device.parent = bus.address(bridge);
    }
    for (const SP_DEVINFO_DATA& component : components.devices) {
      if (parent_of(component) == device.DevInst)
        one.keys.push_back(components.driver_path(component));
    }
  }
  return adapters;
}

std::vector<PciDevice> list_display_devices() {
  std::vector<PciDevice> devices;
  for (const PresentAdapter& one : list_adapters()) devices.push_back(one.device);
  return devices;
}

Strings registered_by(const PresentAdapter& adapter, const char* value) {
  Strings files;
  for (const std::string& key : adapter.keys) append(files, RegistryKey(key).texts(value));
  return files;
}

}  // namespace flopcheck
