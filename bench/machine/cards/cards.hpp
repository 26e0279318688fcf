// The cards that the machine has, and whether this process reaches each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/doctor/visible_devices.hpp"
#include "bench/results/run.hpp"
#include "bench/vendors/nvidia/xids.hpp"

namespace flopcheck {

// Every card, with the devices that the inventory lists. Management and virtual displays are none.
// The rules read the result from Run::cards.
std::vector<Card> find_cards(const Facts& run);
// Gives each measured device that has no card one. A results file knows no other cards.
void add_cards_of_devices(const Measurements& run, std::vector<Card>& cards);

std::vector<Card> cards_on_bus(const Run& run);
// With those that only CUDA shows. The integrated ones come last.
std::vector<Card> known_cards(const Run& run);
// The addresses of those that are unreached, of one vendor or with 0 of all.
Strings unreached_gpus(const Run& run, uint32_t vendor_id = 0);

// This process could have a GPU, if its driver and the program were right.
bool machine_has_gpu(const Run& run);

// The backend that is the first to drive a card of this maker.
const char* first_backend_for(uint32_t vendor_id);

bool is_in_slot(const Device& device, const Card& gpu);

bool tells_of_loss(const KernelEvent& event);
// It does not answer on the bus, or the kernel has logged that it stopped doing so.
bool seems_lost(const PciDevice& card, const Machine& machine);

// Its address, and the ids of the devices that are this card: what a fault of the card disables.
Strings subjects_of(const Card& gpu, const Run& run);

// The maker's own OpenCL driver for AMD's or Intel's GPUs is registered.
bool has_makers_runtime(uint32_t vendor_id, const Facts& run);

// A device that this build cannot drive, and need not: Vulkan's unless that was asked for, or
// OpenCL's, such as Clover's, on a card that another driver covers or that no newer one supports.
bool is_needless_way(const Device& device, const Run& run);

// A GPU that this backend would be the first to drive is present and not withheld.
bool has_hardware_for(const Run& run, const std::string& backend);

// CUDA_VISIBLE_DEVICES against the best known list of GPUs; nothing if it is not set.
std::optional<VisibleDevices> cuda_mask(const Facts& run);
// That list.
std::vector<NvidiaGpu> unmasked_gpus(const Facts& run);

// It is too old for any current one.
bool has_no_compute_runtime(const PciDevice& device);

}  // namespace flopcheck
