// What the shared code asks about a maker of GPUs. Every answer has a default.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// The default of any function in these tables: it does nothing, and gives an empty value.
template <typename Value, typename... Arguments>
Value nothing(Arguments... /*unused*/) {
  return Value();
}

// Of one unit, as the driver counts units; 0 if that is not known.
struct Lanes {
  int count = 0;
  bool paired = false;
};

// A GPU's units for 16-bit products: tensor cores, matrix cores or XMX.
struct MatrixUnits {
  std::optional<bool> exist;  // Nothing if the chip is not known.
  int operations = 0;    // Of one compute unit in a cycle, with f32 sums; 0 if that is not known.
  double own_share = 1;  // Of those, that our kernels' instructions can reach; 0 if not known.
};

// What is special about a card's model.
struct ModelTraits {
  bool not_a_gpu = false;  // A server's management chip.
  bool integrated = false;
  bool too_old = false;  // For any current compute runtime.
  bool legacy = false;   // Only a runtime's legacy packages support it.
  size_t units = 0;      // Of a card that can be split into partitions.
};

struct DeviceTraits {
  bool for_mining = false;  // The link is narrow, and the arithmetic may be slowed.
  bool for_data_centre = false;
  bool must_not_throttle = false;
};

// How other programs were using a card before we did.
struct EarlierUse {
  std::optional<double> busy_percent;
  std::optional<uint64_t> used_bytes;
  bool virtual_gpu = false;
  int computing_programs = 0;
};

// What a maker's kernel driver tells, even in a sandbox that hides the bus.
struct KernelDriver {
  bool is_loaded = false;
  bool is_switched_off = false;  // A laptop has powered the GPU down.
  std::vector<PciDevice> cards;
};

struct VendorTraits {
  uint32_t id = 0;
  const char* title = "";
  const char* architectures = "";  // How their names start: "sm_".
  Lanes (*lanes)(const DeviceClaims&) = nothing;
  // The share of its rating that a healthy card reaches on the FMA probe, if that is special.
  std::optional<double> (*fma_floor)(const DeviceClaims&) = nothing;
  MatrixUnits (*matrix_units)(const DeviceClaims&) = nothing;
  ModelTraits (*model)(const PciDevice&) = nothing;
  DeviceTraits (*device)(const Device&, const Machine&) = nothing;
  // The card's data reaches the CPU another way, so a PCIe link of this width is no fault.
  bool (*bypasses_pcie)(const Device&, const Machine&, double width) = nothing;
  KernelDriver (*kernel_driver)(const Facts&) = nothing;
  // The device files that a card needs, if its render node is not the only one.
  Strings (*nodes)(const PciDevice&, const Facts&) = nothing;
  EarlierUse (*earlier_use)(const std::string& address, const Facts&) = nothing;
  Meaning (*meaning_of_error)(int number) = nothing;  // Of a number in the kernel's log.
};

}  // namespace flopcheck
