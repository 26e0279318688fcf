// What the system says about the host, its bus and its GPUs. Each system has its own code for this.
#pragma once

#include "bench/model/machine.hpp"

namespace flopcheck {

// The host and its bus.
Machine read_system();

// Our process ids are the ones that the kernel's drivers give.
bool has_host_process_ids();

std::string pci_folder_of(const std::string& address);
// Empty if none is bound.
std::string kernel_driver_of(const std::string& address);

std::vector<PciDevice> list_display_devices();

// As telemetry: what the device's own link is capable of, and the slowest link between it and the
// CPU that runs below its own capability. Empty if sysfs does not tell. An idle link slows down.
Properties read_pcie_path(const std::string& address);

// As telemetry: the clock, power and temperature that amdgpu, i915 or xe give in sysfs for the GPU
// at this PCI address. Empty for any other driver.
Properties read_gpu_sensors(const std::string& address);

// The device files of GPUs, each opened and closed again: a mode says nothing of ACLs or cgroups.
// It calls into kernel drivers and can hang, so only a driver check calls it.
std::vector<Node> try_gpu_nodes();

// From lines as /dev/kmsg, dmesg or the journal give them.
std::vector<KernelEvent> parse_kernel_log(std::string_view text);

// Since the machine started. Nothing if this user may read neither /dev/kmsg nor the journal. It
// may start journalctl, which can hang, so only a driver check calls it.
std::optional<std::vector<KernelEvent>> read_kernel_log();

}  // namespace flopcheck
